package io.prestolakehouse.testing.hudi;

import static io.prestolakehouse.testing.Sandbox.row;
import static io.prestolakehouse.testing.hudi.HudiTestTable.SQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.testing.SharedTables;
import io.prestolakehouse.testing.Slow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading a table as it was, in both timeline layouts. */
class HudiTimeTravelIT {
    private static final DateTimeFormatter INSTANT = DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS");
    private static final DateTimeFormatter LITERAL =
            DateTimeFormatter.ofPattern("'TIMESTAMP '''yyyy-MM-dd HH:mm:ss.SSS' UTC'''");

    @ParameterizedTest
    @CsvSource({"6, true", "6, false", "9, true", "9, false"})
    void boundaries(int version, boolean mergeOnRead) {
        HudiTestTable table = mergeOnRead ? HudiTestTable.mergeOnRead(version) : HudiTestTable.copyOnWrite(version);
        String first = table.insert(row("a", "p", 1, "one"));
        String second = table.upsert(row("a", "p", 2, "two"));
        String third = table.upsert(row("a", "p", 3, "three"));
        String unfinished = table.begin(row("a", "p", 4, "four")).instant();
        LocalDateTime moment = moment(table, version, second);

        assertName(table, "VERSION AS OF '" + second + "'", "two");
        assertName(table, "VERSION AS OF 'main'", "three");
        assertName(table, "SYSTEM_VERSION AS OF " + second, "two");
        assertName(table, "VERSION BEFORE '" + second + "'", "one");
        assertName(table, "VERSION BEFORE " + third, "two");
        assertName(table, "TIMESTAMP AS OF " + LITERAL.format(moment), "two");
        assertName(table, "TIMESTAMP AS OF " + LITERAL.format(moment.minusNanos(1_000_000)), "one");
        assertName(table, "TIMESTAMP BEFORE " + LITERAL.format(moment), "one");
        assertName(table, "SYSTEM_TIME BEFORE " + LITERAL.format(moment.plusNanos(1_000_000)), "two");
        assertName(table, "TIMESTAMP AS OF " + LITERAL.format(moment.plusYears(1)), "three");

        LocalDateTime start = moment(table, version, first);
        assertName(table, "TIMESTAMP AS OF " + LITERAL.format(start), "one");
        for (String absent : List.of(
                "VERSION BEFORE " + first,
                "TIMESTAMP BEFORE " + LITERAL.format(start),
                "VERSION AS OF " + unfinished,
                "VERSION AS OF 'untagged'",
                "VERSION AS OF 20200101000000000")) {
            assertThatThrownBy(() -> table.names("FOR " + absent)).hasMessageContainingAll(table.name(), first, third);
        }
    }

    @Test
    void instantsWithoutMillisecondsCountFromTheStartOfTheirSecond() throws IOException {
        Path root = SharedTables.unpack("cow_v0_partitioned");
        HudiTestTable.alterProperty(root, "hoodie.table.timeline.timezone", "UTC");
        String sql =
                "SELECT DISTINCT regexp_extract(\"$path\", '(\\d+).parquet', 1) FROM " + HudiTestTable.register(root);
        assertThat(SQL.get()
                        .query(sql + " FOR TIMESTAMP AS OF TIMESTAMP '2020-02-10 09:06:18 UTC'")
                        .value())
                .isEqualTo("20200210090618");
        assertThat(SQL.get()
                        .query(sql + " FOR TIMESTAMP BEFORE TIMESTAMP '2020-02-10 09:06:18 UTC'")
                        .value())
                .isEqualTo("20200210090610");
    }

    @ParameterizedTest
    @CsvSource({"6, true", "6, false", "9, true", "9, false"})
    @Slow
    void archivedCommitsStayReadableUntilTheirFilesAreCleaned(int version, boolean mergeOnRead) {
        HudiTestTable table = mergeOnRead ? HudiTestTable.mergeOnRead(version) : HudiTestTable.copyOnWrite(version);
        List<String> instants = new ArrayList<>(List.of(table.insert(row("a", "p", 0, "v0"), row("b", "q", 0, "old"))));
        for (int number = 1; number <= 8; number++) {
            instants.add(table.upsert(row("a", "p", number, "v" + number)));
            if (mergeOnRead && number % 3 == 0) {
                table.compact();
            }
            if (number >= 4) {
                table.archive();
            }
        }
        assertThat(table.activeTimeline().containsInstant(instants.get(2))).isFalse();
        assertThat(table.names("")).containsExactly(row("a", "v8"), row("b", "old"));
        for (int number : List.of(0, 1, 2, 5, 7)) {
            assertThat(table.names("FOR VERSION AS OF " + instants.get(number)))
                    .containsExactly(row("a", "v" + number), row("b", "old"));
        }
        assertThat(SQL.get()
                        .query("SELECT name FROM \"%s@%s\" WHERE id = 'a'".formatted(table.name(), instants.get(1)))
                        .value())
                .isEqualTo("v1");

        table.clean();
        assertThat(table.names("")).containsExactly(row("a", "v8"), row("b", "old"));
        for (int number : List.of(0, 2, 5)) {
            assertThatThrownBy(() -> table.names("FOR VERSION AS OF " + instants.get(number)))
                    .hasMessageContainingAll("cleaned", instants.get(number), instants.get(8));
        }
    }

    @ParameterizedTest
    @CsvSource({"6, true", "9, true", "9, false"})
    void aSavepointOutlivesCleaning(int version, boolean metadataTable) {
        HudiTestTable table = metadataTable
                ? HudiTestTable.copyOnWrite(version).withMetadataTable()
                : HudiTestTable.copyOnWrite(version);
        String first = table.insert(row("a", "p", 1, "one"));
        table.run(client -> client.savepoint(first, "user", "comment"));
        String second = table.upsert(row("a", "p", 2, "two"));
        table.upsert(row("a", "p", 3, "three"));
        table.clean();
        assertName(table, "VERSION AS OF " + first, "one");
        // The savepoint's file is still there, and must not stand in for the one that was cleaned.
        assertThatThrownBy(() -> table.names("FOR VERSION AS OF " + second)).hasMessageContaining("cleaned");
    }

    @Test
    void groupsThatWereReplacedAndCleanedAreMissed() {
        HudiTestTable table = HudiTestTable.copyOnWrite(9);
        List<String> instants = IntStream.range(0, 5)
                .mapToObj(number -> table.insert(row("k" + number, number < 2 ? "p" : "q" + number, 1, "x")))
                .toList();
        table.archive();
        String clustering = table.cluster();
        assertThat(table.names("FOR VERSION BEFORE " + clustering)).hasSize(5);
        table.clean();
        assertThat(table.activeTimeline().containsInstant(instants.get(1))).isFalse();
        assertThatThrownBy(() -> table.names("FOR VERSION BEFORE " + clustering + " WHERE part = 'p'"))
                .hasMessageContaining("cleaned");
        assertThat(table.names("FOR VERSION AS OF " + clustering)).hasSize(5);
    }

    private static LocalDateTime moment(HudiTestTable table, int version, String instant) {
        String completion = table.activeTimeline()
                .filter(candidate -> candidate.requestedTime().equals(instant))
                .firstInstant()
                .get()
                .getCompletionTime();
        return LocalDateTime.parse(version < 8 ? instant : completion, INSTANT);
    }

    private static void assertName(HudiTestTable table, String version, String name) {
        assertThat(table.names("FOR " + version)).as(version).containsExactly(row("a", name));
    }
}
