package io.prestolakehouse.iceberg.publish;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.Iterables;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.CommitGate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.WapUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gives the main branch the changes of one snapshot, or of all that a branch has committed since it forked, as one new
 * snapshot. It writes no data file. Iceberg's own cherry-pick takes only one append or one overwrite of partitions.
 */
public final class Cherrypick {
    /**
     * In the summary of a transaction's snapshot that overwrites partitions, among whatever else it does. With Iceberg's own
     * {@code replace-partitions}, Spark would publish such a snapshot without its delete files.
     */
    public static final String OVERWRITES = "lakehouse.overwrites-partitions";

    private final IcebergTable table;
    private final Version version;
    private List<Snapshot> snapshots = List.of();
    private Consumer<TableMetadata> check = latest -> {};

    private Cherrypick(IcebergTable table, Version version) {
        this.table = table;
        this.version = version;
    }

    /** Does nothing for a branch that has nothing left to publish. */
    public static void publish(IcebergTable table, Version version) {
        table.checkWritable();
        table.checkPlannedByClient("cherrypick_snapshot");
        Cherrypick pick = new Cherrypick(table, version);
        Commits.run(table, CommitGate.UNLESS_INTERRUPTED, latest -> pick.check.accept(latest), pick::commitTo);
    }

    private void commitTo(Table target) {
        IcebergTable read = table.at(Commits.metadata(target));
        Unpublished unpublished = new Unpublished(read);
        Snapshot head = read.history().resolve(version, false);
        boolean whole = version.kind() == Version.Kind.NAME && !read.history().isSnapshotId(version.text());
        snapshots = whole ? unpublished.upTo(head) : unpublished.only(head);
        if (snapshots.isEmpty()) {
            return;
        }
        Long parent = snapshots.get(0).parentId();
        if (Objects.equals(parent, headOf(read.metadata()))) {
            check = latest -> {
                if (!Objects.equals(parent, headOf(latest))) {
                    throw Commits.conflict(table.name(), "The main branch has moved");
                }
            };
            snapshots.forEach(snapshot -> WapUtil.validateWapPublish(read.metadata(), snapshot.snapshotId()));
            target.manageSnapshots().setCurrentSnapshot(head.snapshotId()).commit();
            return;
        }
        NetChanges changes = new NetChanges(target, snapshots);
        if (changes.needsOwnSequenceNumbers()) {
            throw unpublished.refusal(
                    "equality deletes would reach other rows than on the branch. Publish its snapshots one by one, by their ids, and leave out rewrites");
        }
        Optional<Snapshot> base = Optional.ofNullable(parent).map(read.metadata()::snapshot);
        if (parent != null && base.isEmpty() && !PublishConflicts.isBlind(changes)) {
            throw unpublished.expired();
        }
        PublishConflicts conflicts = new PublishConflicts(read, changes, base, Iterables.getLast(snapshots));
        requireNoConflict(conflicts, read.metadata());
        check = latest -> {
            if (!latest.metadataFileLocation().equals(read.metadata().metadataFileLocation())) {
                requireStillUnpublished(latest);
                requireNoConflict(conflicts, latest);
            }
        };
        SnapshotUpdate<?> update = updateOf(target, changes);
        describe(update, read.metadata());
        update.commit();
    }

    private void requireStillUnpublished(TableMetadata latest) {
        Unpublished now = new Unpublished(table.at(latest));
        for (Snapshot snapshot : snapshots) {
            if (latest.snapshot(snapshot.snapshotId()) == null) {
                throw Commits.conflict(table.name(), "Snapshot " + snapshot.snapshotId() + " has expired");
            }
            now.only(snapshot);
            WapUtil.validateWapPublish(latest, snapshot.snapshotId());
        }
    }

    private void requireNoConflict(PublishConflicts conflicts, TableMetadata latest) {
        conflicts.in(latest).ifPresent(conflict -> {
            throw new PrestoException(
                    StandardErrorCode.INVALID_ARGUMENTS,
                    "Cannot cherry-pick %s in table %s, since it conflicts with the main branch: %s. Make the change again on a new branch"
                            .formatted(version.text(), table.name(), conflict));
        });
    }

    private static SnapshotUpdate<?> updateOf(Table target, NetChanges changes) {
        if (changes.onlyAdds()) {
            AppendFiles append = target.newAppend();
            changes.addedData.values().forEach(append::appendFile);
            return append;
        }
        RowDelta delta = target.newRowDelta();
        Optional.ofNullable(target.currentSnapshot()).ifPresent(head -> delta.validateFromSnapshot(head.snapshotId()));
        changes.removedData.values().forEach(delta::removeRows);
        changes.removedDeletes.values().forEach(delta::removeDeletes);
        changes.addedData.values().forEach(delta::addRows);
        changes.addedDeletes.values().forEach(delta::addDeletes);
        return delta;
    }

    /** Spark goes by the same properties, so it does not publish the snapshot again either. */
    private void describe(SnapshotUpdate<?> update, TableMetadata metadata) {
        update.set(
                SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP,
                Long.toString(Iterables.getLast(snapshots).snapshotId()));
        if (snapshots.size() > 1) {
            update.set(
                    Unpublished.SOURCES,
                    snapshots.stream()
                            .map(snapshot -> Long.toString(snapshot.snapshotId()))
                            .collect(Collectors.joining(",")));
        }
        snapshots.forEach(snapshot -> Optional.ofNullable(WapUtil.validateWapPublish(metadata, snapshot.snapshotId()))
                .ifPresent(id -> update.set(SnapshotSummary.PUBLISHED_WAP_ID_PROP, id)));
    }

    private static @Nullable Long headOf(TableMetadata metadata) {
        return metadata.currentSnapshot() == null
                ? null
                : metadata.currentSnapshot().snapshotId();
    }
}
