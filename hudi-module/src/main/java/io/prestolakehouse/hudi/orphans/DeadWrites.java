package io.prestolakehouse.hudi.orphans;

import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.commit.Cleaners;
import io.prestolakehouse.hudi.commit.FileIdWriters;
import io.prestolakehouse.hudi.compat.CleanedTable;
import io.prestolakehouse.hudi.context.Heartbeat;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.Instants;
import io.prestolakehouse.hudi.io.Directories;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.lock.HeldLock;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.hudi.timeline.TimelineVersions;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieInstantInfo;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.table.action.rollback.CopyOnWriteRollbackActionExecutor;
import org.apache.hudi.table.action.rollback.MergeOnReadRollbackActionExecutor;

/**
 * The unfinished commits whose writers show no sign of life since a cutoff. Plans to compact or cluster are none: they wait
 * for whoever comes to run them.
 */
record DeadWrites(HudiWriteContext writeContext, Instant cutoff) {
    private static final Set<String> WRITES = Set.of(
            HoodieTimeline.COMMIT_ACTION, HoodieTimeline.DELTA_COMMIT_ACTION, HoodieTimeline.REPLACE_COMMIT_ACTION);

    /** Their instants. */
    Set<String> find(Timeline timeline) {
        HoodieTableMetaClient table = timeline.metaClient();
        HoodieActiveTimeline active = table.getActiveTimeline();
        List<HoodieInstant> old = active.filterInflightsAndRequested()
                .filter(write -> WRITES.contains(write.getAction()) && isOld(timeline, write.requestedTime()))
                .filter(write -> !ClusteringUtils.isClusteringInstant(active, write, table.getInstantGenerator()))
                .getInstants();
        // Flink completes an unfinished commit when it resumes from a checkpoint, however late.
        if (old.isEmpty() || FileIdWriters.find(writeContext, table).isPresent()) {
            return Set.of();
        }
        List<String> alive = Heartbeat.live(writeContext.tableStorage(), true);
        return old.stream()
                .map(HoodieInstant::requestedTime)
                .filter(instant -> !alive.contains(instant)
                        && markers(instant).stream()
                                .allMatch(marker -> marker.modified().isBefore(cutoff)))
                .collect(Collectors.toSet());
    }

    /** Rolls back those of the instants that are still dead, and finishes old rollbacks. The caller holds the lock. */
    void rollBack(Set<String> instants, HeldLock lock) throws Exception {
        Timeline timeline = new Timeline(writeContext.tableStorage(), writeContext.metaClient());
        HoodieActiveTimeline active = timeline.metaClient().getActiveTimeline();
        Set<String> dead = new TreeSet<>(Sets.intersection(instants, find(timeline)));
        for (HoodieInstant rollback : active.filterPendingRollbackTimeline().getInstants()) {
            Optional<HoodieInstantInfo> undone = subjectOf(timeline.metaClient(), rollback);
            if (undone.isEmpty()) {
                // It has done nothing, and nobody can run it.
                if (rollback.isRequested() && isOld(timeline, rollback.requestedTime())) {
                    writeContext.requireHeld(lock);
                    active.deleteInstantFileIfExists(rollback);
                }
                continue;
            }
            String instant = undone.get().getCommitTime();
            if (dead.remove(instant)
                    || (!active.containsInstant(instant) && isOld(timeline, rollback.requestedTime()))) {
                writeContext.requireHeld(lock);
                execute(rollback.requestedTime(), undone.get());
            }
        }
        for (String instant : dead) {
            writeContext.requireHeld(lock);
            CleanedTable table = Cleaners.open(writeContext);
            HoodieInstant write = pending(table.getMetaClient(), instant).orElseThrow();
            String rollback = Instants.next(writeContext, table.getMetaClient());
            table.scheduleRollback(
                    table.getContext(),
                    rollback,
                    write,
                    false,
                    !markers(instant).isEmpty(),
                    false);
            execute(rollback, new HoodieInstantInfo(instant, write.getAction()));
        }
    }

    /** Hudi's own rollback, since a log that is older than table version 8 needs a block that says so. */
    private void execute(String rollback, HoodieInstantInfo undone) {
        CleanedTable table = Cleaners.open(writeContext);
        HoodieTableMetaClient client = table.getMetaClient();
        Optional<HoodieInstant> pending = pending(client, undone.getCommitTime());
        HoodieInstant write = pending.orElseGet(() ->
                client.createNewInstant(HoodieInstant.State.INFLIGHT, undone.getAction(), undone.getCommitTime()));
        if (client.getTableType() == HoodieTableType.MERGE_ON_READ) {
            new MergeOnReadRollbackActionExecutor<>(
                            table.getContext(), table.getConfig(), table, rollback, write, pending.isPresent(), true)
                    .execute();
        } else {
            new CopyOnWriteRollbackActionExecutor<>(
                            table.getContext(), table.getConfig(), table, rollback, write, pending.isPresent(), true)
                    .execute();
        }
        Heartbeat.delete(writeContext.tableStorage(), undone.getCommitTime());
    }

    private boolean isOld(Timeline timeline, String instant) {
        return new TimelineVersions(timeline, ZoneId.systemDefault())
                .millisOf(instant).stream()
                        .anyMatch(millis -> Instant.ofEpochMilli(millis).isBefore(cutoff));
    }

    private List<StorageEntry> markers(String instant) {
        List<StorageEntry> markers = new ArrayList<>();
        Directories.forEachFile(
                writeContext.storage(),
                writeContext
                        .tableStorage()
                        .location(HudiTableStorage.child(HoodieTableMetaClient.TEMPFOLDER_NAME, instant)),
                markers::add);
        return markers;
    }

    private static Optional<HoodieInstant> pending(HoodieTableMetaClient table, String instant) {
        return table.getActiveTimeline()
                .filterInflightsAndRequested()
                .filter(write -> write.requestedTime().equals(instant))
                .firstInstant()
                .toJavaOptional();
    }

    /** Empty if its plan was never written. */
    private static Optional<HoodieInstantInfo> subjectOf(HoodieTableMetaClient table, HoodieInstant rollback)
            throws IOException {
        HoodieInstant requested =
                table.createNewInstant(HoodieInstant.State.REQUESTED, rollback.getAction(), rollback.requestedTime());
        return table.getActiveTimeline().isEmpty(requested)
                ? Optional.empty()
                : Optional.of(
                        table.getActiveTimeline().readRollbackPlan(requested).getInstantToRollback());
    }
}
