package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.hudi.io.Directories;
import io.prestolakehouse.hudi.io.Mount;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.versioning.v2.InstantComparatorV2;

/** Takes back our own unfinished commits. No trace of them stays, so the timeline gets no rollback of its own. */
public final class Rollbacks {
    private Rollbacks() {}

    /** Clears away what killed coordinators left. The caller holds the lock. */
    public static void undoAbandoned(Target target) throws Exception {
        Mount mount = target.mount();
        for (Map.Entry<String, String> write : Heartbeat.expired(mount).entrySet()) {
            String instant = write.getKey();
            HoodieActiveTimeline timeline = target.metaClient().getActiveTimeline();
            if (isBeingRolledBack(timeline, instant)) {
                continue;
            }
            // An instant that is not pending may have completed and been archived, so its files stay.
            if (timeline.filterInflightsAndRequested().containsInstant(instant)) {
                undoInMetadataTable(target, instant);
                undoInTable(target, instant);
            }
            Directories.delete(mount.storage(), mount.location(Mount.child(Origin.DIRECTORY, write.getValue())));
            forget(mount, instant);
        }
    }

    /** The caller holds the lock. This comes first: the metadata table believes all commits that are not pending. */
    static void undoInMetadataTable(Target target, String instant) throws Exception {
        HoodieTableMetaClient table = target.metaClient();
        if (table.getTableConfig().isMetadataTableAvailable()) {
            try (MetadataWriter writer = MetadataWriter.open(target, table)) {
                writer.undo(instant);
            }
        }
    }

    /** The instant goes last, since files of an instant that the timeline lacks can pass for archived ones. */
    static void undoInTable(Target target, String instant) {
        new Markers(target.mount(), instant).deleteFilesExcept(Set.of());
        HoodieTableMetaClient table = target.metaClient();
        HoodieActiveTimeline timeline = table.getActiveTimeline();
        for (HoodieInstant pending : timeline.filterInflightsAndRequested()
                .filter(other -> other.requestedTime().equals(instant))
                .getInstants()) {
            for (HoodieInstant.State state : List.of(HoodieInstant.State.INFLIGHT, HoodieInstant.State.REQUESTED)) {
                timeline.deleteInstantFileIfExists(table.createNewInstant(state, pending.getAction(), instant));
            }
        }
    }

    /** For a commit that has completed or been undone. */
    static void forget(Mount mount, String instant) {
        new Markers(mount, instant).delete();
        Heartbeat.delete(mount, instant);
    }

    static boolean isBeingRolledBack(HoodieActiveTimeline timeline, String instant) throws IOException {
        for (HoodieInstant rollback : timeline.filterPendingRollbackTimeline().getInstants()) {
            HoodieInstant requested = new HoodieInstant(
                    HoodieInstant.State.REQUESTED,
                    rollback.getAction(),
                    rollback.requestedTime(),
                    InstantComparatorV2.REQUESTED_TIME_BASED_COMPARATOR);
            if (!timeline.isEmpty(requested)
                    && timeline.readRollbackPlan(requested)
                            .getInstantToRollback()
                            .getCommitTime()
                            .equals(instant)) {
                return true;
            }
        }
        return false;
    }
}
