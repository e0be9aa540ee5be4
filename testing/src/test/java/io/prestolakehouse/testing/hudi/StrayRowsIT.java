package io.prestolakehouse.testing.hudi;

import static io.prestolakehouse.testing.Sandbox.row;
import static io.prestolakehouse.testing.hudi.HudiTestTable.SQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Guard;
import io.prestolakehouse.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that a writer with a global index has updated where they lay, so that they contradict their directory. */
@Guard
class StrayRowsIT {
    static final String ASSUME_NONE = "lakehouse.hudi_assume_rows_match_directories";

    private static final String CHECKED = "lakehouse.hudiFilesCheckedForStrayRows";
    private static final String PARTITIONS_READ = "lakehouse.hudiPartitionsRead";

    @ParameterizedTest
    @CsvSource({"9, true", "6, true", "9, false"})
    void filtersFindThem(int version, boolean mergeOnRead) {
        HudiTestTable table =
                mergeOnRead ? loggingInPlace(version) : updatingInPlace(HudiTestTable.copyOnWrite(version));
        String first = table.insert(
                row("a", "p", 1, "x"), row("b", "q", 1, "x"), row("c", "r", 1, "x"), row("d", "s", 1, "x"));
        assertFinds(table, "part = 'q'", 1, "b");
        String moved = table.upsert(row("a", "q", 2, "moved"), row("c", "r", 2, "stays"), row("d", null, 2, "moved"));
        assertThat(table.select("_hoodie_partition_path", "WHERE id = 'a'")).containsExactly(row("p"));

        assertFinds(table, "part = 'q'", 3, "a", "b");
        assertFinds(table, "part IS NULL", 2, "d");
        assertFinds(table, "part = 'p'", 2);
        assertThat(SQL.get()
                        .withSession("enable_dynamic_filtering", true)
                        .query("SELECT id FROM %s JOIN (SELECT if(random() < 2, 'q') AS part) USING (part)"
                                .formatted(table.name()))
                        .rows())
                .containsExactlyInAnyOrder(row("a"), row("b"));
        assertThat(SQL.get()
                        .withSession(ASSUME_NONE, true)
                        .query(select(table, "part = 'q'"))
                        .metric(PARTITIONS_READ))
                .isEqualTo(1);

        table.upsert(row("a", "p", 3, "back"));
        assertFinds(table, "part = 'q'", mergeOnRead ? 3 : 2, "b");
        assertThat(table.names("FOR VERSION AS OF %s WHERE part = 'q'".formatted(moved)))
                .containsExactly(row("a", "moved"), row("b", "x"));
        assertThat(SQL.get()
                        .query("SELECT name, _change_type FROM %s WHERE part = 'q'"
                                .formatted(Sql.tableChanges(SQL.get().schema(), table.name(), first, null)))
                        .rows())
                .containsExactlyInAnyOrder(row("moved", "update_after"), row("moved", "update_before"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theyAreFoundAfterTheirCommitIsArchivedAndTheirFileRewritten(boolean metadataTable) {
        HudiTestTable table = updatingInPlace(HudiTestTable.copyOnWrite(9));
        if (metadataTable) {
            table.withMetadataTable().set("hoodie.metadata.compact.max.delta.commits", 1);
        }
        table.insert(row("a", "p", 1, "x"), row("b", "q", 1, "x"), row("c", "r", 1, "x"));
        assertFinds(table, "part = 'q'", 1, "b");
        String moved = table.upsert(row("a", "q", 2, "moved"));
        IntStream.range(0, 3).forEach(id -> table.insert(row("later " + id, "r", 1, "x")));
        table.archive();
        assertThat(table.activeTimeline().containsInstant(moved)).isFalse();

        assertFinds(table, "part = 'q'", 2, "a", "b");
        table.cluster();
        assertFinds(table, "part = 'q'", 2, "a", "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void statementsChangeThem(boolean mergeOnRead) {
        HudiTestTable table = mergeOnRead ? loggingInPlace(9) : updatingInPlace(HudiTestTable.copyOnWrite(9));
        table.insert(row("a", "p", 1, "x"), row("b", "p", 1, "x"), row("c", "p", 1, "x"), row("d", "q", 1, "x"));
        table.upsert(row("a", "q", 2, "x"), row("b", "r", 2, "x"));

        assertChanges(table, "UPDATE %s SET name = 'y' WHERE part = 'q'", 2);
        assertChanges(table, "DELETE FROM %s WHERE part = 'p'", 1);
        assertThat(table.select("id, part, name", ""))
                .containsExactly(row("a", "q", "y"), row("b", "r", "x"), row("d", "q", "y"));
        assertChanges(table, "DELETE FROM %s WHERE part = 'r'", 1);
        assertChanges(table, "INSERT INTO %s (id, part, ts, name) VALUES ('e', 'q', 1, 'z')", 1);
        HudiTestTable.compactBySql(table.name());
        assertThat(table.names("WHERE part = 'q'")).containsExactly(row("a", "y"), row("d", "y"), row("e", "z"));
    }

    @Test
    void anOverwriteNeitherLeavesThemNorTakesThemAlong() {
        HudiTestTable table = updatingInPlace(HudiTestTable.copyOnWrite(9));
        table.insert(row("a", "p", 1, "x"), row("b", "p", 1, "x"), row("c", "q", 1, "x"));
        table.upsert(row("a", "q", 2, "moved"));
        Client overwrite = SQL.get()
                .withSession("lakehouse.insert_existing_partitions_behavior", "OVERWRITE")
                .withSession(ASSUME_NONE, true);

        for (String part : List.of("p", "q")) {
            assertThat(Sandbox.failure(
                            overwrite,
                            "INSERT INTO %s (id, part, ts, name) VALUES ('d', '%s', 1, 'z')"
                                    .formatted(table.name(), part)))
                    .hasMessageContaining("rows of other partitions");
        }
        assertThat(table.select("id", "")).containsExactly(row("a"), row("b"), row("c"));
    }

    /** In a merge-on-read table, Hudi 1.2's global index has the new version inserted into the old partition. */
    @Test
    void theyAreFoundWhereAnUpsertCountsThemAsInserts() {
        HudiTestTable table = updatingInPlace(HudiTestTable.mergeOnRead(9));
        table.insert(row("a", "p", 1, "x"), row("b", "q", 1, "x"));
        table.upsert(row("a", "q", 2, "moved"));
        assertFinds(table, "part = 'q'", 2, "a", "b");
    }

    @Test
    void anOrdinaryTableKeepsItsPruningAndEachFileIsCheckedOnce() {
        HudiTestTable table = HudiTestTable.mergeOnRead(9);
        table.insert(row("a", "p", 1, "x"), row("b", "q", 1, "x"), row("c", "r", 1, "x"));
        assertThat(assertFinds(table, "part = 'q'", 1, "b").metric(CHECKED)).isZero();

        table.upsert(row("a", "p", 2, "y"), row("c", "r", 2, "y"));
        assertThat(SQL.get().query(select(table, "id = 'b'")).metric(CHECKED)).isZero();
        // Without estimates, the scan itself is the first to ask.
        Client unestimated = SQL.get().withSession("lakehouse.table_statistics_enabled", false);
        assertThat(unestimated.query(select(table, "part = 'q'")).metric(CHECKED))
                .isEqualTo(2);
        assertThat(assertFinds(table, "part = 'q'", 1, "b").metric(CHECKED)).isZero();

        table.upsert(row("a", "p", 3, "z"));
        assertThat(unestimated.query(select(table, "part = 'q'")).metric(CHECKED))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void commitsThatWereArchivedBetweenTwoQueriesCostOnlyTheirOwnFiles(int version) {
        HudiTestTable table = updatingInPlace(HudiTestTable.copyOnWrite(version));
        table.insert(Stream.of("p", "q", "r", "s", "t", "u")
                .map(part -> row(part, part, 1, "x"))
                .toArray(List[]::new));
        IntStream.range(0, 3).forEach(id -> table.insert(row("early " + id, "u", 1, "x")));
        table.archive();
        Client unestimated = SQL.get().withSession("lakehouse.table_statistics_enabled", false);
        assertThat(unestimated.query(select(table, "part = 'q'")).metric(CHECKED))
                .isEqualTo(HudiTestTable.files(table.root(), "./.*parquet").size());

        String moved = table.upsert(row("p", "q", 2, "moved"));
        IntStream.range(0, 3).forEach(id -> table.insert(row("late " + id, "u", 1, "x")));
        table.archive();
        assertThat(table.activeTimeline().containsInstant(moved)).isFalse();
        Result found = unestimated.query(select(table, "part = 'q'"));
        assertThat(found.rows()).containsExactlyInAnyOrder(row("p"), row("q"));
        assertThat(found.metric(CHECKED)).isEqualTo(1);
        assertThat(assertFinds(table, "part = 'q'", 2, "p", "q").metric(CHECKED))
                .isZero();
    }

    @Test
    void aLostFileFailsOtherPartitionsOnlyIfItMayHaveHeldTheirRows() throws IOException {
        HudiTestTable table = updatingInPlace(HudiTestTable.copyOnWrite(9));
        table.insert(row("a", "p", 1, "x"), row("b", "q", 1, "x"), row("c", "r", 1, "x"));
        String moved = table.upsert(row("a", "q", 2, "moved"));
        Files.delete(HudiTestTable.files(table.root(), "r/.*parquet").get(0));
        Path updated =
                HudiTestTable.files(table.root(), "p/.*_" + moved + ".parquet").get(0);
        byte[] content = Files.readAllBytes(updated);
        Files.delete(updated);
        assertThat(Sandbox.failure(SQL.get(), select(table, "part = 'q'")))
                .hasMessageContainingAll(updated.toString(), "hudi_assume_rows_match_directories");

        Files.write(updated, content);
        assertFinds(table, "part = 'q'", 2, "a", "b");
    }

    @Test
    void anInsertOpensNoFileOfAnotherPartition() throws IOException {
        Client sql = Sandbox.newSchema("strays");
        Path root = Sandbox.newDirectory("strays");
        sql.query("CREATE TABLE t WITH (type = 'hudi', primary_key = ARRAY['id'], partitioning = ARRAY['part'], "
                + "location = '%s') AS SELECT * FROM (VALUES (1, 'p', 0), (2, 'q', 0)) AS v (id, part, n)"
                        .formatted(root));
        sql.query("UPDATE t SET n = 1");
        for (Path file : HudiTestTable.files(root, "p/.*parquet")) {
            Files.delete(file);
        }
        sql.query("INSERT INTO t VALUES (3, 'q', 2)");
        assertThat(sql.query("SELECT id, n FROM t WHERE part = 'q'").rows())
                .containsExactlyInAnyOrder(row(2, 1), row(3, 2));
    }

    @Test
    void columnStatisticsSpareTheFiles() {
        Client sql = Sandbox.newSchema("strays").withSession("lakehouse.table_statistics_enabled", false);
        sql.query("CREATE TABLE t WITH (type = 'hudi', primary_key = ARRAY['id'], partitioning = ARRAY['part']) AS "
                + "SELECT * FROM (VALUES (1, 'p', 0), (2, 'q', 0)) AS v (id, part, n)");
        sql.query("UPDATE t SET n = 1");
        Result found = sql.query("SELECT id FROM t WHERE part = 'q'");
        assertThat(found.rows()).containsExactly(row(2));
        assertThat(found.metric(PARTITIONS_READ)).isEqualTo(1);
        assertThat(found.metric(CHECKED)).isZero();
    }

    private static HudiTestTable updatingInPlace(HudiTestTable table) {
        return table.set("hoodie.index.type", "GLOBAL_SIMPLE").set("hoodie.simple.index.update.partition.path", false);
    }

    /** Sends each key to its first partition, as Spark's record index does. The Java client has no such index. */
    private static HudiTestTable loggingInPlace(int version) {
        Map<Object, String> homes = new HashMap<>();
        return HudiTestTable.mergeOnRead(version)
                .partitionedBy(row -> homes.computeIfAbsent(row.get(0), key -> (String) row.get(1)));
    }

    private static Result assertFinds(HudiTestTable table, String condition, int partitions, String... ids) {
        Result result = SQL.get().query(select(table, condition));
        assertThat(result.rows()).as(condition).extracting(row -> row.get(0)).containsExactlyInAnyOrder((Object[]) ids);
        assertThat(result.metric(PARTITIONS_READ)).as(condition).isEqualTo(partitions);
        return result;
    }

    private static void assertChanges(HudiTestTable table, String statement, int rows) {
        assertThat(SQL.get().query(statement.formatted(table.name())).updateCount())
                .as(statement)
                .hasValue(rows);
    }

    private static String select(HudiTestTable table, String condition) {
        return "SELECT id FROM %s WHERE %s".formatted(table.name(), condition);
    }
}
