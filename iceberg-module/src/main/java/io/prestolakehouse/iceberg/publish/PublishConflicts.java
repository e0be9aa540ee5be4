package io.prestolakehouse.iceberg.publish;

import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.iceberg.plan.FilePlanner;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Checks that the main branch has left alone what some snapshots have changed. */
final class PublishConflicts {
    private final IcebergTable table;
    private final NetChanges changes;
    /** The data files whose rows the snapshots change, with the deletes that each had before. */
    private final Map<Location, Set<String>> touched = new HashMap<>();
    /** The data files that the whole partitions had before. */
    private final Set<Location> known = new HashSet<>();

    /**
     * @param base what the first of the snapshots built on
     * @param head the last of them
     */
    PublishConflicts(IcebergTable table, NetChanges changes, Optional<Snapshot> base, Snapshot head) {
        this.table = table;
        this.changes = changes;
        if (isBlind(changes)) {
            return;
        }
        changes.removedData.keySet().forEach(file -> touched.put(file, Set.of()));
        if (!changes.addedDeletes.isEmpty()) {
            forEachFile(table, Optional.of(head), task -> {
                Location file = ContentFiles.location(task.file());
                if (!changes.addedData.containsKey(file)
                        && !Collections.disjoint(ContentFiles.deleteIdentities(task), changes.addedDeletes.keySet())) {
                    touched.put(file, Set.of());
                }
            });
        }
        forEachFile(table, base, task -> {
            Location file = ContentFiles.location(task.file());
            Set<String> deletes = ContentFiles.deleteIdentities(task);
            if (touched.containsKey(file) || !Collections.disjoint(deletes, changes.removedDeletes.keySet())) {
                touched.put(file, deletes);
            }
            if (mayBeInWholePartition(task.file())) {
                known.add(file);
            }
        });
    }

    /** Whether the changes fit any state of the table. */
    static boolean isBlind(NetChanges changes) {
        return changes.onlyAdds() && changes.wholePartitions.isEmpty();
    }

    /** What stands in the way on the main branch of that metadata. */
    Optional<String> in(TableMetadata latest) {
        if (isBlind(changes)) {
            return Optional.empty();
        }
        Set<Location> missing = new TreeSet<>(touched.keySet());
        List<String> found = new ArrayList<>();
        forEachFile(table.at(latest), Optional.ofNullable(latest.currentSnapshot()), task -> {
            Location file = ContentFiles.location(task.file());
            if (!found.isEmpty()) {
                return;
            }
            if (missing.remove(file) && !ContentFiles.deleteIdentities(task).equals(touched.get(file))) {
                found.add("both have changed rows of " + file);
            } else if (mayBeInWholePartition(task.file()) && !known.contains(file)) {
                found.add("main has added %s to a partition in which the branch replaces rows".formatted(file));
            }
        });
        return found.stream()
                .findFirst()
                .or(() -> missing.stream()
                        .findFirst()
                        .map("the branch has changed rows of %s, which main does not have"::formatted));
    }

    /** The partitions of two specs may overlap. */
    private boolean mayBeInWholePartition(DataFile file) {
        return changes.wholePartitions.contains(file.specId(), file.partition())
                || changes.wholeSpecs.stream().anyMatch(spec -> spec != file.specId());
    }

    private static void forEachFile(IcebergTable table, Optional<Snapshot> snapshot, Consumer<FileScanTask> action) {
        if (snapshot.isPresent()) {
            try (Stream<FileScanTask> tasks = FilePlanner.plan(table, snapshot.get(), TableFilter.ALL_ROWS)) {
                tasks.forEach(action);
            }
        }
    }
}
