package io.prestolakehouse.iceberg.write;

import io.prestolakehouse.iceberg.IcebergTable;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;

/** The branch that a statement writes to, in the table as the statement read it. */
public record Branch(IcebergTable table, String name) {
    /** Empty before the first commit. */
    Optional<Snapshot> head() {
        return Optional.ofNullable(table.metadata().ref(name))
                .map(SnapshotRef::snapshotId)
                .map(table.metadata()::snapshot);
    }
}
