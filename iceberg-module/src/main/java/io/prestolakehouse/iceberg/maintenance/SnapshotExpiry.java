package io.prestolakehouse.iceberg.maintenance;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.format.write.Retention;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Removes old snapshots, and the files that only they used. Iceberg's library chooses the snapshots. The files are
 * chosen here, because the library knows nothing of other tables and goes on past manifests that it cannot read.
 */
public final class SnapshotExpiry implements Expiry {
    private final IcebergTable table;
    private final Retention retention;
    private final Instant cutoff;
    private final List<Long> named;
    private final DeletionCandidates candidates;

    private SnapshotExpiry(IcebergTable table, Retention retention) {
        this.table = table;
        this.retention = retention;
        this.cutoff = retention.cutoff(Duration.ofMillis(table.metadata()
                .propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT)));
        this.named = retention.versions().stream()
                .map(version -> table.history().resolve(version, false).snapshotId())
                .toList();
        this.candidates = new DeletionCandidates(table.storage());
    }

    public static Expiry plan(IcebergTable table, Retention retention) {
        DeletionCandidates.checkAllowed(table);
        return TableErrors.reading(table.name(), () -> {
            SnapshotExpiry expiry = new SnapshotExpiry(table, retention);
            expiry.collectFilesOf(expiry.expiring());
            return expiry;
        });
    }

    public static boolean isDue(IcebergTable table, Retention retention) {
        return !table.catalog().keepsHistory()
                && table.metadata().propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT)
                && !new SnapshotExpiry(table, retention).expiring().isEmpty();
    }

    @Override
    public Collection<StorageEntry> files() {
        return candidates.files();
    }

    @Override
    public void run() {
        AtomicReference<TableMetadata> committed = new AtomicReference<>();
        Commits.change(table, latest -> {
            update(latest).commit();
            committed.set(Commits.metadata(latest));
        });
        // A commit since the plan, such as a new tag, may have saved some of the snapshots.
        if (!candidates.files().isEmpty()) {
            candidates.keepUsedBy(table.at(requireNonNull(committed.get())));
            try {
                candidates.delete(table.name(), table.context());
            } catch (StorageRefusedException e) {
                table.context()
                        .warnings()
                        .add(new PrestoWarning(
                                StandardWarningCode.PARTIAL_RESULT_WARNING,
                                "The snapshots are expired. " + e.getMessage()));
            }
        }
        SourcelessSpecs.removeUnused(table);
    }

    private List<Snapshot> expiring() {

        Table asRead = new BaseTable(
                new StaticTableOperations(table.metadata(), table.fileIo()),
                table.name().toString());
        List<Snapshot> expired;
        try {
            expired = update(asRead).apply();
        } catch (IllegalArgumentException e) {
            throw retention.invalid("in table %s: %s".formatted(table.name(), e.getMessage()));
        }
        expired.forEach(snapshot -> retention.checkOldEnough(
                "snapshot " + snapshot.snapshotId(), Instant.ofEpochMilli(snapshot.timestampMillis())));
        return expired;
    }

    private ExpireSnapshots update(Table target) {
        ExpireSnapshots update =
                target.expireSnapshots().cleanupLevel(CleanupLevel.NONE).expireOlderThan(cutoff.toEpochMilli());
        retention.retainLast().ifPresent(update::retainLast);
        named.forEach(update::expireSnapshotId);
        return update;
    }

    private void collectFilesOf(List<Snapshot> expired) {
        if (expired.isEmpty()) {
            return;
        }
        IcebergTable afterwards = table.at(TableMetadata.buildFrom(table.metadata())
                .removeSnapshots(expired)
                .discardChanges()
                .withMetadataLocation(table.metadata().metadataFileLocation())
                .build());
        Set<Location> unused = new HashSet<>(StatisticsFileSearch.of(table, expired));
        DeletionCandidates.forEachUsed(table, unused::add);
        DeletionCandidates.forEachUsed(afterwards, unused::remove);

        Storage storage = table.storage();
        Predicate<Location> isOwn = TableDirectories.of(table).holding(storage);
        for (Location location : unused) {
            Location canonical = storage.canonical(location);
            if (isOwn.test(canonical)) {
                StorageRefusedException.ifAllowed(() -> storage.stat(location))
                        .flatMap(file -> file)
                        .ifPresent(file -> candidates.add(canonical, file));
            }
        }
        // What is left may still be in use under another spelling.
        candidates.keepUsedBy(afterwards);
        candidates.keepUsedByOthersThan(table);
    }
}
