package io.prestolakehouse.testing.rewrite;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** OVERWRITE, Hudi's DELETE of whole partitions, copy_table and LIKE. */
class OverwriteAndCopyIT {
    private final Client sql = Sandbox.newSchema("overwrite");
    private final Client overwrite = under("overwrite");

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void anInsertReplacesItsPartitionsOrTheTable(String type) {
        sql.query(
                "CREATE TABLE t WITH (type = '%s', partitioning = ARRAY['p']) AS SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, NULL)) v (id, p)"
                        .formatted(type));

        overwrite.query("INSERT INTO t SELECT id + 10, p FROM t WHERE id <> 2");
        assertThat(failure(under("ERROR"), "INSERT INTO t VALUES (4, 'b')")).hasMessageContainingAll("p=b", "is ERROR");

        assertThat(
                        type.equals("hudi")
                                ? HudiLibrary.of(sql, "t").assertSound().rows("id", "p")
                                : Library.rows(sql, "t"))
                .containsExactlyInAnyOrder(row(11, "a"), row(2, "b"), row(13, null));
        assertThat(sql.query("SELECT count(*) FROM \"t$snapshots\"").value()).isEqualTo(2L);

        sql.query("CREATE TABLE whole WITH (type = '%s') AS SELECT 1 AS id".formatted(type));
        overwrite.query("INSERT INTO whole SELECT 2 WHERE false");
        assertThat(sql.query("SELECT * FROM whole").rows()).isEmpty();
        assertThat(failure(under("replace"), "INSERT INTO whole VALUES 3"))
                .hasMessageContaining("APPEND, OVERWRITE or ERROR");
    }

    @Test
    void aDayOfAnIcebergBranchIsFoundInEarlierSpecs() {
        sql.query("CREATE TABLE t (id integer, ts timestamp) WITH (partitioning = ARRAY['hour(ts)'])");
        sql.query(
                "INSERT INTO t VALUES (1, TIMESTAMP '2024-05-01 00:00'), (2, TIMESTAMP '2024-05-01 23:59'), (3, TIMESTAMP '2024-05-02 00:00')");
        sql.query("ALTER TABLE t SET PROPERTIES (partitioning = ARRAY['month(ts)'])");
        sql.query("INSERT INTO t VALUES (4, TIMESTAMP '2024-06-01 10:00'), (5, TIMESTAMP '2024-06-03 10:00')");
        sql.query("ALTER TABLE t SET PROPERTIES (partitioning = ARRAY['day(ts)'])");
        sql.query(call("create_branch", "'t', 'b'"));

        overwrite.query("INSERT INTO \"t.branch_b\" VALUES (6, TIMESTAMP '2024-05-01 12:00')");
        assertThat(Library.rows(IcebergGenerics.read(Library.table(sql, "t"))
                        .useSnapshot(Library.table(sql, "t").snapshot("b").snapshotId())))
                .extracting(values -> values.get(0))
                .containsExactlyInAnyOrder(3L, 4L, 5L, 6L);

        String june = "INSERT INTO t VALUES (7, TIMESTAMP '2024-06-01 12:00')";
        String refusal = failure(overwrite, june).getMessage();
        sql.query(refusal.substring(refusal.indexOf("CALL ")));
        overwrite.query(june);
        assertThat(sql.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(1L, 2L, 3L, 5L, 7L);
    }

    @Test
    void underARecordIndexAKeyMovesIntoTheOverwrittenPartitionUnlessItLoses() {
        sql.query("""
                CREATE TABLE t WITH (type = 'hudi', table_type = 'mor', partitioning = ARRAY['p'], primary_key = ARRAY['id'], ordering_field = 'ts')
                AS SELECT * FROM (VALUES (1, 'a', 5), (2, 'b', 5), (3, 'b', 5), (4, 'c', 5), (5, 'a', 5)) v (id, p, ts)""");
        sql.query(call("create_index", "'t', 'keys', 'record_index', ARRAY['id']"));
        sql.query(call("create_index", "'t', 'by_ts', 'secondary_index', ARRAY['ts']"));
        Object before = sql.query("SELECT max(_hoodie_commit_time) FROM t").value();

        overwrite.query("INSERT INTO t VALUES (1, 'a', 1), (2, 'a', 6), (3, 'c', 1)");

        assertThat(HudiLibrary.of(sql, "t").assertSound().rows("id", "p", "ts"))
                .containsExactlyInAnyOrder(row(1, "a", 1), row(2, "a", 6), row(3, "b", 5));
        assertThat(sql.query("SELECT id, p, _change_type FROM "
                                + Sql.tableChanges(sql.schema(), "t", (String) before, null))
                        .rows())
                .containsExactlyInAnyOrder(
                        row(1, "a", "delete"),
                        row(5, "a", "delete"),
                        row(4, "c", "delete"),
                        row(2, "b", "delete"),
                        row(1, "a", "insert"),
                        row(2, "a", "insert"));

        sql.query("DELETE FROM t WHERE p = 'a'");
        sql.query("INSERT INTO t VALUES (1, 'a', 0)");
        assertThat(HudiLibrary.of(sql, "t").assertSound().rows("id", "ts"))
                .containsExactlyInAnyOrder(row(1, 0), row(3, 5));
    }

    @Test
    void hudiDeletesWholePartitionsWithoutReadingRows() {
        sql.query("""
                CREATE TABLE t WITH (type = 'hudi', table_type = 'mor', partitioning = ARRAY['p'])
                AS SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, 'b'), (4, 'c'), (5, ''), (6, NULL), (7, 'd')) v (id, p)""");
        sql.query("UPDATE t SET id = 8 WHERE id = 7");

        assertDeletes(sql, "p > 'a' AND p < 'c'", 2L, false);
        // NULL and the empty string share a directory.
        assertDeletes(sql, "p IS NULL", 1L, true);
        assertDeletes(Sandbox.withCatalogSession(sql, "metadata_delete_enabled", false), "p = 'c'", 1L, true);
        assertThat(sql.query("DELETE FROM t WHERE p = 'd'").value()).isNull();

        HudiLibrary library = HudiLibrary.of(sql, "t").assertSound();
        assertThat(library.rows("id")).containsExactlyInAnyOrder(row(1), row(5));
        assertThat(library.commits()).filteredOn("replacecommit"::equals).hasSize(2);
    }

    @Test
    void aCopyKeepsMicrosecondsAndInstantsThroughBothFormats() throws IOException {
        OffsetDateTime instant = OffsetDateTime.parse("2024-10-27T00:30:00.123456Z");
        LocalDateTime local = LocalDateTime.parse("2024-03-31T02:30:00.654321");
        sql.query("""
                CREATE TABLE t (id bigint NOT NULL COMMENT 'the id', at timestamp with time zone, local timestamp, p varchar)
                COMMENT 'events' WITH (sorted_by = ARRAY['id'])""");
        Table table = Library.table(sql, "t");
        DataWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                .build()
                .newDataWriter(OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(), table.spec(), null);
        try (writer) {
            writer.write(GenericRecord.create(table.schema())
                    .copy(Map.of("id", 1L, "at", instant, "local", local, "p", "a")));
            writer.write(GenericRecord.create(table.schema()).copy(Map.of("id", 2L, "p", "b")));
        }
        table.newAppend().appendFile(writer.toDataFile()).commit();
        table.updateSchema().setIdentifierFields("id").commit();
        table.updateSpec().addField("p").addField(Expressions.day("at")).commit();
        table.updateProperties()
                .set("write.parquet.bloom-filter-enabled.column.id", "true")
                .commit();
        sql.query("DELETE FROM t WHERE id = 2");
        Client berlin = sql.withTimeZone("Europe/Berlin");

        berlin.withoutCatalog()
                .query("SELECT * FROM TABLE(lakehouse.system.copy_table('%s', 't', 'same'))".formatted(sql.schema()));
        Result toHudi = berlin.query(call("copy_table", "'t', 'h', 'hudi'"));
        berlin.query(call("copy_table", "'h', 'back', 'iceberg'"));

        Table same = Library.table(sql, "same");
        assertThat(same.spec().fields()).hasSize(2);
        assertThat(same.sortOrder().isSorted()).isTrue();
        assertThat(same.schema().identifierFieldNames()).containsExactly("id");
        assertThat(same.properties()).containsKey("write.parquet.bloom-filter-enabled.column.id");
        assertThat(toHudi.warnings()).anyMatch(warning -> warning.contains("partitioning [day(at)]"));
        assertThat(HudiLibrary.of(sql, "h").assertSound().rows("id", "at"))
                .containsExactly(row(1, 1_729_989_000_123_456L));
        Table back = Library.table(sql, "back");
        assertThat(back.schema().asStruct()).isEqualTo(table.schema().asStruct());
        assertThat(back.spec().fields()).hasSize(1);
        assertThat(back.properties()).containsEntry("comment", "events");
        for (Table copy : List.of(same, back)) {
            assertThat(Library.rows(IcebergGenerics.read(copy).where(Expressions.equal("p", "a"))))
                    .hasSize(1)
                    .isEqualTo(Library.rows(sql, "t"));
        }
    }

    @Test
    void whatTheFormatCannotHoldIsRefusedAndLeavesNothing() {
        sql.query("CREATE TABLE t (id bigint, u uuid)");

        assertThat(failure(sql, call("copy_table", "'t', 'h', 'hudi'")))
                .hasMessageContainingAll(".t", "u has the type uuid");
        assertThat(failure(sql, call("copy_table", "'t', 't'"))).hasMessageContaining("already exists");
        sql.query(call("copy_table", "'t', 'empty'"));
        assertThat(sql.query("SHOW TABLES").column()).containsExactlyInAnyOrder("t", "empty");
    }

    @Test
    void likeInheritsAllButThePlace() {
        sql.query(
                "CREATE TABLE i (id bigint, p date) WITH (partitioning = ARRAY['p'], sorted_by = ARRAY['id'], \"write.data.path\" = %s)"
                        .formatted(Sql.literal(Sandbox.newDirectory("data"))));
        sql.query(
                "CREATE TABLE h (id bigint, p date) WITH (type = 'hudi', partitioning = ARRAY['p'], primary_key = ARRAY['id'], table_type = 'mor', table_version = 6)");

        sql.query("CREATE TABLE i2 (LIKE i INCLUDING PROPERTIES) WITH (format = 'ORC')");
        sql.query("CREATE TABLE h2 (LIKE h INCLUDING PROPERTIES)");
        sql.query("CREATE TABLE i3 (LIKE h INCLUDING PROPERTIES) WITH (type = 'iceberg')");

        assertThat(definition("i2"))
                .contains("ARRAY['p']", "ARRAY['id ASC NULLS FIRST']", "'ORC'")
                .doesNotContain("write.data.path");
        assertThat(Library.table(sql, "i2").location())
                .isNotEqualTo(Library.table(sql, "i").location());
        assertThat(definition("h2")).contains("'hudi'", "ARRAY['p']", "ARRAY['id']", "'mor'", "table_version = 6");
        assertThat(HudiLibrary.location(sql, "h2")).isNotEqualTo(HudiLibrary.location(sql, "h"));
        assertThat(Library.table(sql, "i3").spec().isPartitioned()).isTrue();
    }

    private void assertDeletes(Client client, String filter, long rows, boolean reads) {
        Result delete = client.query("DELETE FROM t WHERE " + filter);
        assertThat(delete.value()).as(filter).isEqualTo(rows);
        assertThat(delete.metric("lakehouse.filesPlanned") > 0).as(filter).isEqualTo(reads);
    }

    private String definition(String table) {
        return (String) sql.query("SHOW CREATE TABLE " + table).value();
    }

    private Client under(String behavior) {
        return Sandbox.withCatalogSession(sql, "insert_existing_partitions_behavior", behavior);
    }

    private String call(String procedure, String arguments) {
        return "CALL system.%s('%s', %s)".formatted(procedure, sql.schema(), arguments);
    }
}
