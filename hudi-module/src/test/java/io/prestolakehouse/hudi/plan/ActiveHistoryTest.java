package io.prestolakehouse.hudi.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.hudi.OtherEngine;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.hudi.context.SliceReader;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hudi.common.util.Option;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables without an archive. All rows lie in the directory for {@code n = 1}. */
class ActiveHistoryTest extends SteppedTable {
    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void aStrayRowIsFoundAfterTheArchiveIsDeleted(int version) throws IOException {
        try (OtherEngine other = new OtherEngine(writeContext, version, false, "1")) {
            other.log(other.insert(Map.of(7L, 1L)), 7, 2);
            LongStream.range(0, 3).forEach(id -> other.insert(Map.of(id, 1L)));
            other.client.archive();
        }
        assertThat(timeline().activeCommits()).hasSize(2);
        for (StorageEntry file : timeline().listArchive()) {
            Files.delete(Path.of(file.location().toString()));
        }

        assertThat(idsWhereNIsTwo()).containsExactly(7L);
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void aStrayRowIsFoundWhereOnlyACompactionTellsOfOlderCommits(int version) throws IOException {
        List<Commit> older;
        try (OtherEngine other = new OtherEngine(writeContext, version, false, "1")) {
            other.log(other.insert(Map.of(7L, 1L)), 7, 2);
            older = timeline().activeCommits();
            other.compact(other.client.scheduleCompaction(Option.empty()).get());
        }
        try (Stream<Path> files = Files.walk(warehouse.resolve("t"))) {
            for (Path file : files.toList()) {
                if (older.stream()
                        .anyMatch(commit -> file.getFileName().toString().contains(commit.instant()))) {
                    Files.delete(file);
                }
            }
        }

        assertThat(idsWhereNIsTwo()).containsExactly(7L);
    }

    @ParameterizedTest
    @CsvSource({"6, false", "9, false", "9, true"})
    void noFileOfANewTableIsOpened(int version, boolean metadataTable) throws IOException {
        try (OtherEngine other = new OtherEngine(writeContext, version, metadataTable, "1")) {
            LongStream.range(0, 2).forEach(id -> other.insert(Map.of(id, 1L)));
        }

        assertThat(idsWhereNIsTwo()).isEmpty();
        assertThat(context.total(Counter.of("hudiFilesCheckedForStrayRows"))).isZero();
    }

    private Timeline timeline() {
        return new Timeline(writeContext.tableStorage(), writeContext.metaClient());
    }

    /** Of all rows in the files that are planned for that filter. */
    private List<Long> idsWhereNIsTwo() {
        HudiSnapshot snapshot = writeContext.snapshot();
        SliceReader reader = writeContext.reader(snapshot.details());
        List<Field> columns = reader.columns(List.of("id", "n"));
        TableFilter filter = new TableFilter(List.of(new TableFilter.Condition(
                columns.get(1), new ColumnFilter(List.of(ValueRange.closed(Value.of(2L), Value.of(2L))), false))));
        List<Long> ids = new ArrayList<>();
        try (Stream<ScanTask> tasks = snapshot.plan(filter, context)) {
            tasks.forEach(task -> reader.read(
                    task,
                    columns,
                    page -> IntStream.range(0, page.getPositionCount())
                            .forEach(row -> ids.add(page.getBlock(0).getLong(row)))));
        }
        return ids;
    }
}
