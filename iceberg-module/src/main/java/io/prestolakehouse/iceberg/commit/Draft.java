package io.prestolakehouse.iceberg.commit;

import static com.google.common.base.Preconditions.checkState;

import com.facebook.airlift.log.Logger;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.compat.ManifestIO;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets Iceberg's library commit to metadata that is only in memory, and remembers the manifests that it writes for that. */
public final class Draft implements TableOperations {
    private static final Logger LOG = Logger.get(Draft.class);

    private final String name;
    private final Storage storage;
    private final FileIO fileIo;
    private final Set<Location> written = ConcurrentHashMap.newKeySet();
    private volatile TableMetadata current;

    public Draft(IcebergTable table, TableMetadata base) {
        this.name = table.name().toString();
        this.storage = table.storage();
        this.fileIo = new ManifestIO(new StorageFileIO(storage), () -> {});
        this.current = base;
    }

    public Table table() {
        return new BaseTable(this, name, report -> {});
    }

    /** Deletes all that the library wrote. Never fails. */
    public void discard() {
        try {
            written.forEach(storage::delete);
        } catch (RuntimeException e) {
            LOG.warn("Left manifests of %s behind: %s", name, e.getMessage());
        }
    }

    @Override
    public TableMetadata current() {
        return current;
    }

    @Override
    public TableMetadata refresh() {
        return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        checkState(base == current, "a draft has one writer");
        current = next;
    }

    @Override
    public FileIO io() {
        return fileIo;
    }

    @Override
    public String metadataFileLocation(String fileName) {
        Location location = IcebergProperties.metadataDirectory(current).child(fileName);
        written.add(location);
        return location.toString();
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(current.location(), current.properties());
    }
}
