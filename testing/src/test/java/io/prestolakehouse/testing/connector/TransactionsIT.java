package io.prestolakehouse.testing.connector;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.Waiting;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code START TRANSACTION} through the server. The formats' modules test the conflicts and the outcomes. */
class TransactionsIT {
    private final Client client = Sandbox.newSchema("transactions");

    @ParameterizedTest
    @ValueSource(strings = {"type = 'iceberg'", "type = 'hudi', primary_key = ARRAY['id']"})
    void statementsSeeEachOtherAndOthersSeeOneCommit(String properties) {
        client.query(
                "CREATE TABLE t WITH (%s, partitioning = ARRAY['p']) AS SELECT * FROM (VALUES (1, 0, 'a'), (2, 0, 'a'), (3, 0, 'b')) v (id, n, p)"
                        .formatted(properties));
        Client transaction = client.startTransaction();

        assertThat(transaction.query("SELECT count(*) FROM t").value()).isEqualTo(3L);
        transaction.query("INSERT INTO t VALUES (4, 0, 'a'), (5, 0, 'a'), (6, 0, 'b')");
        assertThat(transaction.query("DELETE FROM t WHERE p = 'b'").updateCount())
                .hasValue(2);
        assertThat(transaction.query("DELETE FROM t WHERE id IN (1, 4)").updateCount())
                .hasValue(2);
        transaction.query("UPDATE t SET n = n + 1");
        transaction.query("""
                MERGE INTO t USING (VALUES 5, 7) s (id) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET n = t.n + 10 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, 'b')""");

        List<List<Object>> expected = List.of(row(2, 1), row(5, 11), row(7, 0));
        String rows = "SELECT id, n FROM t ORDER BY id";
        assertThat(transaction.query(rows).rows()).isEqualTo(expected);
        assertThat(transaction.query("SELECT count(*), max(id) FROM t").rows()).containsExactly(row(3, 7));
        assertThat(client.query(rows).rows()).containsExactly(row(1, 0), row(2, 0), row(3, 0));

        transaction.query("COMMIT");

        assertThat(client.query(rows).rows()).isEqualTo(expected);
        assertThat(client.query("SELECT count(*) FROM \"t$snapshots\"").value()).isEqualTo(2L);
    }

    /** Presto begins an UPDATE and a MERGE while it plans them, and so also for an EXPLAIN. */
    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void explainStagesNothingAndExplainAnalyzeCommitsNothing(String format) {
        client.query("CREATE TABLE t WITH (type = '%s') AS SELECT 1 id".formatted(format));
        client.query("CREATE VIEW v AS SELECT id FROM t");
        Client transaction = client.startTransaction();

        transaction.query("EXPLAIN UPDATE t SET id = 0");
        transaction.query("TRUNCATE TABLE t");
        transaction.query("EXPLAIN ANALYZE INSERT INTO t VALUES 2");
        transaction.query("EXPLAIN ANALYZE UPDATE t SET id = id + 1");
        transaction.query(
                "EXPLAIN MERGE INTO t USING (VALUES 3) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = 0");
        assertThat(transaction.query("SELECT id FROM v").column()).containsExactly(3L);
        assertThat(client.query("SELECT id FROM t").column()).containsExactly(1L);
        transaction.query("COMMIT");

        assertThat(client.query("SELECT id FROM t").column()).containsExactly(3L);
    }

    @Test
    void twoIcebergTablesCommitTogetherAndRowsKeepTheirLineage() {
        client.query("CREATE TABLE t WITH (\"format-version\" = '3') AS SELECT 1 id, 0 n");
        client.query("CREATE TABLE u WITH (\"format-version\" = '2') AS SELECT * FROM (VALUES 1, 2) v (id)");
        Client transaction = client.startTransaction();

        transaction.query("INSERT INTO t VALUES (2, 0)");
        transaction.query("UPDATE t SET n = n + 1 WHERE id < 10");
        transaction.query("UPDATE t SET n = n + 1 WHERE id < 10");
        transaction.query("INSERT INTO u SELECT id + 2 FROM t WHERE id < 10");
        transaction.query("DELETE FROM u WHERE id IN (1, 3)");
        assertThat(transaction
                        .withSession("lakehouse.delete_strategy", "join")
                        .query("SELECT id FROM u")
                        .column())
                .containsExactlyInAnyOrder(2L, 4L);
        assertThat(transaction
                        .query("SELECT sum(record_count) FROM \"u$files\"")
                        .value())
                .isEqualTo(4L);
        client.query("INSERT INTO t VALUES (100, 0)");
        transaction.query("COMMIT");

        assertThat(Library.rows(client, "t")).containsExactlyInAnyOrder(row(1, 2), row(2, 2), row(100, 0));
        assertThat(Library.rows(client, "u")).containsExactlyInAnyOrder(row(2), row(4));
        assertThat(client.query("SELECT id, least(_row_id, 2), _last_updated_sequence_number FROM t")
                        .rows())
                .containsExactlyInAnyOrder(row(1, 0, 3), row(100, 1, 2), row(2, 2, 3));
        assertThat(client.query("SELECT count(*) FROM " + Sql.tableChanges(client.schema(), "u", null, null))
                        .value())
                .as("two rows came at first, then one came and one went")
                .isEqualTo(4L);
    }

    @Test
    void anOverwriteConflictsOnlyInItsPartitionsAndAQueryWithWhatItRead() {
        client.query("CREATE TABLE t WITH (partitioning = ARRAY['p']) AS SELECT 1 id, 'a' p");
        Client overwriting = client.withSession("lakehouse.insert_existing_partitions_behavior", "OVERWRITE");
        Client first = overwriting.startTransaction();
        Client second = overwriting.startTransaction();
        Client reading = client.startTransaction();
        first.query("INSERT INTO t VALUES (2, 'a')");
        second.query("INSERT INTO t VALUES (3, 'b')");
        reading.query("SELECT count(*) FROM t WHERE p = 'b'");
        reading.query("INSERT INTO t VALUES (5, 'c')");
        client.query("INSERT INTO t VALUES (4, 'b')");

        first.query("COMMIT");

        for (Client loser : List.of(second, reading)) {
            QueryFailure conflict = failure(loser, "COMMIT");
            assertThat(conflict.errorName()).isEqualTo("LAKEHOUSE_COMMIT_CONFLICT");
            assertThat(conflict).hasMessageContaining("Run the transaction again");
        }
        assertThat(Library.rows(client, "t")).containsExactlyInAnyOrder(row(2, "a"), row(4, "b"));
    }

    @Test
    void whatEndsATransactionEarlyLeavesNoFile() {
        client.query("CREATE TABLE t AS SELECT 1 id");
        client.query("CREATE TABLE h (id integer) WITH (type = 'hudi')");
        String location = Library.table(client, "t").location();
        List<Path> before = Library.files(location);

        writing().query("ROLLBACK");
        assertThat(failure(writing().withUser("another"), "SELECT * FROM t").errorName())
                .isEqualTo("PERMISSION_DENIED");
        Client mixed = writing();
        assertThat(failure(mixed, "INSERT INTO h VALUES 1")).hasMessageContaining("two formats cannot commit together");
        assertThat(failure(mixed, "COMMIT").errorName()).isEqualTo("TRANSACTION_ALREADY_ABORTED");

        Waiting.until("the files are gone", () -> Library.files(location).equals(before));
        assertThat(Library.rows(client, "t")).containsExactly(row(1));
    }

    @Test
    void whatCannotBeStagedIsRefused() {
        client.query("CREATE TABLE t (id integer)");

        for (String sql : List.of(
                "CREATE TABLE u AS SELECT 1 id",
                "CREATE VIEW u AS SELECT 1 id",
                "ALTER TABLE t ADD COLUMN n integer",
                "DROP TABLE t",
                "ANALYZE t",
                "CALL system.rewrite_data_files('%s', 't')".formatted(client.schema()))) {
            assertThat(failure(client.startTransaction(), sql))
                    .as(sql)
                    .hasMessageMatching("(?s).*(inside|within) a transaction.*");
        }
        assertThat(client.query("SHOW TABLES").column()).containsExactly("t");
        assertThat(Library.table(client, "t").schema().columns()).hasSize(1);
    }

    private Client writing() {
        Client transaction = client.startTransaction();
        transaction.query("INSERT INTO t VALUES 2");
        return transaction;
    }
}
