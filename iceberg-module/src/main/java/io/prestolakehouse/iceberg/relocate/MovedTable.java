package io.prestolakehouse.iceberg.relocate;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.encryption.TableEncryption;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.CommitGate;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** Gives a moved table metadata that names its files where they lie. It only adds files, and only in the new place. */
public record MovedTable(SchemaTableName name, IcebergServices services, QueryContext context) {
    /** The root that a user means by a table's root, its metadata directory or a file in that. */
    public static Location rootOf(Location location) {
        Location directory = location.name().contains(".metadata.json") ? location.parent() : location;
        return directory.name().equals(MetadataFiles.DIRECTORY) ? directory.parent() : directory;
    }

    /** For a name that is free. {@code check} may refuse the table before anything is written. */
    public void register(Location location, Optional<String> metadataFile, Consumer<IcebergTable> check) {
        TableCatalog catalog = context.catalog();
        if (!catalog.hasSchema(name.getSchemaName())) {
            throw new SchemaNotFoundException(
                    name.getSchemaName(), "Schema " + name.getSchemaName() + " not found. Make it with CREATE SCHEMA");
        }
        List<Location> written = new ArrayList<>();
        Location current = catalog.inspecting(name, location, () -> {
            MetadataFiles files = new MetadataFiles(context.storage());
            if (files.at(location).isEmpty()) {
                throw invalid("There is no Iceberg table at %s. Give a table's root or its metadata directory"
                        .formatted(location));
            }
            Location chosen = files.choose(location, metadataFile, context.warnings());
            IcebergTable table = open(chosen);
            check.accept(table);
            if (!table.isMoved()) {
                // An earlier call may have come this far.
                context.storage().checkAllowed(table.location());
                IcebergProperties.directories(table.metadata()).forEach(context.storage()::checkAllowed);
                return chosen;
            }
            try {
                TableMetadata next = new RelocatedMetadata(table, written).build();
                Cancellation.check();
                return new PointerSwap(catalog, context.storage()).write(Optional.of(chosen), next);
            } catch (RuntimeException e) {
                delete(written, e);
                throw e;
            }
        });
        // From here on the directory holds a whole table, which stays whatever the catalog says.
        Cancellation.check();
        catalog.register(name, new TableEntry.Located(IcebergProperties.FORMAT_NAME, current));
    }

    /**
     * For a table of the catalog. Without a location, its entry must lead to the new place already. {@code check} may refuse
     * the table before anything is written.
     */
    public void repoint(TableEntry entry, Optional<Location> location, Consumer<IcebergTable> check) {
        if (!entry.format().equals(IcebergProperties.FORMAT_NAME)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Table %s is a %s table, which can lie anywhere; this works on Iceberg tables only. If it has moved, unregister it and register it again"
                            .formatted(name, entry.format()));
        }
        Location expected = entry.location();
        IcebergTable table = open(
                location.map(directory -> sameVersionIn(directory, expected)).orElse(expected));
        if (!table.isMoved()) {
            if (!context.storage()
                    .canonical(MetadataFiles.locationOf(table.metadata()))
                    .equals(context.storage().canonical(expected))) {
                throw invalid("The table at %s has not moved. Unregister this one, and register that"
                        .formatted(table.location()));
            }
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "Table %s lies where its metadata says, so nothing was changed".formatted(name)));
            return;
        }
        checkCatalogAllows(expected, table.location());
        check.accept(table);
        List<Location> written = new ArrayList<>();
        try {
            TableMetadata next = new RelocatedMetadata(table, written).build();
            // A commit deletes the files that leave its base's log, and those of the real base are the original's.
            TableMetadata base = TableMetadataParser.fromJson(expected.toString(), TableMetadataParser.toJson(next));
            Commits.run(table.at(base), CommitGate.UNLESS_INTERRUPTED, latest -> {}, latest -> {
                if (!MetadataFiles.locationOf(Commits.metadata(latest)).equals(expected)) {
                    throw Commits.conflict(name, "It has a later version");
                }
                ((HasTableOperations) latest).operations().commit(base, next);
            });
        } catch (RuntimeException e) {
            if (!TableErrors.isOutcomeUnknown(e)) {
                delete(written, e);
            }
            throw e;
        }
    }

    private void checkCatalogAllows(Location current, Location root) {
        Storage storage = context.storage();
        if (!services.protocols().commitProtocol(context).takesWholeMetadata()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Its catalog lets no client change the paths of a table. Call unregister_table, and then relocate_table with the location "
                            + root);
        }
        if (context.catalog().isNamedBy(name, rootOf(current))
                && !storage.canonical(rootOf(current)).equals(storage.canonical(root))) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "In this catalog it is its directory %s. Relocate the copy under another name"
                            .formatted(rootOf(current)));
        }
    }

    /** Any other version would lose commits, or bring in those of another table. */
    private Location sameVersionIn(Location location, Location current) {
        Location file = rootOf(location).child(MetadataFiles.DIRECTORY).child(current.name());
        Storage storage = context.storage();
        if (storage.stat(file).isEmpty()) {
            throw invalid("%s lacks the table's current metadata file, %s. Copy the table again"
                    .formatted(location, current.name()));
        }
        if (MetadataFiles.isVersionFile(current.name())
                && storage.stat(current).isPresent()
                && !Objects.equals(
                        IcebergTables.readMetadata(storage, current).uuid(),
                        IcebergTables.readMetadata(storage, file).uuid())) {
            throw invalid("%s holds another table. Relocate that under a name of its own".formatted(location));
        }
        return file;
    }

    private IcebergTable open(Location metadataFile) {
        TableMetadata metadata = IcebergTables.readMetadata(context.storage(), metadataFile);
        TableEncryption.refuseChange(name, metadata);
        if (metadata.formatVersion() > IcebergProperties.MAX_FORMAT_VERSION) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "It has Iceberg format version %d; versions 1 to %d are supported"
                            .formatted(metadata.formatVersion(), IcebergProperties.MAX_FORMAT_VERSION));
        }
        return new IcebergTable(name, metadata, services, context);
    }

    private void delete(List<Location> files, RuntimeException failure) {
        try {
            Cancellation.runRegardless(() -> files.forEach(context.storage()::delete));
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }

    private static PrestoException invalid(String problem) {
        return new PrestoException(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT, problem);
    }
}
