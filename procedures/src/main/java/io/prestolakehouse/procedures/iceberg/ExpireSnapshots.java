package io.prestolakehouse.procedures.iceberg;

import static com.facebook.presto.common.type.StandardTypes.INTEGER;
import static com.facebook.presto.common.type.StandardTypes.TIMESTAMP;
import static io.prestolakehouse.procedures.SystemProcedure.optional;
import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.procedure.Procedure;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.inject.Inject;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageEntry;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.core.write.Expiry;
import io.prestolakehouse.iceberg.IcebergTable;
import io.prestolakehouse.iceberg.IcebergTables;
import io.prestolakehouse.procedures.Arguments;
import io.prestolakehouse.procedures.DeletingProcedure;
import io.prestolakehouse.procedures.SystemProcedure;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.BaseTable;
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
final class ExpireSnapshots implements DeletingProcedure {
    private static final String NAME = "expire_snapshots";
    private static final String RETAIN_LAST = "retain_last";
    private static final String SNAPSHOT_IDS = "snapshot_ids";

    private final IcebergTables tables;
    private final OtherFormats otherFormats;
    private final MinimumAge minimumAge;

    @Inject
    ExpireSnapshots(IcebergTables tables, OtherFormats otherFormats, CleanupConfig config) {
        this.otherFormats = otherFormats;
        this.tables = tables;
        this.minimumAge = new MinimumAge(NAME, CleanupConfig.EXPIRY_MIN_AGE, config.getExpiryMinAge());
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(
                optional(MinimumAge.OLDER_THAN, TIMESTAMP),
                optional(RETAIN_LAST, INTEGER),
                optional(SNAPSHOT_IDS, "array(bigint)"));
    }

    @Override
    public List<PropertyMetadata<?>> sessionProperties() {
        return List.of(minimumAge.sessionProperty());
    }

    @Override
    public Collection<StorageEntry> filesToDelete(ConnectorSession session, Arguments arguments) {
        return ofOtherFormat(session, arguments)
                .map(Expiry::files)
                .orElseGet(() -> plan(session, arguments).garbage().files());
    }

    @Override
    public void call(ConnectorSession session, Arguments arguments) {
        ofOtherFormat(session, arguments).ifPresentOrElse(Expiry::run, () -> expire(session, arguments));
    }

    private Optional<Expiry> ofOtherFormat(ConnectorSession session, Arguments arguments) {
        return otherFormats.writable(arguments.table()).map(table -> {
            if (!arguments.list(SNAPSHOT_IDS, Long.class).isEmpty()) {
                throw arguments.invalid(
                        "%s is for Iceberg tables, and %s is none".formatted(SNAPSHOT_IDS, arguments.table()));
            }
            return table.planExpiry(
                    minimumAge.cutoff(session, arguments, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT),
                    retainLast(arguments));
        });
    }

    private static int retainLast(Arguments arguments) {
        int count = arguments.optional(RETAIN_LAST, Integer.class).orElse(1);
        if (count < 1) {
            throw arguments.invalid(RETAIN_LAST + " must be at least 1");
        }
        return count;
    }

    private void expire(ConnectorSession session, Arguments arguments) {
        Plan plan = plan(session, arguments);
        IcebergTable table = plan.table();
        AtomicReference<TableMetadata> committed = new AtomicReference<>();
        table.change(latest -> {
            expiry(latest, plan.cutoff(), arguments).commit();
            committed.set(Snapshots.metadata(latest));
        });
        // A commit since the plan, such as a new tag, may have saved some of the snapshots.
        if (!plan.garbage().files().isEmpty()) {
            plan.garbage()
                    .keepUsedBy(new IcebergTable(table.name(), requireNonNull(committed.get()), table.services()));
            plan.garbage().delete(table.name());
        }
    }

    private record Plan(IcebergTable table, Instant cutoff, Garbage garbage) {}

    private Plan plan(ConnectorSession session, Arguments arguments) {
        IcebergTable table = tables.open(arguments.table());
        Garbage.checkAllowed(table);
        return TableErrors.reading(table.name(), () -> {
            long defaultAgeMillis = table.metadata()
                    .propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
            Instant cutoff = minimumAge.cutoff(session, arguments, defaultAgeMillis);
            List<Snapshot> expired = expiring(table, cutoff, arguments);
            expired.forEach(snapshot -> minimumAge.check(
                    session,
                    arguments,
                    "snapshot " + snapshot.snapshotId(),
                    Instant.ofEpochMilli(snapshot.timestampMillis())));
            return new Plan(table, cutoff, usedOnlyBy(expired, table));
        });
    }

    private static List<Snapshot> expiring(IcebergTable table, Instant cutoff, Arguments arguments) {
        retainLast(arguments);
        Table asRead = new BaseTable(
                new StaticTableOperations(table.metadata(), table.fileIo()),
                table.name().toString());
        arguments.list(SNAPSHOT_IDS, Long.class).forEach(id -> Snapshots.existing(table.name(), asRead, id));
        try {
            return expiry(asRead, cutoff, arguments).apply();
        } catch (IllegalArgumentException e) {
            throw arguments.invalid("in table %s: %s".formatted(table.name(), e.getMessage()));
        }
    }

    private static org.apache.iceberg.ExpireSnapshots expiry(Table table, Instant cutoff, Arguments arguments) {
        org.apache.iceberg.ExpireSnapshots expiry =
                table.expireSnapshots().cleanupLevel(CleanupLevel.NONE).expireOlderThan(cutoff.toEpochMilli());
        arguments.optional(RETAIN_LAST, Integer.class).ifPresent(expiry::retainLast);
        arguments.list(SNAPSHOT_IDS, Long.class).forEach(expiry::expireSnapshotId);
        return expiry;
    }

    private static Garbage usedOnlyBy(List<Snapshot> expired, IcebergTable table) {
        Storage storage = table.services().storage();
        Garbage garbage = new Garbage(storage);
        if (expired.isEmpty()) {
            return garbage;
        }
        Set<String> unused = new HashSet<>();
        Garbage.forEachUsed(table, unused::add);
        IcebergTable afterwards = without(expired, table);
        Garbage.forEachUsed(afterwards, unused::remove);
        // A file outside the table's directories was adopted from somewhere, and may have other owners.
        List<String> directories = TableDirectories.of(table).canonical(storage);
        for (String location : unused) {
            String canonical = storage.canonical(location);
            if (directories.stream().anyMatch(directory -> Locations.isInside(canonical, directory))) {
                storage.stat(location).ifPresent(file -> garbage.add(canonical, file));
            }
        }
        // What is left may still be in use under another spelling.
        garbage.keepUsedBy(afterwards);
        garbage.keepUsedByOthersThan(table);
        return garbage;
    }

    private static IcebergTable without(List<Snapshot> expired, IcebergTable table) {
        TableMetadata metadata = TableMetadata.buildFrom(table.metadata())
                .removeSnapshots(expired)
                .discardChanges()
                .withMetadataLocation(table.metadata().metadataFileLocation())
                .build();
        return new IcebergTable(table.name(), metadata, table.services());
    }
}
