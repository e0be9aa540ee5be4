package io.prestolakehouse.iceberg.commit;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.compat.LostRefs;
import io.prestolakehouse.iceberg.compat.ManifestIO;
import io.prestolakehouse.iceberg.compat.NameOwners;
import io.prestolakehouse.iceberg.encryption.TableEncryption;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.CommitGate;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** Where Iceberg's library reads and swaps a table's metadata: in the connector's catalog. Serves one commit. */
final class CatalogOperations implements TableOperations {
    private static final Logger LOG = Logger.get(CatalogOperations.class);

    private final SchemaTableName name;
    private final IcebergServices services;
    private final QueryContext context;
    private final FileIO fileIo;
    private final CommitGate gate;
    private final Consumer<TableMetadata> check;
    /** The latest that was read. While the table is being created, it is the first, which has no file yet. */
    private TableMetadata known;

    private boolean stale;

    CatalogOperations(
            SchemaTableName name,
            TableMetadata known,
            IcebergServices services,
            QueryContext context,
            CommitGate gate,
            Consumer<TableMetadata> check) {
        this.name = name;
        this.known = known;
        this.services = services;
        this.context = context;
        this.fileIo = new ManifestIO(new StorageFileIO(context.storage()), () -> {});
        this.gate = gate;
        this.check = check;
    }

    @Override
    public @Nullable TableMetadata current() {
        if (stale) {
            return refresh();
        }
        return known.metadataFileLocation() == null ? null : known;
    }

    @Override
    public TableMetadata refresh() {
        TableMetadata latest = latest().orElseThrow(() -> Commits.conflict(name, "It was dropped or renamed"));
        // Early writers recorded no UUID.
        if (known.uuid() == null
                ? !known.location().equals(latest.location())
                : !known.uuid().equals(latest.uuid())) {
            throw Commits.nameReused(name);
        }
        known = latest;
        stale = false;
        return latest;
    }

    /** Once the swap may have happened, throws {@link CommitStateUnknownException} or nothing, except after an expiry. */
    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
        if (base == next) {
            return;
        }
        CommitProtocol.Attempt request = prepare(base, base == null ? next : NameOwners.keep(base, next));
        CommitAttempt attempt = new CommitAttempt(gate, request::send, () -> findOutcome(request));
        stale = true;
        SwapOutcome outcome = attempt.run();
        cleanUp(request, outcome);
        if (outcome != SwapOutcome.APPLIED) {
            throw attempt.failure(outcome);
        }
        if (base != null && request.passesOtherCommits()) {
            restoreLostRefs(base, LostRefs.removedSnapshots(next));
        }
    }

    /** Checks a change, and does all that has no effect on the table. */
    CommitProtocol.Attempt prepare(@Nullable TableMetadata base, TableMetadata next) {
        if (base != null) {
            TableEncryption.refuseChange(name, base);
            check.accept(base);
            checkParents(base, next);
        }
        Sets.difference(
                        IcebergProperties.directories(next),
                        base == null ? Set.of() : IcebergProperties.directories(base))
                .forEach(context.storage()::checkAllowed);
        return services.protocols().commitProtocol(context).prepare(name, Optional.ofNullable(base), next);
    }

    SwapOutcome findOutcome(CommitProtocol.Attempt request) {
        return latest().map(request::findOutcome).orElse(SwapOutcome.UNKNOWN);
    }

    void cleanUp(CommitProtocol.Attempt request, SwapOutcome outcome) {
        try {
            request.cleanUp(outcome);
        } catch (RuntimeException e) {
            LOG.warn("Left a metadata file of %s behind: %s", name, e.getMessage());
        }
    }

    /** Lets the library delete its manifests after any failure but an unknown outcome. */
    @Override
    public boolean requireStrictCleanup() {
        return false;
    }

    @Override
    public FileIO io() {
        return fileIo;
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return IcebergProperties.metadataDirectory(known).child(fileName).toString();
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(known.location(), known.properties());
    }

    /** If this fails, so does the expiry, before it deletes a file. A cancellation must not cost a tag. */
    private void restoreLostRefs(TableMetadata base, Set<Long> removed) {
        if (removed.isEmpty()) {
            return;
        }
        CatalogOperations repair =
                new CatalogOperations(name, base, services, context, CommitGate.UNLESS_INTERRUPTED, latest -> {});
        try {
            Cancellation.runRegardless(() -> LostRefs.find(
                            base,
                            removed,
                            repair.refresh(),
                            file -> IcebergTables.readMetadata(context.storage(), file))
                    .ifPresent(lost -> Tasks.foreach(repair)
                            .retry(TableProperties.COMMIT_NUM_RETRIES_DEFAULT)
                            .onlyRetryOn(CommitFailedException.class)
                            .run(operations -> {
                                TableMetadata latest = operations.refresh();
                                operations.commit(latest, lost.restoreIn(latest, operations::newSnapshotId));
                            })));
        } catch (RuntimeException e) {
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_CATALOG_ERROR,
                    "The snapshots of table %s were expired, but a branch or tag that was put on one of them meanwhile may be lost. No file was deleted. (%s)"
                            .formatted(name, TableErrors.describe(e)),
                    e);
        }
    }

    /** A snapshot built on a manifest list that has lost entries would make the loss permanent. */
    private void checkParents(TableMetadata base, TableMetadata next) {
        for (MetadataUpdate.AddSnapshot added : Iterables.filter(next.changes(), MetadataUpdate.AddSnapshot.class)) {
            Optional.ofNullable(added.snapshot().parentId())
                    .map(base::snapshot)
                    .ifPresent(new IcebergTable(name, base, services, context)::manifests);
        }
    }

    private Optional<TableMetadata> latest() {
        return context.catalog()
                .findTable(name)
                .filter(entry -> entry.format().equals(IcebergProperties.FORMAT_NAME))
                .map(entry -> entry.location().toString().equals(known.metadataFileLocation())
                        ? known
                        : IcebergTables.metadata(context.storage(), entry));
    }
}
