package io.prestolakehouse.iceberg.table;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.prestolakehouse.iceberg.metadata.IcebergErrorCode.ICEBERG_INVALID_METADATA;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.inject.Inject;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.LoadedTable;
import io.prestolakehouse.iceberg.protocol.PlanningProtocol;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** Opens Iceberg tables. Each keeps the context that it was opened in. */
public final class IcebergTables {
    private final IcebergServices services;

    @Inject
    public IcebergTables(IcebergServices services) {
        this.services = services;
    }

    /** The table that has this name now. Fails if there is none, or if it has another format. */
    public IcebergTable open(SchemaTableName name, QueryContext context) {
        TableEntry entry = TableEntry.require(name, context.catalog().findTable(name));
        if (!entry.format().equals(IcebergProperties.FORMAT_NAME)) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Table %s is a %s table; this works on Iceberg tables only".formatted(name, entry.format()));
        }
        return TableErrors.reading(name, () -> open(name, entry, context));
    }

    public IcebergTable open(SchemaTableName name, TableEntry entry, QueryContext context) {
        IcebergTable table = new IcebergTable(name, metadata(services.cachedStorage(context), entry), services, context)
                .with(PlanningProtocol.of(entry));
        if (table.metadata().formatVersion() > IcebergProperties.MAX_FORMAT_VERSION) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Table %s has Iceberg format version %d; versions 1 to %d are supported"
                            .formatted(name, table.metadata().formatVersion(), IcebergProperties.MAX_FORMAT_VERSION));
        }
        if (table.isMoved() && !services.config().isAllowMovedTables()) {
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_MOVED_TABLE,
                    "Table %s lies in %s, but its metadata points at %s. Call relocate_table with its location to make it writable there, or set lakehouse.allow-moved-tables=true in the catalog file to only read it"
                            .formatted(name, table.location(), table.metadata().location()));
        }
        return table;
    }

    public static TableMetadata metadata(Storage storage, TableEntry entry) {
        return entry instanceof LoadedTable loaded ? loaded.metadata() : readMetadata(storage, entry.location());
    }

    public static TableMetadata readMetadata(Storage storage, Location location) {
        try {
            return TableMetadataParser.read(new StorageFileIO(storage), location.toString());
        } catch (PrestoException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new PrestoException(
                    ICEBERG_INVALID_METADATA,
                    "Metadata file %s is unreadable: %s".formatted(location, TableErrors.describe(e)),
                    e);
        }
    }
}
