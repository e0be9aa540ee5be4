package io.prestolakehouse.hudi.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.hudi.OtherEngine;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.hudi.context.SliceReader;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.runtime.commit.PendingWrite;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.rewrite.JobRun;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.runtime.rewrite.RewriteRun;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.testing.context.TestInjector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.Option;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A compaction, step by step, beside Hudi's own writer, compactor and reader. */
class CompactionRacesTest extends SteppedTable {
    private static final RewriteRequest CLUSTERING = new RewriteRequest(
            RewriteKind.CLUSTER, Optional.empty(), OptionalLong.empty(), RewriteRequest.Choice.DEFAULT);

    private OtherEngine hudi;
    private String group;

    @AfterEach
    void closeOtherEngine() {
        hudi.close();
    }

    @ParameterizedTest
    @CsvSource({"6, appends, true", "9, appends, true", "6, logs, false", "9, logs, false", "9, flink, false"})
    void smallGroupsAreMergedUnlessAnotherEngineWritesToThem(int version, String writer, boolean merged)
            throws Exception {
        createSmallGroups(version);
        if (writer.equals("logs")) {
            hudi.log(group, 1, 0);
        } else if (writer.equals("flink")) {
            Files.createDirectories(warehouse.resolve("t/.hoodie/.aux/ckp_meta"));
        }

        try (RewriteRun run = written(RewriteRequest.MERGING_COMPACTION)) {
            if (!merged) {
                hudi.log(group, 2, 0);
            }
            assertThat(run.commit().rewritten().files()).isEqualTo(merged ? 2 : writer.equals("logs") ? 1 : 0);
        }

        assertThat(slices()).hasSize(merged ? 1 : 2);
        assertThat(slices().stream().map(SliceFiles::fileId).noneMatch(group::equals))
                .isEqualTo(merged);
        assertRows(Map.of(1L, 0L, 2L, 0L, 3L, 0L));
        assertThat(unfinished()).isEmpty();
    }

    @Test
    void backgroundUpkeepFoldsTheLogsIfItsMergingLoses() throws Exception {
        createSmallGroups(9);
        Upkeep beforeTheLog = open().upkeep(NAME);
        hudi.log(group, 1, 1);
        Iterator<Upkeep> opened = List.of(beforeTheLog, open().upkeep(NAME)).iterator();

        try (UpkeepTurns.Task task = new UpkeepTurns().begin(NAME)) {
            runner().completeInTurns(task, opened::next, columns -> RewriteRequest.MERGING_COMPACTION, context);
        }

        assertThat(slices())
                .hasSize(2)
                .allMatch(slice -> SliceDetails.of(slice).logs().isEmpty());
        assertRows(Map.of(1L, 1L, 2L, 0L, 3L, 0L));
        assertThat(unfinished()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 8, 9})
    void logsToRememberedFileIdsAreSeenDuringAndAfterIt(int version) throws Exception {
        create(version, true);
        String emptied = hudi.insert(Map.of(3L, 0L));
        hudi.delete(3);
        String logOnly = UUID.randomUUID().toString();
        hudi.log(logOnly, 4, 1);

        try (RewriteRun run = written(RewriteRequest.COMPACTION)) {
            hudi.log(group, 2, 2);
            assertRows(Map.of(1L, 1L, 2L, 2L, 4L, 1L));
            assertThat(run.commit())
                    .extracting(result -> result.rewritten().files(), UpkeepResult::rows)
                    .containsExactly(3L, 3L);
        }
        assertRows(Map.of(1L, 1L, 2L, 2L, 4L, 1L));
        hudi.log(emptied, 3, 3);
        hudi.log(logOnly, 4, 4);

        assertRows(Map.of(1L, 1L, 2L, 2L, 3L, 3L, 4L, 4L));
        HoodieTimeline compactions =
                writeContext.metaClient().getActiveTimeline().getCommitTimeline();
        HoodieInstant compaction = compactions.lastInstant().get();
        HoodieCommitMetadata commit = compactions.readCommitMetadata(compaction);
        assertThat(commit.getCompacted()).isTrue();
        assertThat(commit.getOperationType()).isEqualTo(WriteOperationType.COMPACT);
        assertThat(commit.getWriteStats())
                .allMatch(stat -> stat.getPath().endsWith(compaction.requestedTime() + ".parquet"))
                .extracting(
                        HoodieWriteStat::getFileId,
                        HoodieWriteStat::getNumWrites,
                        HoodieWriteStat::getNumInserts,
                        HoodieWriteStat::getNumUpdateWrites,
                        HoodieWriteStat::getNumDeletes,
                        HoodieWriteStat::getTotalLogFilesCompacted)
                .containsExactlyInAnyOrder(
                        Tuple.tuple(group, 2L, 0L, 1L, 0L, 1L),
                        Tuple.tuple(emptied, 0L, 0L, 0L, 1L, 1L),
                        Tuple.tuple(logOnly, 1L, 1L, 0L, 0L, 1L));
        assertThat(unfinished()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void aFailureLeavesNothingBehind(int version) throws Exception {
        create(version, false);
        List<Path> before = allFiles();

        written(RewriteRequest.COMPACTION).close();

        assertThat(allFiles()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void logsThatFollowedAFailedPlanStay(int version) throws Exception {
        create(version, false);
        try (RewriteRun unused = written(RewriteRequest.COMPACTION)) {
            hudi.log(group, 2, 2);
        }

        assertThat(unfinished()).hasSize(version == 6 ? 1 : 0).allMatch(HoodieInstant::isRequested);
        write(insert(), 1, 3);
        assertRows(Map.of(1L, 3L, 2L, 2L));
        rewrite(RewriteRequest.COMPACTION);

        assertThat(unfinished()).isEmpty();
        assertThat(slices())
                .singleElement()
                .satisfies(slice -> assertThat(SliceFiles.logs(slice)).isEmpty());
        assertRows(Map.of(1L, 3L, 2L, 2L));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void theNextRewriteClearsAwayAKilledOne(int version) throws Exception {
        create(version, false);
        try (RewriteRun killed = written(RewriteRequest.COMPACTION)) {
            hudi.log(group, 2, 2);
            assertThatThrownBy(() -> rewrite(RewriteRequest.COMPACTION)).hasMessageContaining("in a plan");
            String plan = unfinished().get(0).requestedTime();
            storage.whenListingHeartbeats = () -> expireHeartbeat(plan);

            rewrite(CLUSTERING);

            assertThatThrownBy(() -> killed.commit()).hasMessageContaining("nothing was committed");
        }
        assertThat(unfinished()).isEmpty();
        assertRows(Map.of(1L, 1L, 2L, 2L));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void hudiCanTakeOverThePlan(int version) throws Exception {
        create(version, false);
        try (RewriteRun run = written(RewriteRequest.COMPACTION)) {
            String plan = unfinished().get(0).requestedTime();
            var theirs = hudi.client.compact(plan, false);

            assertThatThrownBy(() -> run.commit()).hasMessageContaining("rolled back its compaction");
            run.close();
            hudi.client.commitCompaction(plan, theirs, Option.empty());
        }

        assertThat(unfinished()).isEmpty();
        assertThat(slices())
                .singleElement()
                .satisfies(slice -> assertThat(SliceFiles.logs(slice)).isEmpty());
        assertRows(Map.of(1L, 1L, 2L, 0L));
    }

    @Test
    void theGroupsOfAnotherEnginesPlanAreLeftToIt() throws Exception {
        create(9, false);
        String plan = hudi.client.scheduleCompaction(Option.empty()).get();
        hudi.log(hudi.insert(Map.of(3L, 0L)), 3, 3);

        assertThat(rewrite(RewriteRequest.COMPACTION))
                .extracting(result -> result.rewritten().files(), UpkeepResult::rows)
                .containsExactly(1L, 1L);

        assertThat(unfinished()).extracting(HoodieInstant::requestedTime).containsExactly(plan);
        hudi.compact(plan);
        assertRows(Map.of(1L, 1L, 2L, 0L, 3L, 3L));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void aWriteThatBeganEarlierIsNotLost(int version) throws Exception {
        create(version, false);
        Runnable commit = hudi.beginLog(group, 2, 2);

        if (version == 6) {
            assertThatThrownBy(() -> rewrite(RewriteRequest.COMPACTION)).hasMessageContaining("is unfinished");
        } else {
            assertThat(rewrite(RewriteRequest.COMPACTION).rewritten().files()).isEqualTo(1);
        }
        commit.run();

        assertRows(Map.of(1L, 1L, 2L, 2L));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void ourOwnLogFollowsItWhicheverCommitsFirst(int version) throws Exception {
        create(version, false);
        try (RewriteRun run = written(RewriteRequest.COMPACTION)) {
            write(insert(), 1, 2);
            PendingWrite slow = insert();
            List<String> fragments = writer(slow, 2, 2).finish().fragments();

            run.commit();
            slow.commit(fragments, List.of());
            slow.end();
        }

        assertRows(Map.of(1L, 2L, 2L, 2L));
    }

    @Test
    void underASharedLockAFailedPlanOfVersion6StaysForHudiToRun() throws Exception {
        create(6, false);
        locks.setProvider("storage");

        written(RewriteRequest.COMPACTION).close();

        assertThat(unfinished()).singleElement().matches(HoodieInstant::isRequested);
        hudi.log(group, 2, 2);
        hudi.compact(unfinished().get(0).requestedTime());
        assertRows(Map.of(1L, 1L, 2L, 2L));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void hudiCleansAndArchivesIt(int version) throws Exception {
        create(version, false);
        rewrite(RewriteRequest.COMPACTION);
        String base = SliceFiles.location(slices().get(0)).toString();
        for (long n = 1; n <= 4; n++) {
            hudi.log(group, 2, n);
        }

        hudi.client.clean();
        hudi.client.archive();

        assertThat(allFiles())
                .filteredOn(file ->
                        file.toString().endsWith(".parquet") && file.toString().contains(group))
                .containsExactly(Path.of(base));
        assertThat(writeContext
                        .metaClient()
                        .getActiveTimeline()
                        .getCommitTimeline()
                        .getInstants())
                .isEmpty();
        assertRows(Map.of(1L, 1L, 2L, 4L));
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 9})
    void aQueryPlansNoLogOfAStatementThatThenFails(int version) throws Exception {
        create(version, false);
        write(insert(), 1, 3);
        PendingWrite failing = insert();
        writer(failing, 2, 2).finish();
        List<ScanTask> planned = slices();

        failing.end();

        assertThat(planned).isEqualTo(slices());
        assertRows(Map.of(1L, 3L, 2L, 0L));
    }

    @Test
    void aBackgroundCompactionMakesWayForAStatementThatItsPlanWouldFail() throws Exception {
        create(9, true);
        CountDownLatch planned = new CountDownLatch(1);
        CompletableFuture<Void> background = CompletableFuture.runAsync(() -> {
            try (UpkeepTurns.Task unused = writeContext.services().turns().begin(NAME);
                    RewriteRun unusedRun = written(RewriteRequest.COMPACTION)) {
                planned.countDown();
                assertThatThrownBy(() -> new CountDownLatch(1).await(1, TimeUnit.MINUTES))
                        .isInstanceOf(InterruptedException.class);
                Thread.currentThread().interrupt();
            }
        });
        assertThat(planned.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(unfinished()).hasSize(1);

        open().writable(NAME, TableSelection.CURRENT).truncate();

        background.get();
        assertRows(Map.of());
        assertThat(unfinished()).isEmpty();
    }

    @Test
    void flinkWritesOnAfterATruncate() throws Exception {
        create(9, false);
        String flinks = UUID.randomUUID().toString();
        hudi.log(flinks, 3, 3);

        open().writable(NAME, TableSelection.CURRENT).truncate();
        hudi.log(flinks, 3, 4);

        assertRows(Map.of(3L, 4L));
    }

    @Test
    void aLogThatCameBeforeThePlanIsNotLost() throws Exception {
        create(9, false);
        try (RewriteRun run = runner().start(open().upkeep(NAME), RewriteRequest.COMPACTION, context)) {
            hudi.log(group, 2, 2);

            assertThatThrownBy(() -> run.jobs(TableFilter.ALL_ROWS, Long.MAX_VALUE, context))
                    .hasMessageContaining("changed file group " + group);
        }

        assertThat(unfinished()).isEmpty();
        assertRows(Map.of(1L, 1L, 2L, 2L));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void aColumnThatWasAddedMeanwhileStays(int version) throws Exception {
        create(version, false);
        try (RewriteRun run = written(RewriteRequest.COMPACTION)) {
            open().writable(NAME, TableSelection.CURRENT)
                    .addColumn(Field.optional(3, "extra", DataType.LONG), List.of());

            assertThatThrownBy(() -> run.commit()).hasMessageContaining("columns were changed");
        }
        rewrite(RewriteRequest.COMPACTION);

        assertThat(new TableSchemaResolver(writeContext.metaClient())
                        .getTableSchema(false)
                        .toAvroSchema()
                        .getField("extra"))
                .isNotNull();
        assertThat(writeContext.snapshot().schema().fields())
                .extracting(Field::name)
                .contains("extra");
        assertRows(Map.of(1L, 1L, 2L, 0L));
    }

    @Test
    void aClusteringFailsIfFlinkCommitsMeanwhile() throws Exception {
        create(9, false);
        try (RewriteRun run = written(CLUSTERING)) {
            hudi.log(UUID.randomUUID().toString(), 3, 3);

            assertThatThrownBy(() -> run.commit()).hasMessageContaining("shows Flink");
        }
        hudi.log(group, 2, 2);

        assertRows(Map.of(1L, 1L, 2L, 2L, 3L, 3L));
    }

    /** One file group with the rows (1, 1) and (2, 0), the first of them in a log. */
    private void create(int version, boolean metadataTable) throws IOException {
        hudi = new OtherEngine(writeContext, version, metadataTable);
        group = hudi.insert(Map.of(1L, 0L, 2L, 0L));
        hudi.log(group, 1, 1);
    }

    private void createSmallGroups(int version) throws IOException {
        hudi = new OtherEngine(writeContext, version, true);
        group = hudi.insert(Map.of(1L, 0L, 2L, 0L));
        hudi.insert(Map.of(3L, 0L));
    }

    /** A rewrite that has only to commit. */
    private RewriteRun written(RewriteRequest request) {
        RewriteRunner runner = runner();
        RewriteRun run = runner.start(open().upkeep(NAME), request, context);
        run.jobs(TableFilter.ALL_ROWS, Long.MAX_VALUE, context).forEach(job -> {
            try (JobRun steps = runner.startJob(job, context)) {
                while (steps.next().isPresent()) {}
            }
        });
        return run;
    }

    private UpkeepResult rewrite(RewriteRequest request) {
        return runner().complete(open().upkeep(NAME), request, context);
    }

    private RewriteRunner runner() {
        return TestInjector.create(RewriteRunner.class, new TableFormats(Set.of(format)));
    }

    private void assertRows(Map<Long, Long> expected) throws Exception {
        assertThat(hudi.rows()).as("Hudi's rows").isEqualTo(expected);
        SliceReader reader = writeContext.latestReader();
        Map<Long, Long> rows = new HashMap<>();
        for (ScanTask slice : slices()) {
            reader.read(slice, reader.columns(List.of("id", "n")), page -> {
                for (int row = 0; row < page.getPositionCount(); row++) {
                    assertThat(rows.put(
                                    page.getBlock(0).getLong(row),
                                    page.getBlock(1).getLong(row)))
                            .isNull();
                }
            });
        }
        assertThat(rows).as("our rows").isEqualTo(expected);
    }

    private List<ScanTask> slices() {
        HudiSnapshot snapshot = writeContext.snapshot();
        try (Stream<ScanTask> tasks = snapshot.plan(TableFilter.ALL_ROWS, context)) {
            return tasks.toList();
        }
    }

    private List<HoodieInstant> unfinished() {
        return writeContext
                .metaClient()
                .getActiveTimeline()
                .filterInflightsAndRequested()
                .getInstants();
    }

    private List<Path> allFiles() throws IOException {
        try (Stream<Path> files = Files.walk(warehouse.resolve("t"))) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
