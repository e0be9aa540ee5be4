package io.prestolakehouse.hudi.commit;

import com.google.common.base.Strings;
import io.prestolakehouse.hudi.compat.CleanedTable;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.Instants;
import io.prestolakehouse.hudi.context.WriteConfigs;
import io.prestolakehouse.hudi.index.update.MetadataWriter;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.lock.HeldLock;
import io.prestolakehouse.hudi.schema.SchemaHistory;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.avro.model.HoodieCleanFileInfo;
import org.apache.hudi.avro.model.HoodieCleanerPlan;
import org.apache.hudi.client.timeline.TimelineArchivers;
import org.apache.hudi.common.model.CleanFileInfo;
import org.apache.hudi.common.model.HoodieCleaningPolicy;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.hudi.common.util.CleanerUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.clean.CleanPlanner;

/** Cleans and archives a table with Hudi's own planner, cleaner and archiver, which keep what savepoints and unfinished work need. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures
public final class HudiExpiry implements Expiry {
    private final HudiWriteContext writeContext;
    private final Instant cutoff;
    private final int retainLast;
    private final AdoptedFiles adopted;

    /** Keeps readable the commits that completed after the cutoff, and the last {@code retainLast}. */
    public HudiExpiry(HudiWriteContext writeContext, Instant cutoff, int retainLast) {
        writeContext.catalog().checkMayDeleteFiles(writeContext.name());
        this.writeContext = writeContext;
        this.cutoff = cutoff;
        this.retainLast = retainLast;
        this.adopted = new AdoptedFiles(writeContext);
    }

    @Override
    public Collection<StorageEntry> files() {
        HudiTableStorage tableStorage = writeContext.tableStorage();
        return tableStorage.call(() -> planSparingAdopted(open()).stream()
                .flatMap(plan -> plan.getFilePathsToBeDeletedPerPartition().values().stream())
                .flatMap(List::stream)
                .flatMap(file ->
                        tableStorage
                                .storage()
                                .stat(tableStorage.location(new StoragePath(file.getFilePath())))
                                .stream())
                .toList());
    }

    /** Without a look at other tables, which may still use them. */
    public boolean hasFilesToClean() {
        return writeContext
                .tableStorage()
                .call(() -> plan(open(), UnaryOperator.identity())
                        .filter(plan ->
                                !plan.getFilePathsToBeDeletedPerPartition().isEmpty())
                        .isPresent());
    }

    /** Writers are not kept waiting while the catalog is searched, except for files that grow old meanwhile. */
    @Override
    public void run() {
        Map<String, List<HoodieCleanFileInfo>> old = writeContext.locked(lock -> {
            CleanedTable table = prepare();
            Optional<HoodieCleanerPlan> plan = plan(table, UnaryOperator.identity());
            Map<String, List<HoodieCleanFileInfo>> files = plan.map(
                            HoodieCleanerPlan::getFilePathsToBeDeletedPerPartition)
                    .orElse(Map.of());
            if (files.isEmpty()) {
                cleanAndArchive(lock, table, plan);
            }
            return files;
        });
        if (!old.isEmpty()) {
            adopted.search(old.values());
            writeContext.locked(lock -> {
                CleanedTable table = prepare();
                cleanAndArchive(lock, table, planSparingAdopted(table));
                return true;
            });
        }
    }

    private CleanedTable prepare() throws Exception {
        Cancellation.check();
        Rollbacks.undoAbandoned(writeContext);
        HoodieTableMetaClient table = writeContext.metaClient();
        Maintainability.require(writeContext, table);
        Maintainability.requireCurrentMetadataTable(writeContext, table);
        open().finishPendingCleans();
        return open();
    }

    private void cleanAndArchive(HeldLock lock, CleanedTable planned, Optional<HoodieCleanerPlan> plan)
            throws Exception {
        HoodieTableMetaClient current = planned.getMetaClient();
        if (plan.isPresent()) {
            HoodieInstant requested = current.createNewInstant(
                    HoodieInstant.State.REQUESTED, HoodieTimeline.CLEAN_ACTION, Instants.next(writeContext, current));
            // From here on the clean counts as done, and the next one finishes it if need be.
            writeContext.requireHeld(lock);
            current.getActiveTimeline().saveToCleanRequested(requested, Option.of(plan.get()));
            open().finishPendingCleans();
        }
        Cancellation.check();
        // The table's timeline is archived only as far as its metadata table is compacted.
        MetadataWriter.maintain(writeContext);
        writeContext.requireHeld(lock);
        CleanedTable cleaned = open();
        if (wouldArchiveFieldIds(cleaned)) {
            return;
        }
        TimelineArchivers.getInstance(current.getTimelineLayoutVersion(), cleaned.getConfig(), (HoodieTable) cleaned)
                .archiveIfRequired(cleaned.getContext(), false);
    }

    /** Under schema-on-read, Hudi takes the ids from the last commit in the active timeline that is no rewrite. */
    private static boolean wouldArchiveFieldIds(CleanedTable table) throws IOException {
        if (SchemaHistory.read(table.getMetaClient()).isEmpty()) {
            return false;
        }
        HoodieTimeline commits = table.getMetaClient().getCommitsTimeline().filterCompletedInstants();
        for (HoodieInstant commit : commits.getReverseOrderedInstants()
                .limit(table.getConfig().getMinCommitsToKeep())
                .toList()) {
            if (WriteOperationType.canUpdateSchema(
                    TimelineUtils.getCommitMetadata(commit, commits).getOperationType())) {
                return false;
            }
        }
        return true;
    }

    private Optional<HoodieCleanerPlan> planSparingAdopted(CleanedTable table) throws IOException {
        return plan(table, files -> adopted.leaveOut(table, files));
    }

    private Optional<HoodieCleanerPlan> plan(
            CleanedTable table, UnaryOperator<Map<String, List<HoodieCleanFileInfo>>> narrowing) throws IOException {
        CleanPlanner<?, ?, ?, ?> planner = new CleanPlanner<>(table.getContext(), table, table.getConfig());
        Option<HoodieInstant> earliest = planner.getEarliestCommitToRetain();
        if (earliest.isEmpty()) {
            return Optional.empty();
        }
        HoodieInstant first = earliest.get();
        // Hudi also keeps the table as it was before the first retained commit. Only a commit that overtook that one
        // needs it.
        boolean overtaken = !inOrderOfCompletion(table.getMetaClient()).stream()
                .takeWhile(commit -> !commit.equals(first))
                .allMatch(commit -> commit.requestedTime().compareTo(first.requestedTime()) < 0);
        HoodieInstant limit = overtaken
                ? first
                : table.getMetaClient()
                        .createNewInstant(first.getState(), first.getAction(), first.requestedTime() + "0");
        Map<String, List<HoodieCleanFileInfo>> unneeded = new HashMap<>();
        for (String partition : planner.getPartitionPathsToClean(earliest)) {
            List<CleanFileInfo> old =
                    planner.getDeletePaths(partition, Option.of(limit)).getValue();
            if (!old.isEmpty()) {
                unneeded.put(partition, CleanerUtils.convertToHoodieCleanFileInfoList(old));
            }
        }
        Map<String, List<HoodieCleanFileInfo>> files = narrowing.apply(unneeded);
        Set<String> savepoints = table.getSavepointTimestamps();
        return files.isEmpty() && isUpToDate(table, first)
                ? Optional.empty()
                : Optional.of(new HoodieCleanerPlan(
                        new HoodieActionInstant(
                                first.requestedTime(),
                                first.getAction(),
                                first.getState().name()),
                        planner.getLastCompletedCommitTimestamp(),
                        HoodieCleaningPolicy.KEEP_LATEST_COMMITS.name(),
                        Map.of(),
                        CleanPlanner.LATEST_CLEAN_PLAN_VERSION,
                        files,
                        List.of(),
                        savepoints.isEmpty()
                                ? Map.of()
                                : Map.of(CleanerUtils.SAVEPOINTED_TIMESTAMPS, String.join(",", savepoints))));
    }

    /** A replace commit is archived only once a clean has passed it, even one that finds nothing left to delete. */
    private static boolean isUpToDate(CleanedTable table, HoodieInstant firstRetained) throws IOException {
        Option<HoodieInstant> clean =
                table.getCleanTimeline().filterCompletedInstants().lastInstant();
        String passed = clean.isEmpty()
                ? ""
                : Strings.nullToEmpty(
                        table.getActiveTimeline().readCleanMetadata(clean.get()).getEarliestCommitToRetain());
        return table.getActiveTimeline()
                .getCompletedReplaceTimeline()
                .getInstantsAsStream()
                .map(HoodieInstant::requestedTime)
                .noneMatch(replace ->
                        replace.compareTo(passed) >= 0 && replace.compareTo(firstRetained.requestedTime()) < 0);
    }

    private CleanedTable open() {
        HoodieTableMetaClient table = writeContext.metaClient();
        HoodieCleanConfig cleaning = WriteConfigs.cleaning()
                .withCleanerPolicy(HoodieCleaningPolicy.KEEP_LATEST_COMMITS)
                .retainCommits(commitsToRetain(table))
                .withIncrementalCleaningMode(false)
                .build();
        return Cleaners.open(writeContext, table, cleaning);
    }

    /** Hudi counts them in the order in which they began. */
    private int commitsToRetain(HoodieTableMetaClient table) {
        List<HoodieInstant> commits = inOrderOfCompletion(table);
        String time = HoodieInstantTimeGenerator.MILLIS_INSTANT_TIME_FORMATTER.format(
                cutoff.atZone(java.time.ZoneId.systemDefault()));
        String first = IntStream.range(0, commits.size())
                .filter(index -> index >= commits.size() - retainLast
                        || Timeline.completionOf(table, commits.get(index)).compareTo(time) >= 0)
                .mapToObj(index -> commits.get(index).requestedTime())
                .min(Comparator.naturalOrder())
                .orElse("");
        return Math.max(1, (int) commits.stream()
                .filter(commit -> commit.requestedTime().compareTo(first) >= 0)
                .count());
    }

    private static List<HoodieInstant> inOrderOfCompletion(HoodieTableMetaClient table) {
        return table.getCommitsTimeline()
                .filterCompletedInstants()
                .getInstantsAsStream()
                .sorted(Comparator.comparing(commit -> Timeline.completionOf(table, commit)))
                .toList();
    }
}
