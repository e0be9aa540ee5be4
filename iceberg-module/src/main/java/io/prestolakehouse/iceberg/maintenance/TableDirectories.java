package io.prestolakehouse.iceberg.maintenance;

import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.TableProperties;

/** Where a table's writers put files. Data and metadata lie inside the root unless table properties say otherwise. */
public record TableDirectories(Location root, Location data, Location metadata) {
    public static TableDirectories of(IcebergTable table) {
        return new TableDirectories(
                table.location(),
                table.actualLocation(Location.of(table.metadata()
                        .property(
                                TableProperties.WRITE_DATA_LOCATION,
                                table.metadata().location()))),
                table.actualLocation(IcebergProperties.metadataDirectory(table.metadata())));
    }

    public List<Location> all() {
        return List.of(root, data, metadata);
    }

    /** Tests canonical locations. A file outside was adopted from somewhere, and may have other owners. */
    Predicate<Location> holding(Storage storage) {
        List<Location> directories = all().stream().map(storage::canonical).toList();
        return file -> directories.stream().anyMatch(directory -> file.isInside(directory));
    }
}
