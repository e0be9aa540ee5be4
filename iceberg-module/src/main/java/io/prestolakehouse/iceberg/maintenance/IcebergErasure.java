package io.prestolakehouse.iceberg.maintenance;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.plan.FilePlanner;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.runtime.erase.Obstacles;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.Erasure;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.write.CommitGate;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.util.WapUtil;

/**
 * Erases by ordinary commits, which every catalog takes: a snapshot whose manifests name only live files, the expiry of
 * all before it, and a metadata log that starts after that. Files are deleted only once no commit names them.
 */
public final class IcebergErasure implements Erasure {
    /** In the journal of an erasure's compaction. One that was killed must not hold up the next. */
    public static final String JOURNAL_HEADING = "erase_history";

    /** In the summary of the snapshot that starts the new history. */
    private static final String ERASURE_ID = "lakehouse.erasure";

    /** While the metadata log is being cut, the table's own limit for it, or nothing if it sets none. */
    private static final String SAVED_LOG_LIMIT = "lakehouse.erasure.previous-versions-max";

    private final IcebergTable table;
    private final Upkeep upkeep;
    private final HistoryFiles files;
    private final List<Location> earlierErasures = new ArrayList<>();

    private IcebergErasure(IcebergTable table, Upkeep upkeep, Rules rules) {
        this.table = table;
        this.upkeep = upkeep;
        this.files = new HistoryFiles(table, rules);
    }

    /** Changes nothing, and fails with all that stands in the way. */
    public static Erasure plan(IcebergTable table, Upkeep upkeep, Rules rules) {
        DeletionCandidates.checkAllowed(table);
        table.catalog().checkMayDeleteFiles(table.name());
        IcebergErasure erasure = new IcebergErasure(table, upkeep, rules);
        Obstacles obstacles = new Obstacles(table.name());
        addRefs(table.metadata(), obstacles);
        table.metadata().snapshots().stream()
                .max(Comparator.comparingLong(Snapshot::timestampMillis))
                .ifPresent(last -> rules.protectsVersion(Instant.ofEpochMilli(last.timestampMillis()))
                        .ifPresent(
                                reason -> obstacles.add("Its snapshot %s is %s".formatted(last.snapshotId(), reason))));
        obstacles.requireListingAndDeleting(
                table.storage(), Set.copyOf(TableDirectories.of(table).all()));
        erasure.files.check(erasure.addRunningWrites(obstacles), obstacles);
        obstacles.requireNone();
        return erasure;
    }

    @Override
    public Upkeep table() {
        return upkeep;
    }

    @Override
    public void finish() {
        Commits.change(table, IcebergErasure::restoreLogLimit);
        Commits.change(table, this::dropFilesWithoutRows);
        Set<Long> history = startAnew();
        // The files that these compactions replace are gone, so none of them can commit.
        earlierErasures.forEach(table.storage()::delete);
        Set<String> oldLog = logOf(expire(history));
        // While the log tells that these files were committed, a repeat need not wait for their minimum age.
        files.delete();
        cutLog(oldLog);
        files.delete();
        files.deleteDirectories();
    }

    private static void addRefs(TableMetadata metadata, Obstacles obstacles) {
        Map<String, SnapshotRef> refs = Maps.filterKeys(metadata.refs(), name -> !name.equals(SnapshotRef.MAIN_BRANCH));
        obstacles.add(
                "Tags keep old rows",
                Maps.filterValues(refs, SnapshotRef::isTag).keySet(),
                "Remove them with drop_tag");
        obstacles.add(
                "Branches keep old rows",
                Maps.filterValues(refs, SnapshotRef::isBranch).keySet(),
                "Publish what you need of them, and remove them with drop_branch");
        obstacles.add(
                "Snapshots are staged and not published",
                metadata.snapshots().stream()
                        .filter(snapshot -> WapUtil.stagedWapId(snapshot) != null
                                && !isPublished(metadata, WapUtil.stagedWapId(snapshot)))
                        .map(Snapshot::snapshotId)
                        .toList(),
                "Publish them with cherrypick_snapshot, or give them to expire_snapshots as snapshot_ids");
    }

    private static boolean isPublished(TableMetadata metadata, String wapId) {
        return metadata.currentSnapshot() != null
                && Streams.stream(SnapshotUtil.ancestorsOf(
                                metadata.currentSnapshot().snapshotId(), metadata::snapshot))
                        .anyMatch(ancestor -> wapId.equals(WapUtil.stagedWapId(ancestor))
                                || wapId.equals(WapUtil.publishedWapId(ancestor)));
    }

    private RunningWrites addRunningWrites(Obstacles obstacles) {
        Location directory = TableDirectories.of(table).metadata();
        RunningWrites writes = new RunningWrites(table.storage());
        writes.findIn(directory);
        List<Location> running = new ArrayList<>();
        for (Location marker : writes.markersIn(directory)) {
            table.storage()
                    .readSmall(marker)
                    .ifPresent(heading -> (heading.content().toStringUtf8().equals(JOURNAL_HEADING)
                                    ? earlierErasures
                                    : running)
                            .add(marker));
        }
        obstacles.add(
                "Writes are running",
                running,
                "Wait for them. If the query in such a name has ended with its coordinator, delete that file");
        return writes;
    }

    /** A delete file can outlive the rows that it deleted, and an empty data file still names a partition. */
    private void dropFilesWithoutRows(Table latest) {
        Snapshot current = latest.currentSnapshot();
        if (current == null) {
            return;
        }
        List<DataFile> empty = new ArrayList<>();
        try (Stream<FileScanTask> tasks =
                FilePlanner.plan(table.at(Commits.metadata(latest)), current, TableFilter.ALL_ROWS)) {
            tasks.forEach(task -> {
                if (!task.deletes().isEmpty()) {
                    throw rowsDeleted();
                }
                if (task.file().recordCount() == 0) {
                    empty.add(task.file());
                }
            });
        }
        List<DeleteFile> deletes = new ArrayList<>();
        for (ManifestFile manifest : current.deleteManifests(latest.io())) {
            try (ManifestReader<DeleteFile> entries =
                    ManifestFiles.readDeleteManifest(manifest, latest.io(), latest.specs())) {
                entries.forEach(file -> deletes.add(file.copyWithoutStats()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        if (!empty.isEmpty() || !deletes.isEmpty()) {
            RewriteFiles removal = latest.newRewrite().validateFromSnapshot(current.snapshotId());
            empty.forEach(removal::deleteFile);
            deletes.forEach(removal::deleteFile);
            commit(removal);
        }
    }

    /** Commits new manifests, without the entries and bounds of removed files. Returns the snapshots that they supersede. */
    private Set<Long> startAnew() {
        String id = UUID.randomUUID().toString();
        Set<Long> history = new HashSet<>();
        Commits.change(table, latest -> {
            if (latest.currentSnapshot() == null) {
                latest.snapshots().forEach(snapshot -> history.add(snapshot.snapshotId()));
                return;
            }
            if (!latest.currentSnapshot().deleteManifests(latest.io()).isEmpty()) {
                // A rewrite of manifests keeps those of deletes, but an append drops them once they have no live entry.
                commit(latest.newAppend());
            }
            commit(latest.rewriteManifests().clusterBy(DataFile::specId).set(ERASURE_ID, id));
            history.addAll(supersededBy(id, Commits.metadata(latest)));
        });
        return history;
    }

    private Set<Long> supersededBy(String erasureId, TableMetadata metadata) {
        Snapshot first = metadata.snapshots().stream()
                .filter(snapshot -> snapshot.summary() != null
                        && erasureId.equals(snapshot.summary().get(ERASURE_ID)))
                .findFirst()
                .orElseThrow(() -> Obstacles.overtaken(table.name(), "its snapshots were expired"));
        // It keeps the deletes and the manifests of a commit that came between.
        if (table.at(metadata).manifests(first).stream()
                .anyMatch(manifest -> manifest.content() != ManifestContent.DATA || manifest.hasDeletedFiles())) {
            throw rowsDeleted();
        }
        Set<Long> history =
                metadata.snapshots().stream().map(Snapshot::snapshotId).collect(Collectors.toCollection(HashSet::new));
        Set<Long> kept = new HashSet<>(Set.of(first.snapshotId()));
        while (history.removeAll(kept)) {
            metadata.snapshots().stream()
                    .filter(snapshot -> kept.contains(snapshot.parentId()))
                    .forEach(child -> kept.add(child.snapshotId()));
        }
        return history;
    }

    /** Returns the metadata afterwards. */
    private TableMetadata expire(Set<Long> history) {
        AtomicReference<TableMetadata> after = new AtomicReference<>();
        Commits.run(table, CommitGate.UNLESS_INTERRUPTED, this::requireNoRefs, latest -> {
            requireNoRefs(Commits.metadata(latest));
            ExpireSnapshots expiry = latest.expireSnapshots().cleanupLevel(CleanupLevel.NONE);
            history.forEach(expiry::expireSnapshotId);
            commit(expiry);
            dropStatisticsWithoutSnapshot(latest);
            after.set(Commits.metadata(latest));
        });
        TableMetadata metadata = requireNonNull(after.get());
        requireNoRefs(metadata);
        if (metadata.snapshots().stream()
                .anyMatch(snapshot -> history.contains(snapshot.snapshotId())
                        || (history.contains(snapshot.parentId())
                                && !snapshot.summary().containsKey(ERASURE_ID)))) {
            throw Obstacles.overtaken(table.name(), "someone built on an old snapshot");
        }
        return metadata;
    }

    private static void dropStatisticsWithoutSnapshot(Table latest) {
        for (StatisticsFile file : latest.statisticsFiles()) {
            if (latest.snapshot(file.snapshotId()) == null) {
                latest.updateStatistics().removeStatistics(file.snapshotId()).commit();
            }
        }
        for (PartitionStatisticsFile file : latest.partitionStatisticsFiles()) {
            if (latest.snapshot(file.snapshotId()) == null) {
                latest.updatePartitionStatistics()
                        .removePartitionStatistics(file.snapshotId())
                        .commit();
            }
        }
    }

    /** No update removes entries from the log, but a lower limit does. */
    private void cutLog(Set<String> oldLog) {
        Commits.change(table, latest -> {
            restoreLogLimit(latest);
            latest.updateProperties()
                    .set(
                            SAVED_LOG_LIMIT,
                            latest.properties().getOrDefault(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, ""))
                    .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1")
                    .commit();
            restoreLogLimit(latest);
            Obstacles obstacles = new Obstacles(table.name());
            obstacles.add(
                    "Its catalog keeps old metadata files in the log",
                    Sets.intersection(oldLog, logOf(Commits.metadata(latest))),
                    "Use the catalog's own maintenance");
            obstacles.requireNone();
        });
    }

    private static void restoreLogLimit(Table latest) {
        String saved = latest.properties().get(SAVED_LOG_LIMIT);
        if (saved != null) {
            UpdateProperties update = latest.updateProperties().remove(SAVED_LOG_LIMIT);
            (saved.isEmpty()
                            ? update.remove(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX)
                            : update.set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, saved))
                    .commit();
        }
    }

    private static Set<String> logOf(TableMetadata metadata) {
        return metadata.previousFiles().stream()
                .map(TableMetadata.MetadataLogEntry::file)
                .collect(Collectors.toSet());
    }

    private void requireNoRefs(TableMetadata metadata) {
        Obstacles obstacles = new Obstacles(table.name());
        addRefs(metadata, obstacles);
        obstacles.requireNone();
    }

    private void commit(PendingUpdate<?> update) {
        try {
            update.commit();
        } catch (ValidationException | IllegalArgumentException e) {
            throw Obstacles.overtaken(table.name(), "it was changed (%s)".formatted(TableErrors.describe(e)));
        }
    }

    private PrestoException rowsDeleted() {
        return Obstacles.overtaken(table.name(), "rows were deleted");
    }
}
