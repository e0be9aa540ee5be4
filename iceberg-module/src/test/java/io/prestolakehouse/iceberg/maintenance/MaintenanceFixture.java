package io.prestolakehouse.iceberg.maintenance;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.catalogs.embedded.CatalogConfig;
import io.prestolakehouse.catalogs.embedded.EmbeddedCatalogFactory;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.iceberg.table.TestServices;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.testing.context.TestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;

/** An embedded catalog whose tables Iceberg's library makes, and the connector's deletions from its table {@code t}. */
final class MaintenanceFixture implements AutoCloseable {
    static final SchemaTableName NAME = new SchemaTableName("s", "t");
    static final Schema SCHEMA = new Schema(
            Types.NestedField.optional(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "part", Types.LongType.get()));

    private final Map<Location, Runnable> beforeOpening = new ConcurrentHashMap<>();
    private final EmbeddedCatalogFactory catalogs;
    private QueryContext context;
    private final JdbcCatalog library;
    private final IcebergTables tables;

    MaintenanceFixture(Path warehouse) {
        this(warehouse, new LocalStorage(), UnaryOperator.identity());
    }

    /** The connector, but not the library, goes through this storage and this view of the catalog. */
    MaintenanceFixture(Path warehouse, Storage local, UnaryOperator<TableCatalog> catalog) {
        Storage storage = new ForwardingStorage() {
            @Override
            protected Storage storageOf(Location location) {
                return local;
            }

            @Override
            public StorageInput open(Location location) {
                Optional.ofNullable(beforeOpening.remove(location)).ifPresent(Runnable::run);
                return local.open(location);
            }
        };
        catalogs = new EmbeddedCatalogFactory(new CatalogConfig().setWarehouse(warehouse.toString()));
        context = TestContext.on(storage)
                .catalog(query -> catalog.apply(catalogs.open(query)))
                .build();
        if (!context.catalog().hasSchema("s")) {
            context.catalog().createSchema("s", Optional.empty());
        }
        tables = new IcebergTables(TestServices.of(PointerSwap::of));
        library = new JdbcCatalog(ignored -> new StorageFileIO(new LocalStorage()), null, false);
        library.initialize(
                "lakehouse",
                Map.of("uri", "jdbc:sqlite:" + warehouse.resolve("catalog.db"), "warehouse", warehouse.toString()));
    }

    /** Marked as created by this connector, but not as having begun in an empty location. */
    Table create(String name, Path location) {
        return library.createTable(
                TableIdentifier.of("s", name),
                SCHEMA,
                PartitionSpec.unpartitioned(),
                location.toString(),
                Map.of(IcebergProperties.CREATED_IN, context.catalog().identity()));
    }

    JdbcCatalog library() {
        return library;
    }

    void setCache(boolean on) {
        context = context.with(Switch.SHARED_FILES_CACHE, on);
    }

    /** Runs the action when the connector next opens the file. */
    void beforeOpening(String location, Runnable action) {
        beforeOpening.put(Location.of(location), action);
    }

    /** Of any age. */
    List<Path> orphans() {
        return paths(new OrphanSearch(Map.of(), tables.open(NAME, context), Instant.MAX)
                .run()
                .files());
    }

    /** Those of these files that would go once the table no longer refers to them. */
    List<Path> expirable(Path... files) {
        IcebergTable table = tables.open(NAME, context);
        Storage storage = table.storage();
        DeletionCandidates candidates = new DeletionCandidates(storage);
        for (Path file : files) {
            Location location = Location.of(file.toString());
            candidates.add(storage.canonical(location), storage.stat(location).orElseThrow());
        }
        candidates.keepUsedByOthersThan(table);
        return paths(candidates.files());
    }

    /** Expires all snapshots but the last, and returns the files that went. */
    List<Path> expire() {
        Expiry expiry = SnapshotExpiry.plan(tables.open(NAME, context), new OnlyTheLast());
        expiry.run();
        return paths(expiry.files());
    }

    void drop() {
        IcebergTable table = tables.open(NAME, context);
        context.catalog().drop(NAME);
        DroppedTable.deleteFiles(table);
    }

    static void append(Table table, Object location) {
        DataFile file = org.apache.iceberg.DataFiles.builder(table.spec())
                .withPath(location.toString())
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build();
        table.newAppend().appendFile(file).commit();
    }

    static String metadataFile(Table table) {
        return ((HasTableOperations) table).operations().current().metadataFileLocation();
    }

    static Path put(Path file, Instant modified) {
        try {
            Files.createDirectories(file.getParent());
            return Files.setLastModifiedTime(Files.writeString(file, "x"), FileTime.from(modified));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        library.close();
        catalogs.close();
    }

    private static List<Path> paths(Collection<StorageEntry> files) {
        return files.stream().map(file -> Path.of(file.location().toString())).toList();
    }
}
