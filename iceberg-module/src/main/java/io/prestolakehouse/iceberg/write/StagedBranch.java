package io.prestolakehouse.iceberg.write;

import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.publish.Cherrypick;
import io.prestolakehouse.iceberg.statistics.SketchCommits;
import io.prestolakehouse.runtime.commit.IsolationLevel;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.statistics.DistinctSketch;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * What a transaction has staged on one branch. It becomes one snapshot, so that no reader ever sees the state between two
 * statements. A position delete also reaches the data files of its own commit, and so those that the transaction added.
 */
final class StagedBranch {
    private final Branch base;
    private final StagedFiles files = new StagedFiles();
    private final Set<WriteKind> kinds = ConcurrentHashMap.newKeySet();
    private final List<WrittenPartitions> claimed = new ArrayList<>();
    private final List<Map<String, DistinctSketch>> sketches = new ArrayList<>();
    private boolean onlyAppends = true;
    private boolean overwrites;

    /** {@code base} is as the transaction first read it. */
    StagedBranch(Branch base) {
        this.base = base;
    }

    /** Also for a statement that changes no row, since that too depends on what it read. */
    void noteStatement(WriteKind kind) {
        kinds.add(kind);
    }

    void noteSketches(Map<String, DistinctSketch> ofAddedRows) {
        sketches.add(ofAddedRows);
    }

    /** For an INSERT that replaces its partitions or needs them empty. No isolation level lets others change those. */
    void claim(WrittenPartitions partitions) {
        claimed.add(partitions);
    }

    void add(Table draft, Snapshot staged) {
        files.add(SnapshotChanges.builderFor(draft).snapshot(staged).build());
        onlyAppends &= DataOperations.APPEND.equals(staged.operation());
        overwrites |= staged.summary().containsKey(SnapshotSummary.REPLACE_PARTITIONS_PROP);
    }

    boolean isEmpty() {
        return files.isEmpty();
    }

    Set<Location> superseded() {
        return files.superseded();
    }

    /** Fails if a commit since the transaction's first read conflicts with it. */
    void check(TableMetadata latest, List<TableFilter> scans) {
        base.committing(() -> {
            RowChangeCommit.checkBranchExists(base, latest);
            kinds.stream()
                    .filter(kind ->
                            IsolationLevel.of(kind, base.table().metadata().properties())
                                    == IsolationLevel.SERIALIZABLE)
                    .findFirst()
                    .ifPresent(kind -> new ScanConflicts(base, kind, scans).requireUnchanged(latest));
            checkClaimed(latest);
            checkTouched(latest, claimed.isEmpty() ? scans : List.of());
        });
    }

    /** Sequence numbers and row ids are assigned here, after those of all commits that came first. */
    void applyTo(Table draft) {
        try {
            if (!files.addedDeletes().isEmpty() || !files.removedDeletes().isEmpty()) {
                RowDelta delta = draft.newRowDelta().toBranch(base.name());
                // All commits up to this one have been checked.
                head(Commits.metadata(draft)).ifPresent(delta::validateFromSnapshot);
                files.removedData().forEach(delta::removeRows);
                files.removedDeletes().forEach(delta::removeDeletes);
                files.addedData().forEach(delta::addRows);
                files.addedDeletes().forEach(delta::addDeletes);
                commit(delta);
            } else if (!files.removedData().isEmpty()) {
                OverwriteFiles overwrite = draft.newOverwrite().toBranch(base.name());
                files.removedData().forEach(overwrite::deleteFile);
                files.addedData().forEach(overwrite::addFile);
                commit(overwrite);
            } else {
                AppendFiles append = new SketchCommits(
                                base.table().metadata().schema(),
                                onlyAppends ? SketchCommits.unite(sketches) : Map.of())
                        .appendingTo(draft, base.name())
                        .newAppend()
                        .toBranch(base.name());
                files.addedData().forEach(append::appendFile);
                commit(append);
            }
        } catch (ValidationException | IllegalArgumentException e) {
            throw Commits.conflict(base.table().name(), TableErrors.describe(e));
        }
    }

    private void commit(SnapshotUpdate<?> update) {
        if (overwrites) {
            update.set(Cherrypick.OVERWRITES, "true");
        }
        update.commit();
    }

    private void checkClaimed(TableMetadata latest) {
        if (!claimed.isEmpty()) {
            claimed.get(0).requireSameColumns(latest);
            ScanConflicts.requireUnchanged(
                    base,
                    latest,
                    claimed.stream()
                            .<ScanConflicts.Listing>map(partitions -> partitions::files)
                            .toList(),
                    "Rows of the partitions that it writes to were added, changed or deleted");
        }
    }

    /** {@code covering} are filters that all touched files pass, or none. */
    private void checkTouched(TableMetadata latest, List<TableFilter> covering) {
        Set<Location> touched = files.touched();
        if (touched.isEmpty() && files.removedDeletes().isEmpty()) {
            return;
        }
        RowChangeCommit.checkColumns(base, latest, !files.addedData().isEmpty());
        long read = base.head().orElseThrow().snapshotId();
        Optional<Long> head = head(latest);
        if (head.equals(Optional.of(read))) {
            return;
        }
        // A rollback may have brought back files that the removed deletes apply to.
        if (head.filter(id -> SnapshotUtil.isAncestorOf(id, read, latest::snapshot))
                .isEmpty()) {
            throw Commits.conflict(base.table().name(), "The snapshot that it read has expired or been rolled back");
        }
        RowChangeCommit.checkSameDeletes(
                RowChangeCommit.find(base, covering, touched),
                new Branch(base.table().at(latest), base.name()),
                covering);
    }

    private Optional<Long> head(TableMetadata metadata) {
        return Optional.ofNullable(metadata.ref(base.name())).map(SnapshotRef::snapshotId);
    }
}
