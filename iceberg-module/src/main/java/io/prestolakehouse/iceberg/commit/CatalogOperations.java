package io.prestolakehouse.iceberg.commit;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.ErrorType;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.Iterables;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.core.catalog.SwapOutcome;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageFileIO;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.core.write.CommitGate;
import io.prestolakehouse.iceberg.IcebergServices;
import io.prestolakehouse.iceberg.IcebergTable;
import io.prestolakehouse.iceberg.IcebergTables;
import io.prestolakehouse.iceberg.ManifestIO;
import io.prestolakehouse.iceberg.MetadataFiles;
import io.prestolakehouse.iceberg.ddl.IcebergProperties;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/** Where Iceberg's library reads and swaps a table's metadata: in the connector's catalog. Serves one commit. */
final class CatalogOperations implements TableOperations {
    private static final Logger LOG = Logger.get(CatalogOperations.class);

    private final SchemaTableName name;
    private final IcebergServices services;
    private final TableCatalog catalog;
    private final Storage storage;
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
            CommitGate gate,
            Consumer<TableMetadata> check) {
        this.name = name;
        this.known = known;
        this.catalog = services.catalog();
        this.storage = services.storage();
        this.services = services;
        this.fileIo = new ManifestIO(new StorageFileIO(storage));
        this.gate = gate;
        this.check = check;
    }

    static PrestoException cancelled() {
        return new PrestoException(StandardErrorCode.USER_CANCELED, "The statement was cancelled before it committed");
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
            throw Commits.conflict(name, "Its name now belongs to another table");
        }
        known = latest;
        stale = false;
        return latest;
    }

    /** Throws {@link CommitStateUnknownException} or nothing once the swap may have happened. */
    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
        if (base == next) {
            return;
        }
        if (base != null) {
            check.accept(base);
            checkParents(base, next);
        }
        Attempt attempt =
                new Attempt(Optional.ofNullable(base).map(TableMetadata::metadataFileLocation), write(base, next));
        SwapOutcome outcome = SwapOutcome.UNKNOWN;
        try {
            outcome = attempt.run();
        } finally {
            stale = true;
            gate.leave(outcome);
        }
        switch (outcome) {
            case APPLIED -> quietly(() -> CatalogUtil.deleteRemovedMetadataFiles(fileIo, base, next));
            case UNKNOWN ->
                throw new CommitStateUnknownException(
                        attempt.failure.orElseGet(() -> new IllegalStateException("the catalog could not be asked")));
            case REJECTED -> {
                quietly(() -> storage.delete(attempt.location));
                throw attempt.failure.orElseGet(
                        () -> attempt.entered ? new CommitFailedException("Another commit came first") : cancelled());
            }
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
        return Locations.child(IcebergProperties.metadataDirectory(known), fileName);
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(known.location(), known.properties());
    }

    /** A snapshot built on a manifest list that has lost entries would make the loss permanent. */
    private void checkParents(TableMetadata base, TableMetadata next) {
        for (MetadataUpdate.AddSnapshot added : Iterables.filter(next.changes(), MetadataUpdate.AddSnapshot.class)) {
            Optional.ofNullable(added.snapshot().parentId())
                    .map(base::snapshot)
                    .ifPresent(new IcebergTable(name, base, services)::manifests);
        }
    }

    private Optional<TableMetadata> latest() {
        return catalog.findTable(name)
                .filter(entry -> entry.format().equals(EmbeddedCatalog.NATIVE_FORMAT))
                .map(entry -> entry.location().equals(known.metadataFileLocation())
                        ? known
                        : IcebergTables.readMetadata(storage, entry.location()));
    }

    private String write(@Nullable TableMetadata base, TableMetadata next) {
        long version =
                base == null ? 0 : Math.max(0, MetadataFiles.version(Locations.name(base.metadataFileLocation()))) + 1;
        String extension = TableMetadataParser.getFileExtension(
                next.property(TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT));
        String location = Locations.child(
                IcebergProperties.metadataDirectory(next),
                String.format(Locale.ROOT, "%05d-%s%s", version, UUID.randomUUID(), extension));
        try {
            TableMetadataParser.write(next, fileIo.newOutputFile(location));
        } catch (RuntimeException e) {
            quietly(() -> storage.delete(location));
            throw e;
        }
        return location;
    }

    private void quietly(Runnable cleanUp) {
        try {
            cleanUp.run();
        } catch (RuntimeException e) {
            LOG.warn("Left a metadata file of %s behind: %s", name, e.getMessage());
        }
    }

    /** One try at pointing the catalog at a new metadata file. */
    private final class Attempt {
        /** Absent when the table is being created. */
        private final Optional<String> expected;

        private final String location;
        private boolean entered;
        private Optional<RuntimeException> failure = Optional.empty();

        Attempt(Optional<String> expected, String location) {
            this.expected = expected;
            this.location = location;
        }

        SwapOutcome run() {
            boolean refused = true;
            try {
                if (swap()) {
                    return SwapOutcome.APPLIED;
                }
            } catch (RuntimeException e) {
                failure = Optional.of(e);
                refused = e instanceof PrestoException answer
                        && answer.getErrorCode().getType() == ErrorType.USER_ERROR;
            }
            if (!entered) {
                return SwapOutcome.REJECTED;
            }
            try {
                return settle(refused);
            } catch (RuntimeException e) {
                failure = failure.or(() -> Optional.of(e));
                return SwapOutcome.UNKNOWN;
            }
        }

        private boolean swap() {
            if (expected.isPresent()) {
                return catalog.swap(name, expected.get(), location, this::enter);
            }
            if (enter()) {
                catalog.register(name, new TableEntry.Located(EmbeddedCatalog.NATIVE_FORMAT, location));
            }
            return entered;
        }

        private boolean enter() {
            entered = entered || gate.enter();
            return entered;
        }

        /**
         * Looks for this commit in the table's chain of metadata files. Even a refusal is checked, since it may answer a
         * repeat of a request that had gone through.
         */
        private SwapOutcome settle(boolean refused) {
            List<String> chain = latest().stream()
                    .flatMap(metadata -> Stream.concat(
                            metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file),
                            Stream.of(metadata.metadataFileLocation())))
                    .toList();
            if (chain.contains(location)) {
                return SwapOutcome.APPLIED;
            }
            // While the pointer stands where it stood, a request that was not answered may still arrive.
            boolean overtaken = expected.filter(base -> chain.contains(base) && !base.equals(Iterables.getLast(chain)))
                    .isPresent();
            if (overtaken) {
                failure = Optional.empty();
            }
            return refused || overtaken ? SwapOutcome.REJECTED : SwapOutcome.UNKNOWN;
        }
    }
}
