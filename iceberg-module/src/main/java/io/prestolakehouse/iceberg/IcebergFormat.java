package io.prestolakehouse.iceberg;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.prestolakehouse.iceberg.IcebergErrorCode.ICEBERG_INVALID_METADATA;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.inject.Inject;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.LakehouseErrorCode;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.schema.FieldMapping;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageFileIO;
import io.prestolakehouse.core.table.Table;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.core.table.TableFormat;
import io.prestolakehouse.core.table.TableView;
import io.prestolakehouse.iceberg.deletes.DeleteLoader;
import io.prestolakehouse.iceberg.deletes.Deletes;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** Apache Iceberg. A catalog keeps the location of a table's current metadata file. */
public final class IcebergFormat implements TableFormat {
    private static final int NEWEST_FORMAT_VERSION = 3;

    private final Storage storage;
    private final DataFiles files;
    private final MetadataFiles metadataFiles;
    private final boolean allowMovedTables;

    @Inject
    public IcebergFormat(IcebergConfig config, Storage storage, DataFiles files) {
        this.storage = storage;
        this.files = files;
        this.metadataFiles = new MetadataFiles(storage);
        this.allowMovedTables = config.isAllowMovedTables();
    }

    @Override
    public String name() {
        return EmbeddedCatalog.NATIVE_FORMAT;
    }

    @Override
    public Map<Switch, Boolean> switches() {
        return Map.of();
    }

    @Override
    public boolean isAt(String location) {
        return !metadataFiles.at(location).isEmpty();
    }

    @Override
    public String locate(SchemaTableName name, String location, Optional<String> metadataFile) {
        String chosen = metadataFiles.choose(location, metadataFile);
        open(name, new TableEntry.Located(name(), chosen)).snapshot(TableView.CURRENT);
        return chosen;
    }

    @Override
    public Table open(SchemaTableName name, TableEntry entry) {
        TableMetadata metadata = readMetadata(entry.location());
        if (metadata.formatVersion() > NEWEST_FORMAT_VERSION) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Table %s has Iceberg format version %d; versions 1 to %d are supported"
                            .formatted(name, metadata.formatVersion(), NEWEST_FORMAT_VERSION));
        }
        Optional<Relocation> relocation = Relocation.detect(metadata, storage);
        if (relocation.isPresent() && !allowMovedTables) {
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_MOVED_TABLE,
                    "Table %s lies in %s, but its metadata points at %s. Set lakehouse.allow-moved-tables=true in the catalog file to read it where it lies"
                            .formatted(name, relocation.get().actualRoot(), metadata.location()));
        }
        return new IcebergTable(name, metadata, relocation, storage);
    }

    @Override
    public RowChanges rowChanges(TaskRequest request) {
        return new DeleteLoader(
                files,
                Json.read(request.scanDetails(), FieldMapping.class),
                Json.read(request.task().details(), Deletes.class),
                request.context());
    }

    private TableMetadata readMetadata(String location) {
        try {
            return TableMetadataParser.read(new StorageFileIO(storage), location);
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
