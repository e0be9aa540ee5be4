package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.prestolakehouse.testing.PlainParquet;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** What Hive Metastore and Glue do with the entries that other tools keep there. */
abstract class MetastoreContract extends SharedCatalogContract {
    static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";
    private static final String BASE_FILES = "org.apache.hudi.hadoop.HoodieParquetInputFormat";
    private static final String MERGED = "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat";

    /** An entry with the one column {@code stale}, which no table has. Absent texts are null. */
    record Entry(
            String type,
            Map<String, String> parameters,
            String location,
            String inputFormat,
            String viewText,
            String owner) {
        static Entry table(Map<String, String> parameters, String location, String inputFormat) {
            Map<String, String> all = new HashMap<>(parameters);
            all.put("EXTERNAL", "TRUE");
            return new Entry("EXTERNAL_TABLE", all, location, inputFormat, null, "etl");
        }

        static Entry view(Map<String, String> parameters, String text) {
            return new Entry("VIRTUAL_VIEW", parameters, null, null, text, "alice");
        }
    }

    /** A partition. */
    record Listed(List<String> values, String location, String inputFormat, int columnCount) {}

    MetastoreContract(String name) {
        super(name);
    }

    /** Through the metastore's own client. */
    abstract void put(String name, Entry entry) throws Exception;

    /** A managed Parquet table with the column {@code id} and the key {@code p}. The map has each partition's directory. */
    abstract void putPartitioned(String name, Path location, Map<String, Path> partitions) throws Exception;

    abstract Entry get(String name) throws Exception;

    /** As name and type. */
    abstract List<String> columns(String name) throws Exception;

    abstract List<Listed> partitions(String name) throws Exception;

    /** Sets an entry back to before its first sync. */
    abstract void forgetMarks(String name) throws Exception;

    /** Copies an entry without its partitions, with other parameters and another input format. */
    abstract void copy(String name, String newName, Map<String, String> parameters, String inputFormat)
            throws Exception;

    @Test
    void everyChangeOfAHudiTableReachesItsEntries() throws Exception {
        write("""
                CREATE TABLE listed WITH (type = 'hudi', table_version = 6, table_type = 'mor', primary_key = ARRAY['id', 'p'], partitioning = ARRAY['p', 'd'])
                AS SELECT id, 0 n, p, DATE '2024-01-02' d FROM (VALUES (1, 'a'), (2, 'b/c: 100%'), (3, NULL)) v (id, p)""");
        String root = get("listed").location();
        assertThat(partitions("listed"))
                .containsExactlyInAnyOrder(
                        new Listed(List.of("a", "2024-01-02"), root + "/p=a/d=2024-01-02", MERGED, 7),
                        new Listed(
                                List.of("b%2Fc%3A 100%25", "2024-01-02"),
                                root + "/p=b%2Fc%3A 100%25/d=2024-01-02",
                                MERGED,
                                7),
                        new Listed(
                                List.of("__HIVE_DEFAULT_PARTITION__", "2024-01-02"),
                                root + "/p=__HIVE_DEFAULT_PARTITION__/d=2024-01-02",
                                MERGED,
                                7));

        copy("listed", "listed_ro", Map.of("EXTERNAL", "TRUE", "team", "etl"), BASE_FILES);
        write("ALTER TABLE listed ADD COLUMN note varchar");
        write(
                "MERGE INTO listed t USING (VALUES 2, 4) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET note = 'x' WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, 'e', DATE '2024-01-03', 'y')");
        assertThat(partitions("listed"))
                .filteredOn(partition -> partition.values().contains("b%2Fc%3A 100%25"))
                .extracting(Listed::columnCount)
                .containsExactly(8);
        write(call(client(), "compact_table", "listed"));
        Object last = client().query("SELECT max(snapshot_id) FROM \"listed$snapshots\"")
                .value();
        for (String name : List.of("listed", "listed_ro")) {
            assertThat(columns(name))
                    .startsWith("_hoodie_commit_time string")
                    .endsWith("id int", "n int", "note string");
            assertThat(partitions(name)).hasSize(4).extracting(Listed::location).doesNotHaveDuplicates();
            assertThat(get(name).parameters())
                    .containsEntry("last_commit_time_sync", last.toString())
                    .containsKey("last_commit_completion_time_sync");
        }
        assertThat(get("listed").parameters().get("spark.sql.sources.schema.part.0"))
                .contains("\"note\"");
        assertThat(get("listed_ro").parameters()).containsEntry("team", "etl");

        List<Listed> before = partitions("listed");
        write("DROP TABLE listed_ro");
        write("ALTER TABLE listed RENAME TO relisted");
        assertThat(partitions("relisted")).containsExactlyInAnyOrderElementsOf(before);
        write(call(client(), "unregister_table", "relisted"));
        write(call(client(), "register_table", "listed_again", root));
        assertThat(partitions("listed_again"))
                .extracting(Listed::values)
                .containsExactlyInAnyOrderElementsOf(Lists.transform(before, Listed::values));
        assertThat(client().query("SELECT id FROM listed_again").column()).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);

        // A table without marks is compared with a listing, in which an emptied partition is missing.
        write("TRUNCATE TABLE listed_again");
        assertThat(partitions("listed_again")).hasSize(4);
        forgetMarks("listed_again");
        write("INSERT INTO listed_again VALUES (5, 0, 'a', DATE '2024-01-02', NULL)");
        assertThat(partitions("listed_again")).extracting(Listed::location).containsExactly(root + "/p=a/d=2024-01-02");
        assertThat(client().query("SELECT count(*) FROM listed_again FOR VERSION AS OF " + last)
                        .value())
                .isEqualTo(4L);
        write("DROP TABLE listed_again");
    }

    @Test
    void aHiveTableIsMigratedOrLeftAsItWas() throws Exception {
        Path root = Deployment.get().newDirectory();
        Path inside = PlainParquet.write(root.resolve("t/p=a%2Fb/000000_0"), 1);
        Path elsewhere = PlainParquet.write(root.resolve("elsewhere/000000_0"), 2);
        putPartitioned(
                "old",
                root.resolve("t"),
                Map.of("a/b", inside.getParent(), "__HIVE_DEFAULT_PARTITION__", elsewhere.getParent()));
        Path stray = Files.writeString(elsewhere.resolveSibling("notes"), "text");
        Entry before = get("old");
        assertThat(failure(client(), call(client(), "migrate", "old"))).hasMessageContaining("neither a Parquet");
        assertThat(get("old")).isEqualTo(before);
        Files.delete(stray);

        write(call(client(), "migrate", "old"));

        assertThat(get("old").type()).isEqualTo("EXTERNAL_TABLE");
        assertThat(get("old").inputFormat()).isNotEqualTo(PARQUET);
        write("INSERT INTO old VALUES (3, 'c')");
        library()
                .loadTable(id("old"))
                .updateSchema()
                .addColumn("theirs", Types.IntegerType.get())
                .commit();
        write("ALTER TABLE old ADD COLUMN ours integer");
        assertThat(client().query("SELECT id, p, theirs FROM old").rows())
                .containsExactlyInAnyOrder(row(1, "a/b", null), row(2, null, null), row(3, "c", null));
        write("DROP TABLE old");
        assertThat(List.of(inside, elsewhere)).allMatch(Files::exists);
    }

    /** A sync that fails only warns. */
    final void write(String sql) {
        assertThat(client().query(sql).warnings()).isEmpty();
    }

    @Test
    void hudisSyncedEntriesShowBaseFilesOrMergedRows() throws Exception {
        String location = Deployment.get().hudiTable(client().catalog());
        put("synced_ro", Entry.table(Map.of(), location, BASE_FILES));
        put("synced_rt", Entry.table(Map.of(), location, MERGED));
        put("synced_old", Entry.table(Map.of(), location, "com.uber.hoodie.hadoop.HoodieInputFormat"));

        assertThat(client().query("SELECT id, name FROM synced_ro").rows())
                .containsExactlyInAnyOrderElementsOf(Deployment.BASE_ROWS);
        assertThat(failure(client(), "DELETE FROM synced_ro WHERE id = 1")).hasMessageContaining("_rt");
        client().query("DROP TABLE synced_ro");
        assertThat(client().query("SELECT id, name FROM synced_rt").rows())
                .containsExactlyInAnyOrderElementsOf(Deployment.MERGED_ROWS);
        client().query("DROP TABLE synced_rt");
        assertThat(client().query("SELECT id, name FROM synced_old").rows())
                .containsExactlyInAnyOrderElementsOf(Deployment.BASE_ROWS);

        client().query(call(client(), "register_table", "registered", location));
        assertThat(get("registered").inputFormat()).isEqualTo(MERGED);
    }

    @Test
    void hivesPurgeFollowsGarbageCollection() throws Exception {
        String purge = "external.table.purge";
        library().buildTable(id("guarded"), IcebergTestTable.SIMPLE).create();
        client().query(call(client(), "set_table_property", "guarded", "gc.enabled", "true"));
        assertThat(get("guarded").parameters()).containsEntry(purge, "true");
        client().query(call(client(), "set_table_property", "guarded", "gc.enabled", "false"));
        assertThat(get("guarded").parameters()).containsEntry(purge, "false");
        client().query(call(client(), "register_table", "guarded_too", location(client(), "guarded")));
        assertThat(get("guarded_too").parameters()).containsEntry(purge, "false");
    }

    @Test
    void aTableOfAnotherKindSaysWhatItIsAndStays() throws Exception {
        String directory = Deployment.get().warehouse(client().catalog()) + "/other";
        put("plain", Entry.table(Map.of(), directory, "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"));
        put(
                "delta",
                Entry.table(
                        Map.of("spark.sql.sources.provider", "DELTA"),
                        directory,
                        "org.apache.hadoop.mapred.SequenceFileInputFormat"));

        assertThat(failure(client(), "SELECT * FROM delta")).hasMessageContaining(".delta is a Delta Lake table");
        for (String sql : List.of(
                "SELECT * FROM plain",
                "DROP TABLE plain",
                "ALTER TABLE plain RENAME TO other",
                call(client(), "compact_table", "plain"),
                call(client(), "drop_index", "plain", "by_id"),
                call(client(), "unregister_table", "plain"))) {
            assertThat(failure(client(), sql)).hasMessageContaining(".plain is a Hive table (OrcInputFormat)");
        }
        assertThat(client().query("SHOW TABLES").column()).contains("plain", "delta");
        assertThat(client().query("SELECT table_name FROM information_schema.columns WHERE table_schema = '%s'"
                                .formatted(client().schema()))
                        .column())
                .doesNotContain("plain", "delta");
    }

    @Test
    void viewsAreInPrestosOwnFormat() throws Exception {
        String json = """
                {"originalSql": "SELECT name, 'x' who FROM nation WHERE nationkey = 0", "catalog": "tpch", "schema": "tiny",
                 "columns": [{"name": "name", "type": "varchar(25)"}, {"name": "who", "type": "varchar", "comment": "from Trino"}],
                 "owner": "alice", "runAsInvoker": false, "path": []}""";
        put(
                "stock",
                Entry.view(
                        Map.of("presto_view", "true", "comment", "Presto View"),
                        "/* Presto View: " + Base64.getEncoder().encodeToString(json.getBytes(UTF_8)) + " */"));
        put("hiveql", Entry.view(Map.of(), "SELECT `a` FROM b"));
        put("damaged", Entry.view(Map.of("presto_view", "true"), "/* Presto View: e30= */"));

        assertThat(client().query("SELECT * FROM stock").rows()).containsExactly(row("ALGERIA", "x"));
        assertThat(client().query(
                                "SELECT view_owner FROM information_schema.views WHERE table_schema = '%s' AND table_name = 'stock'"
                                        .formatted(client().schema()))
                        .value())
                .isEqualTo("alice");
        assertThat(failure(client(), "SELECT * FROM hiveql")).hasMessageContaining("only in the dialects [hive]");
        assertThat(failure(client(), "CREATE OR REPLACE VIEW hiveql AS SELECT 1 id"))
                .hasMessageContaining("another engine");
        assertThat(failure(client(), "SELECT * FROM damaged")).hasMessageContaining("is damaged");

        client().query("CREATE OR REPLACE VIEW damaged SECURITY INVOKER AS SELECT 1 id");
        Entry stored = get("damaged");
        assertThat(stored.parameters()).containsEntry("presto_view", "true");
        JsonNode definition = Relay.JSON.readTree(
                Base64.getDecoder().decode(stored.viewText().replaceAll("^/\\* Presto View: | \\*/$", "")));
        assertThat(definition.path("originalSql").asText()).containsIgnoringWhitespaces("SELECT 1 id");
        assertThat(definition.path("catalog").asText()).isEqualTo(client().catalog());
        assertThat(definition.at("/columns/0/type").asText()).isEqualTo("integer");
        assertThat(definition.path("runAsInvoker").asBoolean()).isTrue();
    }
}
