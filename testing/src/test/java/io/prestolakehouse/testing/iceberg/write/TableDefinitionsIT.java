package io.prestolakehouse.testing.iceberg.write;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.SharedTables;
import io.prestolakehouse.testing.Waiting;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CREATE, ALTER and DROP TABLE. */
class TableDefinitionsIT {
    private final Client sql = Sandbox.newSchema("ddl");

    @Test
    void defaultsCommentsAndNotNull() {
        sql.query("CREATE TABLE t (id bigint NOT NULL COMMENT 'the key', name varchar) COMMENT 'it''s a table'");
        Table table = Library.table(sql, "t");
        assertThat(((HasTableOperations) table).operations().current().formatVersion())
                .isEqualTo(2);
        assertThat(table.properties())
                .containsAllEntriesOf(Map.of(
                        "comment",
                        "it's a table",
                        "write.parquet.compression-codec",
                        "zstd",
                        "write.delete.mode",
                        "merge-on-read",
                        "commit.retry.num-retries",
                        "4"));
        assertThat(table.schema().findField("id").toString()).isEqualTo("1: id: required long (the key)");

        sql.query("INSERT INTO t (id) VALUES 1");
        for (String statement : List.of(
                "INSERT INTO t (name) VALUES 'x'",
                "UPDATE t SET id = NULL",
                "MERGE INTO t USING (VALUES 5) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT (name) VALUES ('x')")) {
            assertThat(failure(sql, statement)).as(statement).hasMessageContainingAll("NULL", "id");
        }
        assertThat(Library.rows(sql, "t")).containsExactly(row(1, null));
        sql.query("CREATE TABLE IF NOT EXISTS t (other integer)");
        assertThat(failure(sql, "CREATE TABLE t (other integer)")).hasMessageContaining("already exists");
    }

    @Test
    void propertiesGoUnderTheirOldAndNewNames() {
        Result old = sql.query("""
                CREATE TABLE old (id integer) WITH (type = 'ICEBERG', format = 'orc', format_version = '3', commit_retries = 9,
                  delete_mode = 'copy-on-write', metadata_previous_versions_max = 2, metadata_delete_after_commit = true,
                  metrics_max_inferred_column = 5)
                """);
        Result current = sql.query("""
                CREATE TABLE new (id integer) WITH ("write.format.default" = 'ORC', "format-version" = '3',
                  "commit.retry.num-retries" = 9, "write.delete.mode" = 'copy-on-write', "write.metadata.previous-versions-max" = 2,
                  "write.metadata.delete-after-commit.enabled" = true, "write.metadata.metrics.max-inferred-column-defaults" = 5)
                """);
        assertThat(old.warnings()).hasSize(7).allMatch(warning -> warning.contains("deprecated"));
        assertThat(current.warnings()).isEmpty();
        Map<String, String> expected = new HashMap<>(Library.table(sql, "new").properties());
        expected.put("lakehouse.began-empty", Library.table(sql, "old").location());
        assertThat(Library.table(sql, "old").properties())
                .isEqualTo(expected)
                .containsEntry("commit.retry.num-retries", "9")
                .containsEntry("write.format.default", "ORC");

        sql.query(
                "ALTER TABLE old SET PROPERTIES (commit_retries = 1, \"read.split.target-size\" = 1000, \"engine.hive.lock-enabled\" = false)");
        assertThat(Library.table(sql, "old").properties())
                .containsAllEntriesOf(Map.of(
                        "commit.retry.num-retries",
                        "1",
                        "read.split.target-size",
                        "1000",
                        "engine.hive.lock-enabled",
                        "false"));
        IntStream.range(0, 4).forEach(id -> sql.query("INSERT INTO old VALUES " + id));
        assertThat(Library.files(Library.table(sql, "old").location()))
                .filteredOn(file -> file.toString().endsWith(".metadata.json"))
                .hasSize(3);
    }

    @Test
    void showCreateTableMakesTheSameTableAgain() {
        Path location = Sandbox.newDirectory("located");
        Path data = Sandbox.newDirectory("data");
        sql.query("""
                CREATE TABLE t (id bigint NOT NULL, "Odd, name" varchar, ts timestamp) WITH (location = %s, "write.data.path" = %s,
                  partitioning = ARRAY['DAY(ts)', 'bucket(id, 4)', 'truncate("odd, name", 2)'], sorted_by = ARRAY['id DESC', 'ts NULLS LAST'])
                """.formatted(Sql.literal(location), Sql.literal(data)));
        sql.query("INSERT INTO t VALUES (1, 'abc', NULL)");
        assertThat(Library.files(data.toString())).hasSize(1);
        Table first = Library.table(sql, "t");
        String statement = (String) sql.query("SHOW CREATE TABLE t").value();
        assertThat(statement).contains("type = 'iceberg'", "'day(ts)'", "'id DESC NULLS LAST'");

        sql.query("DROP TABLE t");
        assertThat(Library.files(data.toString())).isEmpty();
        sql.query(statement);
        Table second = Library.table(sql, "t");
        assertThat(row(
                        second.schema().asStruct(),
                        second.spec(),
                        second.sortOrder(),
                        second.properties(),
                        second.location()))
                .isEqualTo(row(
                        first.schema().asStruct(),
                        first.spec(),
                        first.sortOrder(),
                        first.properties(),
                        location.toString()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            type = 'delta' | is not one of [hudi, iceberg]
            table_type = 'mor' | no property of iceberg tables
            format = 'CSV' | PARQUET, ORC, AVRO
            format_version = '4' | [1, 2, 3]
            format = 'ORC', "write.format.default" = 'ORC' | given twice
            commit_retries = -1 | from 0 up
            delete_mode = 'eager' | merge-on-read
            location = 'here' | relative path
            partitioning = ARRAY['nothing'] | 'nothing' is no column
            partitioning = ARRAY['day(id)'] | day does not apply to id
            partitioning = ARRAY['bucket(id, 0)'] | above 0
            partitioning = ARRAY['id', 'id'] | id
            sorted_by = ARRAY['id sideways'] | is no column
            """)
    void badPropertiesAreExplainedAndLeaveNothing(String property, String explanation) {
        assertThat(failure(sql, "CREATE TABLE t WITH (" + property + ") AS SELECT 1 id"))
                .hasMessageContainingAll(sql.schema() + ".t", explanation);
        assertThat(sql.query("SHOW TABLES").rows()).isEmpty();
        assertThat(Library.files(Sandbox.warehouse().resolve(sql.schema()).toString()))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void columnsAndPartitioningEvolve(int version) {
        sql.query("CREATE TABLE t WITH (\"format-version\" = '%d') AS SELECT 1 id, 'x' gone".formatted(version));
        sql.query("ALTER TABLE t ADD COLUMN code varchar COMMENT 'new' WITH (partitioning = 'truncate(2)')");
        sql.query("ALTER TABLE t ADD COLUMN ts timestamp WITH (partitioning = ARRAY['month', 'bucket(3)'])");
        sql.query("ALTER TABLE t RENAME COLUMN code TO label");
        sql.query("ALTER TABLE t DROP COLUMN gone");
        sql.query("ALTER TABLE t ADD COLUMN gone varchar");
        sql.query("INSERT INTO t VALUES (2, 'abc', TIMESTAMP '2024-02-01 00:00:00', 'y')");
        assertThat(Library.table(sql, "t").spec().fields())
                .map(field -> field.transform().toString())
                .containsExactly("truncate[2]", "month", "bucket[3]");

        sql.query(
                "ALTER TABLE t SET PROPERTIES (partitioning = ARRAY['truncate(label, 2)', 'id'], sorted_by = ARRAY['gone'])");
        sql.query("INSERT INTO t VALUES (3, 'abd', NULL, NULL)");
        assertThat((String) sql.query("SHOW CREATE TABLE t").value())
                .contains("ARRAY['truncate(label, 2)','id']", "'gone ASC NULLS FIRST'");
        assertThat(Library.rows(sql, "t"))
                .containsExactlyInAnyOrder(
                        row(1, null, null, null),
                        row(2, "abc", LocalDateTime.parse("2024-02-01T00:00"), "y"),
                        row(3, "abd", null, null));

        assertThat(failure(sql, "ALTER TABLE t DROP COLUMN label")).hasMessageContaining("is partitioned by it");
        assertThat(failure(sql, "ALTER TABLE t DROP COLUMN gone")).hasMessageContaining("sorted by it");
        assertThat(failure(sql, "ALTER TABLE t ADD COLUMN must integer NOT NULL"))
                .hasMessageContaining("NOT NULL");
        assertThat(failure(sql, "ALTER TABLE t ADD COLUMN n integer WITH (partitioning = 'hour')"))
                .hasMessageContaining("hour does not apply");
        assertThat(failure(sql, "ALTER TABLE t SET PROPERTIES (location = '/elsewhere')"))
                .hasMessageContaining("fixed");
        assertThat(Library.table(sql, "t").schema().columns()).hasSize(4);
    }

    @Test
    void renameKeepsTheRowsAndFreesTheName() {
        Client other = Sandbox.newSchema("ddl");
        sql.query("CREATE TABLE t AS SELECT 1 id");
        sql.query("ALTER TABLE t RENAME TO %s.\"../u $1@x\"".formatted(other.schema()));
        sql.query("CREATE TABLE t AS SELECT 2 id");
        sql.query("CREATE TABLE \"../../up\" AS SELECT 3 id");
        assertThat(other.query("SELECT * FROM \"../u $1@x\"").column()).containsExactly(1L);
        assertThat(Library.table(sql, "t").location())
                .isNotEqualTo(Library.table(other, "../u $1@x").location());
        assertThat(Path.of(Library.table(sql, "../../up").location()))
                .hasParent(Sandbox.warehouse().resolve(sql.schema()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void aLocationThatHoldsAnythingIsRefused(String type) throws IOException {
        Path mine = Sandbox.newDirectory("mine");
        Path file =
                Files.writeString(Files.createDirectory(mine.resolve("day=1")).resolve(".hidden"), "x");
        for (String create :
                List.of("CREATE TABLE t (id integer) WITH (%s)", "CREATE TABLE t WITH (%s) AS SELECT 1 id")) {
            String statement = create.formatted("type = '" + type + "', location = %s");
            for (Path location : List.of(mine, file.getParent(), file, Sandbox.warehouse())) {
                assertThat(failure(sql, statement.formatted(Sql.literal(location))))
                        .hasMessageContainingAll(sql.schema() + ".t", location + " is not empty");
            }
            assertThat(failure(
                            sql,
                            statement.formatted(Sql.literal(Sandbox.warehouse().resolve(sql.schema())))))
                    .hasMessageContaining("the directory of the schema");
        }
        assertThat(Library.files(mine.toString())).containsExactly(file);
        assertThat(sql.query("SHOW TABLES").rows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void aFailedCreationAndADropLeaveTheLocationFree(String type) throws IOException {
        Path root = Sandbox.newDirectory("again");
        String create = "CREATE TABLE t WITH (type = '%s', location = %s) AS SELECT %%s AS a FROM tpch.tiny.nation"
                .formatted(type, Sql.literal(root));
        assertThat(failure(sql, create.formatted("1 / (nationkey - 24)"))).hasMessageContaining("zero");
        Waiting.until(
                "the failed write's files are gone",
                () -> Library.files(root.toString()).isEmpty());
        // A worker leaves this if it deletes its file after the coordinator has tidied up.
        Files.createDirectories(root.resolve("data/day=1"));

        sql.query(create.formatted("nationkey"));
        sql.query("ANALYZE t");
        sql.query("DROP TABLE t");
        assertThat(root).doesNotExist();
    }

    @Test
    void noTableOfAnotherEngineStopsTheSearchForSharedFiles() throws IOException {
        try (Stream<Path> zips = Files.list(SharedTables.directory().resolve("iceberg"))) {
            zips.map(MoreFiles::getNameWithoutExtension).forEach(name -> SharedTables.register(sql, name));
        }
        sql.query("CREATE TABLE t AS SELECT 1 id");
        Path location = Path.of(Library.table(sql, "t").location());
        assertThat(sql.query("DROP TABLE t").warnings()).isEmpty();
        assertThat(location).doesNotExist();
    }

    @Test
    void dropDeletesAllFilesOfATableMadeHere() {
        sql.query("CREATE TABLE t WITH (partitioning = ARRAY['regionkey']) AS SELECT * FROM tpch.tiny.nation");
        sql.query("DELETE FROM t WHERE nationkey = 1");
        sql.query("DELETE FROM t WHERE regionkey = 2");
        String location = Library.table(sql, "t").location();
        assertThat(failure(sql, "CREATE TABLE u (id integer) WITH (location = %s)".formatted(Sql.literal(location))))
                .hasMessageContaining("A table lies at");
        sql.query("DROP TABLE t");
        assertThat(Path.of(location)).doesNotExist();
    }

    @Test
    void dropLeavesTheFilesOfARegisteredTable() throws IOException {
        sql.query("CREATE TABLE ours AS SELECT 1 id");
        Path root = Sandbox.newDirectory("foreign");
        IcebergTableWriter foreign = IcebergTableWriter.create(
                root, 2, FileFormat.PARQUET, Library.table(sql, "ours").schema(), PartitionSpec.unpartitioned());
        foreign.append(List.of(List.of(5)));
        Sandbox.register(sql, "t", root);
        sql.query("INSERT INTO t VALUES 6");
        assertThat(Library.rows(sql, "t")).containsExactlyInAnyOrder(row(5), row(6));
        List<Path> before = Library.files(root.toString());
        sql.query("DROP TABLE t");
        assertThat(Library.files(root.toString())).isEqualTo(before);
    }

    @Test
    void dropLeavesTheFilesThatAnotherTableUses() {
        sql.query("CREATE TABLE t AS SELECT 1 id");
        sql.query("CREATE TABLE borrower (id integer)");
        DataFile shared = Library.tasks(sql, "t").get(0).file();
        Library.table(sql, "borrower").newAppend().appendFile(shared).commit();
        sql.query("INSERT INTO t VALUES 2");
        String location = Library.table(sql, "t").location();
        Sandbox.register(sql, "twin", location);

        sql.query("DROP TABLE t");
        assertThat(Library.rows(sql, "twin")).containsExactlyInAnyOrder(row(1), row(2));
        sql.query("DROP TABLE twin");
        assertThat(Library.rows(sql, "borrower")).containsExactly(row(1));
        sql.query("DROP TABLE borrower");
        assertThat(Library.files(location)).containsExactly(Path.of(shared.location()));
    }

    @Test
    void dropLeavesAHudiTableWhoseDirectoryIsAlsoAnIcebergTables() {
        Path root = Sandbox.newDirectory("translated");
        sql.query("CREATE TABLE t WITH (type = 'hudi', location = %s) AS SELECT 1 id".formatted(Sql.literal(root)));
        Library.catalog()
                .buildTable(TableIdentifier.of(sql.schema(), "translated"), IcebergTestTable.SIMPLE)
                .withLocation(root.toString())
                .create();
        List<Path> before = Library.files(root.toString());
        sql.query("DROP TABLE t");
        assertThat(Library.files(root.toString())).isEqualTo(before);
    }

    @Test
    void movedTablesAreReadOnly() {
        String name = "v2_uuid";
        Path root = SharedTables.register(sql, name);
        List<Path> before = Library.files(root.toString());
        for (String statement : List.of(
                "INSERT INTO %1$s SELECT * FROM %1$s",
                "DELETE FROM %s", "TRUNCATE TABLE %s", "ALTER TABLE %s ADD COLUMN extra integer")) {
            assertThat(failure(sql, statement.formatted(name))).hasMessageContainingAll(name, "read-only");
        }
        sql.query("ALTER TABLE %s RENAME TO renamed".formatted(name));
        assertThat(sql.query("SELECT * FROM renamed").rows()).isNotEmpty();
        sql.query("DROP TABLE renamed");
        assertThat(sql.query("SHOW TABLES").rows()).isEmpty();
        assertThat(Library.files(root.toString())).isEqualTo(before);
    }

    @Test
    void stockSessionPropertiesAreAccepted() {
        Client stock = sql.withSession("lakehouse.compression_codec", "gzip")
                .withSession("lakehouse.parquet_writer_version", "PARQUET_2_0")
                .withSession("lakehouse.delete_as_join_rewrite_enabled", false)
                .withSession("lakehouse.parquet_batch_read_optimization_enabled", true)
                .withSession("lakehouse.max_partitions_per_writer", 1);
        stock.query("CREATE TABLE t WITH (partitioning = ARRAY['regionkey']) AS SELECT * FROM tpch.tiny.nation");
        assertThat(Library.table(sql, "t").properties()).containsEntry("write.parquet.compression-codec", "gzip");
        assertThat(Library.rows(sql, "t")).hasSize(25);
        assertThat(failure(sql.withSession("lakehouse.compression_codec", "zip"), "INSERT INTO t SELECT * FROM t"))
                .hasMessageContainingAll("compression_codec", "SNAPPY");
    }
}
