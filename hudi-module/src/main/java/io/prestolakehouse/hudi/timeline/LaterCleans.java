package io.prestolakehouse.hudi.timeline;

import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CleanerUtils;

/**
 * Finds the cleans that had not completed when a table was opened. A listing since then may lack the files that they
 * delete.
 */
public final class LaterCleans {
    private LaterCleans() {}

    /** By partition, the names of the files that they delete. This lists the timeline again. */
    public static Map<String, Set<String>> files(Timeline opened) {
        // A clean that is only requested has deleted nothing, and its plan may be half written.
        return files(opened, clean -> !clean.isRequested());
    }

    /** The same, with those that have yet to begin. The caller holds the table's lock. */
    public static Map<String, Set<String>> plannedFiles(Timeline opened) {
        return files(opened, clean -> true);
    }

    private static Map<String, Set<String>> files(Timeline opened, Predicate<HoodieInstant> wanted) {
        HoodieTableMetaClient table = opened.metaClient();
        HoodieTimeline ended = table.getActiveTimeline().getCleanerTimeline().filterCompletedInstants();
        HoodieTimeline now = table.getTableFormat().getTimelineFactory().createActiveTimeline(table);
        return now.getCleanerTimeline()
                .getInstantsAsStream()
                .filter(clean -> !ended.containsInstant(clean.requestedTime()))
                .filter(wanted)
                .flatMap(clean -> opened.unlessArchived(clean, () -> planned(table, clean)))
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toSet())));
    }

    private static Stream<Map.Entry<String, String>> planned(HoodieTableMetaClient table, HoodieInstant clean)
            throws IOException {
        if (table.getActiveTimeline().isEmpty(CleanerUtils.getCleanRequestInstant(table, clean))) {
            return Stream.empty();
        }
        return CleanerUtils.getCleanerPlan(table, clean).getFilePathsToBeDeletedPerPartition().entrySet().stream()
                .flatMap(partition -> partition.getValue().stream()
                        .map(file -> Map.entry(
                                PartitionPaths.normalize(partition.getKey()),
                                Location.of(file.getFilePath()).name())));
    }
}
