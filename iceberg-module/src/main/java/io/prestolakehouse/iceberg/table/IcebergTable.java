package io.prestolakehouse.iceberg.table;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.compat.ManifestIO;
import io.prestolakehouse.iceberg.encryption.TableEncryption;
import io.prestolakehouse.iceberg.metadata.SnapshotHistory;
import io.prestolakehouse.iceberg.protocol.PlanningProtocol;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * An Iceberg table at one metadata file: its name, its metadata, and access to the files that the metadata names. It acts
 * for the user who opened it, on any thread, so it must not outlive that user's transaction.
 */
public final class IcebergTable {
    private final SchemaTableName name;
    private final TableMetadata metadata;
    private final IcebergServices services;
    private final QueryContext context;
    private final Optional<Relocation> relocation;
    private final Optional<PlanningProtocol> planning;
    private final Optional<Staging> staging;
    private final boolean countsPlanning;
    private final Optional<TableEncryption> encryption;
    private final FileIO files;

    public IcebergTable(SchemaTableName name, TableMetadata metadata, IcebergServices services, QueryContext context) {
        this(
                name,
                metadata,
                services,
                context,
                Relocation.detect(metadata, context.storage()),
                Optional.empty(),
                Optional.empty(),
                false);
    }

    private IcebergTable(
            SchemaTableName name,
            TableMetadata metadata,
            IcebergServices services,
            QueryContext context,
            Optional<Relocation> relocation,
            Optional<PlanningProtocol> planning,
            Optional<Staging> staging,
            boolean countsPlanning) {
        this.name = name;
        this.metadata = metadata;
        this.services = services;
        this.context = context;
        this.relocation = relocation;
        this.planning = planning;
        this.staging = staging;
        this.countsPlanning = countsPlanning;
        this.encryption = TableEncryption.of(metadata, services.keys(), context);
        // The cache lies below the decryption, so it holds no key and no plain byte of an encrypted file.
        FileIO stored = new StorageFileIO(services.cachedStorage(context), this::actualLocation);
        this.files = new ManifestIO(
                encryption.map(keys -> keys.decrypting(stored)).orElse(stored),
                () -> countPlanning(Counter.MANIFESTS_OPENED, 1));
    }

    public SchemaTableName name() {
        return name;
    }

    public TableMetadata metadata() {
        return metadata;
    }

    public IcebergServices services() {
        return services;
    }

    public QueryContext context() {
        return context;
    }

    /** It passes no cache. */
    public Storage storage() {
        return context.storage();
    }

    public TableCatalog catalog() {
        return context.catalog();
    }

    /** Present if only the catalog's server may plan the table's scans. */
    public Optional<PlanningProtocol> planning() {
        return planning;
    }

    IcebergTable with(Optional<PlanningProtocol> server) {
        return new IcebergTable(name, metadata, services, context, relocation, server, staging, countsPlanning);
    }

    /** Present if the table is as a transaction has it, whose commits stay with it. */
    public Optional<Staging> staging() {
        return staging;
    }

    /** The table as one statement of a transaction sees it. */
    public IcebergTable stagedBy(Staging transaction, TableMetadata staged, QueryContext statement) {
        return new IcebergTable(
                name, staged, services, statement, relocation, planning, Optional.of(transaction), false);
    }

    /** Fails if the table's manifests are the server's alone to read. */
    public void checkPlannedByClient(String what) {
        if (planning.isPresent()) {
            throw TableErrors.plannedByServer(name, what);
        }
    }

    /** An append copies its parent's manifest list, which a server that plans scans need not let anyone read. */
    public void checkAppendableTo(Snapshot parent) {
        try {
            new SnapshotManifests(parent, files, metadata).list();
        } catch (RuntimeException e) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "An INSERT into table %s must read its manifest list. Have the catalog grant that, or allow planning by clients. (%s)"
                            .formatted(name, TableErrors.describe(e)),
                    e);
        }
    }

    /** It reads through the cache of metadata. Fails for a table that the server plans. */
    public FileIO fileIo() {
        checkPlannedByClient("reading its manifests");
        return files;
    }

    /** The same table for the same user, under the switches and counters of the query that plans a scan of it. */
    public IcebergTable plannedBy(QueryContext query) {
        return new IcebergTable(name, metadata, services, query.asUserOf(context), relocation, planning, staging, true);
    }

    /** Counts only after {@link #plannedBy}: estimates and commits walk the same manifests, and would blur a scan's counts. */
    public void countPlanning(Counter counter, long amount) {
        if (countsPlanning) {
            context.count(counter, amount);
        }
    }

    /** The same table with other metadata, such as a later commit's. */
    public IcebergTable at(TableMetadata other) {
        return new IcebergTable(
                name, other, services, context, Relocation.detect(other, context.storage()), planning, staging, false);
    }

    /** Tells one of its snapshots, under its present schemas and specs, from all others. */
    public String identityOf(Snapshot snapshot) {
        return metadata.metadataFileLocation() + "@" + snapshot.snapshotId();
    }

    public SnapshotHistory history() {
        return new SnapshotHistory(name, metadata);
    }

    /** Fails if the snapshot's manifest list is damaged. */
    public List<ManifestFile> manifests(Snapshot snapshot) {
        return new SnapshotManifests(snapshot, fileIo(), metadata).list();
    }

    public boolean isEncrypted() {
        return TableEncryption.isEncrypted(metadata);
    }

    /** Empty for a plain file. That may carry key metadata too, which means nothing in a table without a key. */
    public Optional<String> sealedKey(ContentFile<?> file, Location actualLocation) {
        return encryption.flatMap(keys -> keys.seal(file, actualLocation));
    }

    public boolean isMoved() {
        return relocation.isPresent();
    }

    /** The directory where the table lies now. */
    public Location location() {
        return relocation.map(Relocation::actualRoot).orElseGet(() -> Location.of(metadata.location()));
    }

    /** Where a file that the metadata names lies now. */
    public Location actualLocation(Location recordedLocation) {
        return relocation.map(moved -> moved.actual(recordedLocation)).orElse(recordedLocation);
    }

    public void checkWritable() {
        if (isMoved()) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Table %s was moved away from %s and is read-only. Call relocate_table to make it writable where it lies"
                            .formatted(name, metadata.location()));
        }
        TableEncryption.refuseChange(name, metadata);
    }

    /** Empty for the present of a table without commits. */
    public Optional<Snapshot> resolve(TableSelection selection) {
        return selection
                .version()
                .map(version -> history().resolve(version, selection.ownSchema()))
                .or(() -> Optional.ofNullable(metadata.currentSnapshot()));
    }
}
