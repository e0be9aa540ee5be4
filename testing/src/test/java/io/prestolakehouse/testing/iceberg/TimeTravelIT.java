package io.prestolakehouse.testing.iceberg;

import static io.prestolakehouse.testing.Sandbox.row;
import static io.prestolakehouse.testing.iceberg.IcebergTestTable.SIMPLE;
import static io.prestolakehouse.testing.iceberg.IcebergTestTable.values;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.testing.Sandbox;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One table's history: rows 1 and 2 in a commit each, row 9 on a branch, a rollback to the first, and then row 3. */
class TimeTravelIT {
    private static IcebergTestTable table;
    private static Snapshot first;
    private static Snapshot second;
    private static Snapshot third;

    @BeforeAll
    static void write() throws IOException {
        table = new IcebergTestTable(SIMPLE);
        first = append(table, 1);
        second = append(table, 2);
        table.table()
                .manageSnapshots()
                .createTag("Release", second.snapshotId())
                .createBranch("audit", second.snapshotId())
                .commit();
        table.table()
                .newAppend()
                .appendFile(table.writer().writeData(List.of(values(9, "x"))).get(0))
                .toBranch("audit")
                .commit();
        table.table().manageSnapshots().rollbackTo(first.snapshotId()).commit();
        third = append(table, 3);
    }

    @ParameterizedTest
    @ValueSource(strings = "SYSTEM_TIME")
    void timesAtTheirBoundaries(String keyword) {
        expect(keyword + " AS OF " + time(first.timestampMillis()), 1);
        expect(keyword + " AS OF " + time(second.timestampMillis() - 1), 1);
        expect(keyword + " AS OF " + time(second.timestampMillis()), 1, 2);
        expect(keyword + " BEFORE " + time(second.timestampMillis()), 1);
        expect(keyword + " BEFORE " + time(second.timestampMillis() + 1), 1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = "SYSTEM_VERSION")
    void idsAndNames(String keyword) {
        expect(keyword + " AS OF " + second.snapshotId(), 1, 2);
        expect(keyword + " BEFORE " + second.snapshotId(), 1);
        expect(keyword + " BEFORE " + third.snapshotId(), 1);
        expect(keyword + " AS OF 'audit'", 1, 2, 9);
        expect(keyword + " BEFORE 'Release'", 1, 2);
        expect(keyword + " AS OF 'main'", 1, 3);
    }

    @ParameterizedTest
    @CsvSource({"true, Asia/Kathmandu", "false, UTC"})
    void aTimeWithoutZone(boolean legacy, String meantZone) {
        Client client = Sandbox.client().withTimeZone("Asia/Kathmandu").withSession("legacy_timestamp", legacy);
        String reading = (String) Scalar.shown(
                LocalDateTime.ofInstant(Instant.ofEpochMilli(second.timestampMillis()), ZoneId.of(meantZone)));
        Object schema = table.query("SELECT table_schema FROM information_schema.tables WHERE table_name = '{t}'")
                .value();
        String query =
                "SELECT count(*) FROM %s.%s FOR TIMESTAMP %%s TIMESTAMP '%s'".formatted(schema, table.name(), reading);

        assertThat(client.query(query.formatted("AS OF")).value()).isEqualTo(2L);
        assertThat(client.query(query.formatted("BEFORE")).value()).isEqualTo(1L);
    }

    @Test
    void twoVersionsInOneQuery() {
        table.check("SELECT id FROM {t} FOR VERSION AS OF 'audit' EXCEPT SELECT id FROM {t}", row(2), row(9));
    }

    @Test
    void errorsSayWhatIsAvailable() {
        String newest = String.valueOf(third.snapshotId());
        String earliest = Instant.ofEpochMilli(first.timestampMillis()).toString();
        String noHistory = "No history found based on timestamp for table ";

        refuse(
                "{t} FOR VERSION AS OF NULL",
                "INVALID_ARGUMENTS",
                "Table version AS OF/BEFORE expression cannot be NULL",
                "");
        // The engine reports its TYPE_MISMATCH under this code.
        refuse("{t} FOR VERSION AS OF 1", "SYNTAX_ERROR", "Type integer is invalid", "");
        refuse("{t} FOR TIMESTAMP AS OF DATE '2024-01-01'", "SYNTAX_ERROR", "Type date is invalid", "");
        refuse(
                "{t} FOR VERSION AS OF BIGINT '1'",
                "ICEBERG_INVALID_SNAPSHOT_ID",
                "Iceberg snapshot ID does not exists: ",
                newest);
        refuse(
                "{t} FOR VERSION AS OF 'nothing'",
                "ICEBERG_INVALID_SNAPSHOT_ID",
                "Could not find Iceberg table branch or tag: ",
                "audit");
        refuse("\"{t}@1\"", "ICEBERG_INVALID_SNAPSHOT_ID", "Invalid snapshot [", newest);
        refuse(
                "{t} FOR TIMESTAMP AS OF " + time(first.timestampMillis() - 1),
                "ICEBERG_INVALID_TABLE_TIMESTAMP",
                noHistory,
                earliest);
        refuse(
                "{t} FOR TIMESTAMP BEFORE " + time(first.timestampMillis()),
                "ICEBERG_INVALID_TABLE_TIMESTAMP",
                noHistory,
                earliest);
        refuse("{t} FOR VERSION BEFORE " + first.snapshotId(), "ICEBERG_INVALID_TABLE_TIMESTAMP", noHistory, earliest);
    }

    @Test
    void onlyANameWithAnIdShowsOldColumns() throws IOException {
        IcebergTestTable changed = new IcebergTestTable(SIMPLE);
        long id = append(changed, 1).snapshotId();
        changed.table()
                .updateSchema()
                .renameColumn("name", "title")
                .addColumn("extra", IcebergTestTable.INT)
                .commit();

        assertThat(changed.check("SELECT * FROM \"{t}@%d\" WHERE name = 'x'".formatted(id), row(1, "x"))
                        .columnNames())
                .containsExactly("id", "name");
        assertThat(changed.check("SELECT * FROM {t}", row(1, "x", null)).columnNames())
                .containsExactly("id", "title", "extra");
        changed.check("SELECT * FROM {t} FOR VERSION AS OF %d WHERE title = 'x'".formatted(id), row(1, "x", null));
    }

    /** Leaves a gap before it, so that each boundary has a millisecond of its own. */
    private static Snapshot append(IcebergTestTable target, int id) throws IOException {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(3));
        target.append(values(id, "x"));
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(3));
        return target.table().currentSnapshot();
    }

    private static String time(long millis) {
        return "TIMESTAMP '%s -08:00'"
                .formatted(Scalar.shown(LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.ofHours(-8))));
    }

    private static void expect(String clause, int... ids) {
        table.checkAll(
                "SELECT id FROM {t} FOR " + clause,
                IntStream.of(ids).mapToObj(id -> row(id)).toList());
    }

    private static void refuse(String relation, String code, String start, String hint) {
        QueryFailure failure = table.failure("SELECT * FROM " + relation);
        assertThat(failure.errorName()).as(failure.getMessage()).isEqualTo(code);
        assertThat(failure.getMessage().replaceFirst("^line \\d+:\\d+: ", ""))
                .startsWith(start)
                .contains(hint);
    }
}
