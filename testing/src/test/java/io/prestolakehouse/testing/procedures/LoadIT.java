package io.prestolakehouse.testing.procedures;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.PlainParquet;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code import_table}, {@code add_files} and {@code relocate_table}. {@code migrate} is in {@code MetastoreContract}. */
class LoadIT {
    private final Client sql = Sandbox.withCatalogSession(
            Sandbox.withCatalogSession(Sandbox.newSchemaApart("load"), "expire_snapshots_min_age", "0s"),
            "remove_orphan_files_min_age",
            "0s");
    private final Fixture t = new Fixture(sql);
    private final Path landing = Sandbox.newDirectory("landing");

    @Test
    void importedFilesAreReadAndChangedButNeverDeleted() throws IOException {
        PlainParquet.write(landing.resolve("month=01/000000_0"), 1, 2);
        Files.createFile(landing.resolve("_SUCCESS"));
        t.callNamed(
                "import_table",
                "location => %s, format => 'parquet', partition_types => MAP(ARRAY['month'], ARRAY['integer'])"
                        .formatted(Sql.literal(landing)));
        Path added = PlainParquet.write(landing.resolve("month=02/000000_0"), 3, 4);
        PlainParquet.write(landing.resolve("month=03/not-imported"), 5);
        List<Path> files = Library.files(landing.toString());
        Fixture.age(files, 30);
        assertThat(t.refusal("add_files", Sql.literal(landing))).hasMessageContainingAll(".t", "already in the table");
        t.call("add_files", Sql.literal(added.getParent()), "NULL", "'fail'", "true", "true");

        Result pruned = sql.query("SELECT id, month FROM t WHERE id = 3");
        assertThat(pruned.rows()).containsExactly(row(3, 2));
        assertThat(pruned.metric("lakehouse.filesPlanned")).isEqualTo(1);

        sql.query("DELETE FROM t WHERE id = 1");
        t.call("compact_table");
        t.call("expire_snapshots", Fixture.FUTURE);
        t.call("remove_orphan_files", Fixture.FUTURE);
        assertThat(sql.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(2L, 3L, 4L);
        Path root = t.root();
        sql.query("DROP TABLE t");
        assertThat(root).doesNotExist();
        assertThat(Library.files(landing.toString())).isEqualTo(files);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ORC"})
    void theConnectorsOwnFilesHideNoNaN(String format) {
        Path export = landing.resolve("export");
        sql.query(
                "CREATE TABLE export WITH (format = '%s', location = %s) AS SELECT x, ARRAY[x] a FROM UNNEST(ARRAY[1, nan(), 2]) u (x)"
                        .formatted(format, Sql.literal(export)));

        t.call("import_table", Sql.literal(export.resolve("data")));

        assertThat(Library.tasks(sql, "t").get(0).file().upperBounds()).isNullOrEmpty();
        assertThat(Library.rows(sql, "t")).containsExactlyInAnyOrderElementsOf(Library.rows(sql, "export"));
        sql.query("DROP TABLE export");
        assertThat(sql.query("SELECT count(*) FROM t WHERE is_nan(x)").value()).isEqualTo(1L);
    }

    @Test
    void hudiTablesAreRefusedWithTheWayOut() {
        Path root = landing.resolve("hudi");
        sql.query("CREATE TABLE t (id bigint) WITH (type = 'hudi', location = %s)".formatted(Sql.literal(root)));

        assertThat(t.refusal("add_files", Sql.literal(landing))).hasMessageContaining("INSERT from that table");
        assertThat(t.refusal("relocate_table")).hasMessageContaining("can lie anywhere");
        assertThat(t.refusal("migrate")).hasMessageContaining("Only a Hive table");
        for (Path location : List.of(landing, root, root.resolve("p=1"))) {
            assertThat(failure(
                            sql,
                            "CALL system.import_table('%s', 'other', %s)"
                                    .formatted(sql.schema(), Sql.literal(location))))
                    .hasMessageContainingAll("format hudi", "register_table");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aCopyBecomesATableOfItsOwn(int version) throws IOException {
        Path original = landing.resolve("original");
        sql.query(
                "CREATE TABLE original WITH (format_version = '%d', location = %s) AS SELECT * FROM UNNEST(ARRAY[1, 2, 3]) u (id)"
                        .formatted(version, Sql.literal(original)));
        long first = Library.table(sql, "original").currentSnapshot().snapshotId();
        sql.query("DELETE FROM original WHERE id = 1");
        List<Path> files = Library.files(original.toString());
        Path copy = landing.resolve("copy");
        Library.copyFiles(original, copy);
        Sandbox.register(sql, "t", copy);
        assertThat(failure(sql, "DELETE FROM t WHERE id = 2")).hasMessageContaining("relocate_table");

        t.call("relocate_table");

        sql.query("DELETE FROM t WHERE id = 2");
        assertThat(sql.query("SELECT id FROM t FOR VERSION AS OF " + first).column())
                .hasSize(3);
        t.call("expire_snapshots", Fixture.FUTURE);
        t.call("remove_orphan_files", Fixture.FUTURE);
        assertThat(Library.rows(sql, "t")).containsExactly(row(3));
        assertThat(Library.files(original.toString())).isEqualTo(files);
    }
}
