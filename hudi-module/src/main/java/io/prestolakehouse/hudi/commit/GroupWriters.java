package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.TimelineUtils;

/** Finds signs of another engine that writes to existing file groups. Its commits would conflict with their replacement. */
public final class GroupWriters {
    private GroupWriters() {}

    /** Reads the commits of the active timeline, the latest first. */
    public static boolean areAtWork(HudiWriteContext writeContext, HoodieTableMetaClient table) {
        return writeContext.tableStorage().call(() -> search(table))
                || FileIdWriters.find(writeContext, table).isPresent();
    }

    private static boolean search(HoodieTableMetaClient table) throws IOException {
        for (HoodieInstant instant : table.getCommitsTimeline()
                .filterCompletedInstants()
                .findInstantsAfter(FileIdWriters.stoppedAfter(table))
                .getReverseOrderedInstants()
                .toList()) {
            HoodieCommitMetadata commit = TimelineUtils.getCommitMetadata(instant, table.getActiveTimeline());
            if (!FileIdWriters.isOwnOrRewrite(commit)
                    && FileIdWriters.writes(commit).anyMatch(GroupWriters::changesGroup)) {
                return true;
            }
        }
        return false;
    }

    private static boolean changesGroup(HoodieWriteStat write) {
        return FSUtils.isLogFile(Location.of(write.getPath()).name())
                || (write.getPrevCommit() != null && !write.getPrevCommit().equals(HoodieWriteStat.NULL_COMMIT));
    }
}
