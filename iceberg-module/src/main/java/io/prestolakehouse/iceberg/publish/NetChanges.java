package io.prestolakehouse.iceberg.publish;

import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PartitionSet;

/** The files that some snapshots add and remove between them. A file that came and went is in neither. */
final class NetChanges {
    final Map<Location, DataFile> addedData = new LinkedHashMap<>();
    final Map<Location, DataFile> removedData = new LinkedHashMap<>();
    final Map<String, DeleteFile> addedDeletes = new LinkedHashMap<>();
    final Map<String, DeleteFile> removedDeletes = new LinkedHashMap<>();
    /** Those that were overwritten, or got deletes by key. Either is about rows that the snapshots never saw, too. */
    final PartitionSet wholePartitions;

    final Set<Integer> wholeSpecs = new HashSet<>();

    private boolean needsOwnSequenceNumbers;

    /** @param snapshots the oldest first */
    NetChanges(Table table, List<Snapshot> snapshots) {
        this.wholePartitions = PartitionSet.create(table.specs());
        for (Snapshot snapshot : snapshots) {
            Cancellation.check();
            add(snapshot, SnapshotChanges.builderFor(table).snapshot(snapshot).build());
        }
        needsOwnSequenceNumbers |=
                snapshots.size() > 1 && addedDeletes.values().stream().anyMatch(NetChanges::isByKey);
    }

    /** Whether equality deletes would reach other rows if all the files had one new sequence number. */
    boolean needsOwnSequenceNumbers() {
        return needsOwnSequenceNumbers;
    }

    boolean onlyAdds() {
        return removedData.isEmpty() && addedDeletes.isEmpty() && removedDeletes.isEmpty();
    }

    private static boolean isByKey(DeleteFile file) {
        return file.content() == FileContent.EQUALITY_DELETES;
    }

    private void takeWhole(ContentFile<?> file) {
        wholePartitions.add(file.specId(), file.partition());
        wholeSpecs.add(file.specId());
    }

    private void add(Snapshot snapshot, SnapshotChanges changes) {
        Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
        boolean overwrites = Boolean.parseBoolean(summary.get(SnapshotSummary.REPLACE_PARTITIONS_PROP))
                || summary.containsKey(Cherrypick.OVERWRITES);
        // A rewrite keeps the old sequence numbers of its files.
        needsOwnSequenceNumbers |= DataOperations.REPLACE.equals(snapshot.operation())
                && !"0".equals(summary.get(SnapshotSummary.TOTAL_EQ_DELETES_PROP));
        for (DataFile file : changes.removedDataFiles()) {
            if (addedData.remove(ContentFiles.location(file)) == null) {
                removedData.put(ContentFiles.location(file), file);
            }
        }
        for (DeleteFile file : changes.removedDeleteFiles()) {
            if (addedDeletes.remove(ContentFiles.identity(file)) == null) {
                removedDeletes.put(ContentFiles.identity(file), file);
            }
        }
        for (DataFile file : changes.addedDataFiles()) {
            addedData.put(ContentFiles.location(file), file);
            if (overwrites) {
                takeWhole(file);
            }
        }
        for (DeleteFile file : changes.addedDeleteFiles()) {
            addedDeletes.put(ContentFiles.identity(file), file);
            if (isByKey(file)) {
                takeWhole(file);
            }
        }
    }
}
