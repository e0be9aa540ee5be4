package io.prestolakehouse.testing.procedures;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.hudi.SparkTables;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes of columns, fields and properties, with the same SQL on both formats. */
class EvolveIT {
    private final Client sql = Sandbox.newSchema("evolve");
    private final Fixture t = new Fixture(sql);

    @ParameterizedTest
    @ValueSource(strings = {"type = 'iceberg'", "type = 'hudi', table_type = 'mor', primary_key = ARRAY['id']"})
    void columnsAndFieldsChange(String properties) {
        sql.query("""
                CREATE TABLE t (id bigint, n integer NOT NULL, d decimal(4, 2), s row(a integer, b varchar),
                  l array(row(x real, y varchar)), m map(varchar, row(u bigint, w bigint))) WITH (%s)""".formatted(properties));
        sql.query(
                "INSERT INTO t SELECT 1, 10, 12.34, ROW(2, 'b'), ARRAY[ROW(REAL '0.5', 'y')], MAP(ARRAY['k'], ARRAY[ROW(3, 4)])");
        assertThat(failure(sql, "INSERT INTO t (id, n) VALUES (9, NULL)")).hasMessageContaining("NULL");

        sql.query("ALTER TABLE t ALTER COLUMN n DROP NOT NULL");
        t.call("widen_column", "'n'", "'bigint'");
        assertThat(sql.query("ALTER TABLE t RENAME COLUMN n TO total").warnings())
                .filteredOn(warning -> warning.contains("hoodie.schema.on.read.enable=true"))
                .hasSize(properties.contains("hudi") ? 1 : 0);
        t.call("widen_column", "'d'", "'decimal(20, 2)'");
        t.call("rename_field", "'S.A'", "'id'");
        t.call("drop_field", "'l.element.y'");
        t.call("add_field", "'l.y'", "'array(decimal(5, 1))'");
        t.call("rename_field", "'m.value.u'", "'v'");
        t.call("drop_field", "'m.w'");
        sql.query("""
                INSERT INTO t SELECT 2, NULL, 123456789012.34, ROW(5, 'c'), ARRAY[ROW(REAL '1.5', ARRAY[2.5])],
                  MAP(ARRAY['k'], ARRAY[ROW(6)])""");
        sql.query("UPDATE t SET total = 5000000000 WHERE id = 1");

        assertThat(sql.query("SELECT id, total, CAST(d AS varchar), s.id, l[1].x, cardinality(l[1].y), m['k'].v FROM t")
                        .rows())
                .containsExactlyInAnyOrder(
                        row(1, 5000000000L, "12.34", 2, 0.5, null, 3), row(2, null, "123456789012.34", 5, 1.5, 1, 6));
        if (properties.contains("hudi")) {
            assertThat(HudiLibrary.of(sql, "t").assertSound().rows("total", "s", "m"))
                    .map(String::valueOf)
                    .containsExactlyInAnyOrder(
                            "[5000000000, {\"id\": 2, \"b\": \"b\"}, {k={\"v\": 3}}]",
                            "[null, {\"id\": 5, \"b\": \"c\"}, {k={\"v\": 6}}]");
        } else {
            assertThat(Library.rows(IcebergGenerics.read(t.table()).select("total", "s", "m")))
                    .containsExactlyInAnyOrder(
                            row(5000000000L, row(2, "b"), Map.of("k", row(3))),
                            row(null, row(5, "c"), Map.of("k", row(6))));
        }

        assertThat(t.refusal("add_field", "'s.B'", "'bigint'")).hasMessageContaining("already has a field B");
        assertThat(t.refusal("add_field", "'s.c'", "'bigger'")).hasMessageContaining("bigger is no type");
        assertThat(t.refusal("add_field", "'total.c'", "'bigint'")).hasMessageContaining("is no row");
        assertThat(t.refusal("drop_field", "'m.v'")).hasMessageContaining("only field");
        assertThat(t.refusal("drop_field", "'l.element'")).hasMessageContaining("no field of a row");
        assertThat(t.refusal("rename_field", "'total'", "'x'")).hasMessageContaining("RENAME COLUMN");

        t.setProperty("lakehouse.upkeep", "compact");
        t.call("unset_table_property", "'lakehouse.upkeep'");
        t.call("unset_table_property", "'lakehouse.upkeep'");
        assertThat(sql.query("SELECT key FROM \"t$properties\"").column()).doesNotContain("lakehouse.upkeep");
        assertThat(t.refusal("unset_table_property", "'lakehouse.created-in'")).hasMessageContaining("be removed");
    }

    @Test
    void aFormerPartitionColumnOfIcebergIsDropped() {
        sql.query(
                "CREATE TABLE t WITH (partitioning = ARRAY['p', 'truncate(q, 2)']) AS SELECT * FROM (VALUES (1, 'a', 'xyz'), (2, 'a', 'xyz'), (3, 'b', 'z')) v (id, p, q)");
        long before = t.table().currentSnapshot().snapshotId();
        sql.query("ALTER TABLE t SET PROPERTIES (partitioning = ARRAY['q'])");
        sql.query("ALTER TABLE t DROP COLUMN p");
        sql.query("UPDATE t SET id = 4 WHERE id = 2");
        sql.query("DELETE FROM t WHERE q = 'z'");

        assertThat(sql.query("SELECT * FROM t").rows()).containsExactlyInAnyOrder(row(1, "xyz"), row(4, "xyz"));
        assertThat(Library.rows(sql, "t")).containsExactlyInAnyOrder(row(1, "xyz"), row(4, "xyz"));
        assertThat(sql.query("SELECT id FROM \"t@%d\" WHERE p = 'b'".formatted(before))
                        .column())
                .containsExactly(3L);
        for (String table : List.of("manifests", "all_manifests", "files", "delete_files", "entries", "partitions")) {
            assertThat(sql.query("SELECT * FROM \"t$%s\"".formatted(table)).rows())
                    .isNotEmpty();
        }
    }

    /** Spark has renamed, dropped and added again, and changed types in ways that only it offers. */
    @Test
    void aSchemaOnReadTableOfSparkIsWritten() throws IOException {
        Path root = SparkTables.unpack("v9_schema_on_read");
        Sandbox.register(sql, "t", root);
        String others = "SELECT id, i, f, d, e, s FROM t WHERE id <= 2";
        List<List<Object>> before = sql.query(others).rows();

        sql.query("UPDATE t SET w = w || '!' WHERE id = 1");
        sql.query("DELETE FROM t WHERE id = 3");
        sql.query("INSERT INTO t (id, w, ts, gone) VALUES (4, 'z', 1, 'ours')");
        t.call("compact_table");

        assertThat(sql.query(others).rows()).containsExactlyInAnyOrderElementsOf(before);
        assertThat(new HudiLibrary(root).assertSound().rows("id", "w", "gone"))
                .containsExactlyInAnyOrder(row(1, "x!", null), row(2, "y", "new"), row(4, "z", "ours"));
    }
}
