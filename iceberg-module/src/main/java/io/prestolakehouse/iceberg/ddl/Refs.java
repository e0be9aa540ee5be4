package io.prestolakehouse.iceberg.ddl;

import static java.util.concurrent.TimeUnit.DAYS;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.metadata.IcebergErrorCode;
import io.prestolakehouse.iceberg.metadata.SnapshotHistory;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.NewRef;
import io.prestolakehouse.spi.format.write.RefKind;
import java.time.Instant;
import java.util.Optional;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Makes, moves and removes branches and tags, for procedures and for ALTER TABLE. */
public final class Refs {
    private Refs() {}

    /** In a table without a current snapshot, a new branch starts at a new, empty one. */
    public static void create(SchemaTableName name, Table table, NewRef ref) {
        boolean branch = ref.kind() == RefKind.BRANCH;
        SnapshotRef existing = table.refs().get(ref.name());
        // The library refuses any other name that is taken.
        boolean mayExist = existing != null && existing.isBranch() == branch && ref.ifExists() != NewRef.IfExists.FAIL;
        if (mayExist && ref.ifExists() == NewRef.IfExists.KEEP) {
            return;
        }
        Optional<Long> target = ref.version()
                .map(version -> new SnapshotHistory(name, Commits.metadata(table)).resolve(version, false))
                .or(() -> Optional.ofNullable(table.currentSnapshot()))
                .map(Snapshot::snapshotId);
        ManageSnapshots change = table.manageSnapshots();
        if (target.isPresent()) {
            point(change, ref, target.get(), mayExist);
        } else if (branch && !mayExist) {
            change.createBranch(ref.name());
        } else {
            throw new PrestoException(
                    StandardErrorCode.INVALID_ARGUMENTS,
                    "Table %s has no current snapshot for %s to point to. Write to it first, or name a version"
                            .formatted(name, ref.name()));
        }
        NewRef.Lifetime lifetime = ref.lifetime();
        lifetime.days().ifPresent(days -> change.setMaxRefAgeMs(ref.name(), DAYS.toMillis(days)));
        lifetime.snapshots().ifPresent(count -> change.setMinSnapshotsToKeep(ref.name(), count));
        lifetime.snapshotDays().ifPresent(days -> change.setMaxSnapshotAgeMs(ref.name(), DAYS.toMillis(days)));
        change.commit();
    }

    /** Its snapshots stay until they expire. */
    public static void drop(Table table, RefKind kind, String name, boolean ifExists) {
        if (ifExists && !table.refs().containsKey(name)) {
            return;
        }
        ManageSnapshots change = table.manageSnapshots();
        (kind == RefKind.BRANCH ? change.removeBranch(name) : change.removeTag(name)).commit();
    }

    /** Takes the main branch back to one of its ancestors. A time stands for the last of them from before it. */
    public static void rollBack(SchemaTableName name, Table table, Version version) {
        if (version.kind() != Version.Kind.TIME) {
            Snapshot target = new SnapshotHistory(name, Commits.metadata(table)).resolve(version, false);
            table.manageSnapshots().rollbackTo(target.snapshotId()).commit();
            return;
        }
        if (Streams.stream(SnapshotUtil.currentAncestors(table))
                .noneMatch(snapshot -> snapshot.timestampMillis() < version.asLong())) {
            throw new PrestoException(
                    IcebergErrorCode.ICEBERG_INVALID_TABLE_TIMESTAMP,
                    "Cannot roll back, no valid snapshot older than %s in table %s. See \"%s$history\""
                            .formatted(Instant.ofEpochMilli(version.asLong()), name, name.getTableName()));
        }
        table.manageSnapshots().rollbackToTime(version.asLong()).commit();
    }

    private static void point(ManageSnapshots change, NewRef ref, long snapshot, boolean replace) {
        if (ref.kind() == RefKind.BRANCH && replace) {
            change.replaceBranch(ref.name(), snapshot);
        } else if (ref.kind() == RefKind.BRANCH) {
            change.createBranch(ref.name(), snapshot);
        } else if (replace) {
            change.replaceTag(ref.name(), snapshot);
        } else {
            change.createTag(ref.name(), snapshot);
        }
    }
}
