package io.prestolakehouse.testing.rewrite;

import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code system.tables}, and the properties that its {@code needs} go by. */
class SystemTablesIT {
    private static Client sql;
    private static Instant start;

    @BeforeAll
    static void createTables() {
        sql = Sandbox.newSchema("listed");
        start = Instant.now();
        String rows = "AS SELECT * FROM (VALUES 3, 2, 1) v (id)";
        sql.query("CREATE TABLE ice " + rows);
        sql.query("CREATE TABLE mor WITH (type = 'hudi', table_type = 'mor', primary_key = ARRAY['id']) " + rows);
        sql.query("CREATE TABLE empty (id bigint)");
        sql.query("DELETE FROM ice WHERE id = 2");
        sql.query("DELETE FROM mor WHERE id = 2");
    }

    @Test
    void eachTableHasItsSizeLastCommitAndNeeds() throws IOException {
        FileScanTask task = Iterables.getOnlyElement(Library.tasks(sql, "ice"));
        long iceBytes = task.file().fileSizeInBytes()
                + Iterables.getOnlyElement(task.deletes()).fileSizeInBytes();
        long morBytes;
        try (Stream<Path> files = Files.list(HudiLibrary.location(sql, "mor"))) {
            morBytes = files.filter(file -> file.toString().matches(".*(\\.parquet|\\.log\\..*)"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
        assertThat(listed(
                                "table_name, type, size_in_bytes, file_count, changed_file_count, error",
                                "table_name <> 'broken'")
                        .rows())
                .containsExactlyInAnyOrder(
                        row("ice", "iceberg", iceBytes, 1, 1, null),
                        row("mor", "hudi", morBytes, 1, 1, null),
                        row("empty", "iceberg", 0, 0, 0, null));
        String millis = "CAST(round(to_unixtime(last_commit_at) * 1000) AS bigint)";
        assertThat(listed(millis, "table_name = 'ice'").value())
                .isEqualTo(Library.table(sql, "ice").currentSnapshot().timestampMillis());
        assertThat((Long) listed(millis, "table_name = 'mor'").value())
                .isBetween(start.toEpochMilli(), System.currentTimeMillis());

        assertThat(needs("empty")).isEqualTo("");
        assertThat(needs("ice")).as("a third of its rows are deleted").isEqualTo("compact");
        set("ice", "lakehouse.upkeep.min-share", "0.5");
        assertThat(needs("ice")).isEqualTo("");
        set("ice", "lakehouse.upkeep.columns", "id");
        set("ice", "history.expire.max-snapshot-age-ms", "0");
        assertThat(needs("ice")).isEqualTo("clean,cluster");
        set("mor", "lakehouse.upkeep.min-share", "1");
        assertThat(needs("mor")).isEqualTo("");
        set("mor", "lakehouse.upkeep.min-files", "1");
        assertThat(needs("mor")).isEqualTo("compact");
    }

    @Test
    void onlyTheTablesThatAFilterLeavesAreOpened() {
        String opened = "lakehouse.tablesInspected";
        assertThat(listed("table_name, type", "true").metric(opened)).isZero();
        assertThat(listed("file_count", "table_name IN ('ice', 'mor')").metric(opened))
                .isEqualTo(2);
        assertThat(listed("file_count, needs", "table_name LIKE '%c_'").metric(opened))
                .isEqualTo(1);
        assertThat(listed("file_count", "type = 'hudi'").metric(opened)).isEqualTo(1);
    }

    @Test
    void aBrokenTableIsARowWithItsError() throws IOException {
        sql.query("CREATE TABLE broken AS SELECT 1 AS id");
        try {
            set("broken", "lakehouse.upkeep.columns", "id");
            sql.query("ALTER TABLE broken RENAME COLUMN id TO renamed");
            assertThat(listed("file_count, error LIKE '%no column%'", "table_name = 'broken'")
                            .rows())
                    .containsExactly(row(1, true));

            Files.writeString(
                    Path.of(Library.table(sql, "broken").currentSnapshot().manifestListLocation()), "no Avro");
            assertThat(listed(
                                    "table_name, type, file_count, error LIKE '%broken%'",
                                    "table_name IN ('broken', 'empty')")
                            .rows())
                    .containsExactlyInAnyOrder(row("broken", "iceberg", null, true), row("empty", "iceberg", 0, null));
        } finally {
            sql.query("CALL system.unregister_table('%s', 'broken')".formatted(sql.schema()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', 'compact, clutser', clutser",
        ".colums, id, none of",
        ".columns, nothing, no column",
        ".strategy, spiral, hilbert",
        ".target-file-size, big, 100MB",
        ".min-files, 0, whole number",
        ".min-share, 10, from 0 to 1"
    })
    void aPropertyThatCouldNeverWorkIsRefusedWhenItIsSet(String suffix, String value, String hint) {
        for (String table : List.of("empty", "mor")) {
            assertThatThrownBy(() -> set(table, "lakehouse.upkeep" + suffix, value))
                    .hasMessageContaining(hint);
        }
        assertThat(Library.table(sql, "empty").properties()).doesNotContainEntry("lakehouse.upkeep" + suffix, value);
    }

    @Test
    void optingInWarnsWhileTheServiceIsOff() {
        assertThat(set("empty", "lakehouse.upkeep", "clean").warnings().toString())
                .contains("lakehouse.upkeep.enabled");
    }

    private static @Nullable Object needs(String table) {
        return listed("array_join(needs, ',')", "table_name = '%s'".formatted(table))
                .value();
    }

    private static Result listed(String columns, String filter) {
        return sql.withSession("lakehouse.expire_snapshots_min_age", "0s")
                .query("SELECT %s FROM lakehouse.system.tables WHERE schema_name = '%s' AND %s"
                        .formatted(columns, sql.schema(), filter));
    }

    @CanIgnoreReturnValue
    private static Result set(String table, String key, String value) {
        return sql.query(
                "CALL system.set_table_property('%s', '%s', '%s', '%s')".formatted(sql.schema(), table, key, value));
    }
}
