package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.NewFile;
import io.prestolakehouse.hudi.io.PartitionPaths;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CleanerUtils;

/** Keeps a commit from adding file groups to a partition that is being deleted. The caller holds the table's lock. */
record DeletedPartitions(HudiWriteContext writeContext, HoodieTableMetaClient table, String instant) {
    /** @param since the commits that the statement has not seen */
    void requireNoneOf(List<NewFile> files, List<HoodieInstant> since) throws IOException {
        Set<String> partitions = files.stream()
                .filter(file -> file.previous().isEmpty())
                .map(NewFile::partition)
                .collect(Collectors.toSet());
        if (!partitions.isEmpty()) {
            checkCommits(partitions, since);
            checkCleans(partitions);
        }
    }

    /** A sync takes commits in the order in which they began, and would leave the partition out of the metastore. */
    private void checkCommits(Set<String> partitions, List<HoodieInstant> since) throws IOException {
        for (HoodieInstant commit : since) {
            if (commit.getAction().equals(HoodieTimeline.REPLACE_COMMIT_ACTION)
                    && commit.requestedTime().compareTo(instant) > 0) {
                HoodieReplaceCommitMetadata replace = table.getActiveTimeline().readReplaceCommitMetadata(commit);
                if (replace.getOperationType() == WriteOperationType.DELETE_PARTITION
                        && replace.getPartitionToReplaceFileIds().keySet().stream()
                                .map(PartitionPaths::normalize)
                                .anyMatch(partitions::contains)) {
                    throw writeContext.conflict("commit %s overtook it and deleted one of its partitions"
                            .formatted(commit.requestedTime()));
                }
            }
        }
    }

    /** Hudi's cleaner deletes the whole directory of a partition that it found empty, with whatever lies there by then. */
    private void checkCleans(Set<String> partitions) throws IOException {
        for (HoodieInstant clean :
                table.getActiveTimeline().getCleanerTimeline().getInstants()) {
            if (clean.isCompleted() && clean.getCompletionTime().compareTo(instant) < 0) {
                continue;
            }
            HoodieInstant requested = table.createNewInstant(
                    HoodieInstant.State.REQUESTED, HoodieTimeline.CLEAN_ACTION, clean.requestedTime());
            if (table.getActiveTimeline().isEmpty(requested)) {
                continue;
            }
            List<String> deleted = Objects.requireNonNullElse(
                    CleanerUtils.getCleanerPlan(table, requested).getPartitionsToBeDeleted(), List.of());
            if (deleted.stream().map(PartitionPaths::normalize).anyMatch(partitions::contains)) {
                throw writeContext.conflict(
                        "clean %s deletes the directory of one of its partitions. If that clean has stopped, expire_snapshots finishes it"
                                .formatted(clean.requestedTime()));
            }
        }
    }
}
