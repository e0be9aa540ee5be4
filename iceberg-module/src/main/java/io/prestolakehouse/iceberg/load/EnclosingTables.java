package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.WarningCollector;
import io.prestolakehouse.catalogs.sharing.FileSharing;
import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import io.prestolakehouse.storage.LocalStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** The tables in whose directories some files lie, whether or not a catalog knows them. */
final class EnclosingTables {
    private final TableFormats formats;
    private final IcebergServices services;
    private final QueryContext context;
    private final Storage storage;
    private final Set<Location> visited = new HashSet<>();
    private final Set<Location> roots = new LinkedHashSet<>();

    /** Looks above the starts, and above wherever links lead. Fails if a table there alone knows what the files mean. */
    EnclosingTables(
            List<SourceListing.Start> starts,
            List<SourceFile> files,
            TableFormats formats,
            IcebergServices services,
            QueryContext context) {
        this.formats = formats;
        this.services = services;
        this.context = context;
        this.storage = context.storage();
        starts.forEach(start -> climb(resolved(start.location()).parent()));
        files.stream()
                .map(SourceFile::location)
                .filter(LocalStorage::isLocal)
                .forEach(file -> climb(resolved(file).parent()));
    }

    /** A data file of an Iceberg table stands for its rows only while it is current and has no deletes. */
    void checkCurrent(SchemaTableName name, List<SourceFile> files) {
        for (Location root : roots) {
            Location metadata = new MetadataFiles(storage).choose(root, Optional.empty(), WarningCollector.NOOP);
            IcebergTable owner =
                    new IcebergTable(name, IcebergTables.readMetadata(storage, metadata), services, context);
            Location data = SourceFile.placeOf(root.child("data"), storage);
            Map<Location, Location> doubtful = new TreeMap<>();
            files.stream()
                    .filter(file -> file.place().isInside(data))
                    .forEach(file -> doubtful.put(file.place(), file.location()));
            if (!doubtful.isEmpty()) {
                removeCurrent(owner, doubtful.keySet());
            }
            if (!doubtful.isEmpty()) {
                throw ImportErrors.unsupported(
                        "%s lies in the Iceberg table at %s, which has deleted or replaced rows of it. Use register_table, and copy_table for a copy"
                                .formatted(doubtful.values().iterator().next(), root));
            }
        }
    }

    /** See {@link FileSharing#recordAdoption}. */
    void recordAdoption(SchemaTableName adopter, Location adopterRoot) {
        roots.forEach(root -> FileSharing.recordAdoption(root, adopter, adopterRoot, context));
    }

    private void removeCurrent(IcebergTable owner, Set<Location> places) {
        Table library = new BaseTable(
                new StaticTableOperations(owner.metadata(), owner.fileIo()),
                owner.location().toString(),
                report -> {});
        try (CloseableIterable<FileScanTask> tasks = library.newScan().planFiles()) {
            for (FileScanTask task : tasks) {
                if (task.deletes().isEmpty()) {
                    places.remove(
                            SourceFile.placeOf(owner.actualLocation(ContentFiles.location(task.file())), storage));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Location resolved(Location location) {
        return LocalStorage.isLocal(location)
                ? Location.of(LocalStorage.path(storage.canonical(location)).toString())
                : location;
    }

    private void climb(Location start) {
        for (Location directory = start;
                !directory.name().isEmpty()
                        && (directory.isRemoteUri() || directory.toString().startsWith("/"))
                        && visited.add(directory);
                directory = directory.parent()) {
            try {
                inspect(directory);
            } catch (PrestoException e) {
                if (e instanceof StorageRefusedException
                        || e.getErrorCode().equals(StandardErrorCode.PERMISSION_DENIED.toErrorCode())) {
                    // The catalog can reach no table from here up.
                    return;
                }
                throw e;
            }
        }
    }

    private void inspect(Location directory) {
        Cancellation.check();
        if (storage.stat(directory.child(SourceListing.DELTA_LOG)).isPresent()) {
            throw SourceListing.isForeignTable(directory, "Delta Lake");
        }
        for (TableFormat format : formats.all()) {
            if (!format.name().equals(IcebergProperties.FORMAT_NAME) && format.isAt(directory, context)) {
                throw SourceListing.isTable(directory, format.name());
            }
        }
        if (!new MetadataFiles(storage)
                .at(directory.child(MetadataFiles.DIRECTORY))
                .isEmpty()) {
            roots.add(directory);
        }
    }
}
