package io.prestolakehouse.hudi.plan;

import com.google.common.collect.ImmutableSet;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;

/**
 * Tells whether the active timeline accounts for every row of a table. An empty archive does not show that, since it
 * may have been deleted. A row of a forgotten commit is still in that commit's file, or an active commit has copied it.
 */
final class ActiveHistory {
    private final SlicePlanner table;
    private final Timeline timeline;
    private final Set<String> instants;

    ActiveHistory(SlicePlanner table) {
        this.table = table;
        this.timeline = table.state().timeline();
        this.instants = timeline.activeCommits().stream().map(Commit::instant).collect(ImmutableSet.toImmutableSet());
    }

    /** False wherever it cannot be proved. The proof lists the table's files, and opens none. */
    boolean isWhole(QueryContext context) {
        return timeline.archiveBytes() == 0
                // Commits may have been archived behind a savepoint, and have left logs that are named after it.
                && instants.stream().allMatch(instant -> instant.compareTo(timeline.start()) >= 0)
                && !buildsOnOlderFiles()
                && !hasOlderFiles(context.uncounted());
    }

    private boolean buildsOnOlderFiles() {
        Set<String> writtenGroups = new HashSet<>();
        for (Commit commit : table.state().commits()) {
            HoodieCommitMetadata metadata = timeline.metadata(commit);
            List<HoodieWriteStat> writes = new ArrayList<>();
            RecordedFiles.forEachWrite(metadata, (path, write) -> writes.add(write));
            if (writes.stream().anyMatch(write -> mayCopyOlderRows(metadata, write))
                    || !RecordedFiles.replacedGroups(metadata).values().stream()
                            .flatMap(Collection::stream)
                            .allMatch(writtenGroups::contains)) {
                return true;
            }
            writes.forEach(write -> writtenGroups.add(write.getFileId()));
        }
        return false;
    }

    /** A compaction of logs alone does not say how old they were. */
    private boolean mayCopyOlderRows(HoodieCommitMetadata commit, HoodieWriteStat write) {
        String previous = Objects.requireNonNullElse(write.getPrevCommit(), "");
        return previous.matches("\\d+") ? isForgotten(previous) : Boolean.TRUE.equals(commit.getCompacted());
    }

    private boolean hasOlderFiles(QueryContext context) {
        return new SliceListing(
                        table,
                        SliceListing.Scope.everything(),
                        UnaryOperator.identity(),
                        table.indexes().access(context),
                        context)
                .anyFileName(name -> GroupFile.parse(name)
                        .filter(file -> isForgotten(file.instant()))
                        .isPresent());
    }

    private boolean isForgotten(String instant) {
        return !instants.contains(instant) && table.state().visible().contains(instant);
    }
}
