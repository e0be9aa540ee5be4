package io.prestolakehouse.iceberg.load;

import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/**
 * The files of one call, which the user may read and which no table's metadata reinterprets.
 *
 * @param format that all of them must have, if the user named one
 * @param allowMisreading whether to take files that are read rightly here, and wrongly by other engines
 */
record ImportSource(
        List<SourceFile> files, Optional<FileFormat> format, boolean allowMisreading, EnclosingTables enclosing) {
    /** A table may delete whatever lies in its own directories, so it imports nothing from there. */
    void checkOutside(TableMetadata table, Storage storage) {
        List<Location> own = Stream.concat(
                        Stream.of(Location.of(table.location())), IcebergProperties.directories(table).stream())
                .map(directory -> SourceFile.placeOf(directory, storage))
                .toList();
        for (SourceFile file : files) {
            if (own.stream().anyMatch(file.place()::isInside)) {
                throw ImportErrors.invalid(
                        "%s lies in the table's own directories, where it could be deleted. Move the files elsewhere"
                                .formatted(file.location()));
            }
        }
    }
}
