package io.prestolakehouse.iceberg;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.ErrorType;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.ViewNotFoundException;
import com.google.common.collect.Iterables;
import com.google.inject.Inject;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.catalog.View;
import io.prestolakehouse.core.catalog.Views;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageEntry;
import io.prestolakehouse.core.storage.StorageFileIO;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.iceberg.files.DroppedTable;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.view.ImmutableSQLViewRepresentation;
import org.apache.iceberg.view.ImmutableViewVersion;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.iceberg.view.ViewVersion;

/** Views in Iceberg's view format. Like a table, a view is a chain of metadata files and a pointer in the catalog. */
public final class IcebergViews implements Views {
    private static final Logger LOG = Logger.get(IcebergViews.class);

    private final TableCatalog catalog;
    private final Storage storage;
    private final StorageFileIO fileIo;

    @Inject
    public IcebergViews(TableCatalog catalog, Storage storage) {
        this.catalog = catalog;
        this.storage = storage;
        this.fileIo = new StorageFileIO(storage);
    }

    @Override
    public Optional<View> find(SchemaTableName name) {
        return catalog.findView(name).map(location -> {
            ViewMetadata metadata = read(name, location);
            ViewVersion version = metadata.currentVersion();
            Map<String, String> sql = new TreeMap<>();
            for (SQLViewRepresentation representation :
                    Iterables.filter(version.representations(), SQLViewRepresentation.class)) {
                sql.put(representation.dialect().toLowerCase(Locale.ROOT), representation.sql());
            }
            String schema = version.defaultNamespace().isEmpty()
                    ? name.getSchemaName()
                    : version.defaultNamespace().toString();
            return new View(
                    sql,
                    Optional.ofNullable(version.defaultCatalog()),
                    schema,
                    IcebergTypes.toStruct(metadata.schema()),
                    version.summary());
        });
    }

    @Override
    public void create(SchemaTableName name, View view, boolean replace) {
        Optional<String> existing = replace ? catalog.findView(name) : Optional.empty();
        ViewMetadata metadata = withVersion(
                name,
                existing.map(location -> ViewMetadata.buildFrom(read(name, location)))
                        .orElseGet(() -> first(name)),
                view);
        long number = existing.map(location -> Math.max(0, MetadataFiles.version(Locations.name(location))) + 1)
                .orElse(0L);
        String location = Locations.child(
                directory(metadata), String.format(Locale.ROOT, "%05d-%s.metadata.json", number, UUID.randomUUID()));
        ViewMetadataParser.write(metadata, fileIo.newOutputFile(location));
        try {
            if (!catalog.swapView(name, existing, location)) {
                throw new PrestoException(
                        StandardErrorCode.TRANSACTION_CONFLICT,
                        "View " + name + " was changed by someone else meanwhile. Run the statement again");
            }
        } catch (PrestoException e) {
            // Only a refusal is sure not to have taken effect.
            if (e.getErrorCode().getType() == ErrorType.USER_ERROR) {
                storage.delete(location);
            }
            throw e;
        }
    }

    @Override
    public void drop(SchemaTableName name) {
        String location = catalog.findView(name).orElseThrow(() -> new ViewNotFoundException(name));
        catalog.dropView(name);
        try {
            ViewMetadata metadata = read(name, location);
            if (catalog.identity().equals(metadata.properties().get(DroppedTable.OWNER))) {
                storage.list(directory(metadata)).stream()
                        .map(StorageEntry::location)
                        .filter(file -> file.endsWith(".metadata.json"))
                        .forEach(storage::delete);
                storage.deleteEmptyDirectories(metadata.location());
            }
        } catch (PrestoException e) {
            LOG.warn("View %s is dropped, but its files stay: %s", name, e.getMessage());
        }
    }

    private ViewMetadata.Builder first(SchemaTableName name) {
        return ViewMetadata.builder()
                .setLocation(catalog.newLocation(name))
                .setProperties(Map.of(DroppedTable.OWNER, catalog.identity()));
    }

    private static ViewMetadata withVersion(SchemaTableName name, ViewMetadata.Builder metadata, View view) {
        Schema schema =
                new Schema(IcebergTypes.toIceberg(view.columns()).asStructType().fields());
        ImmutableViewVersion.Builder version = ImmutableViewVersion.builder()
                .versionId(1)
                .schemaId(schema.schemaId())
                .timestampMillis(System.currentTimeMillis())
                .defaultCatalog(view.defaultCatalog().orElse(null))
                .defaultNamespace(Namespace.of(view.defaultSchema().split("\\.", -1)))
                .summary(view.notes());
        view.sqlByDialect()
                .forEach((dialect, sql) -> version.addRepresentations(ImmutableSQLViewRepresentation.builder()
                        .dialect(dialect)
                        .sql(sql)
                        .build()));
        try {
            return metadata.setCurrentVersion(version.build(), schema).build();
        } catch (IllegalStateException e) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Replacing view %s would take it away from another engine that uses it. Drop it first. (%s)"
                            .formatted(name, e.getMessage()),
                    e);
        }
    }

    private static String directory(ViewMetadata metadata) {
        return Locations.child(metadata.location(), MetadataFiles.DIRECTORY);
    }

    private ViewMetadata read(SchemaTableName name, String location) {
        try {
            return ViewMetadataParser.read(fileIo.newInputFile(location));
        } catch (RuntimeException e) {
            throw new PrestoException(
                    IcebergErrorCode.ICEBERG_INVALID_METADATA,
                    "Cannot read view %s from %s: %s".formatted(name, location, TableErrors.describe(e)),
                    e);
        }
    }
}
