package io.prestolakehouse.iceberg.load;

import com.google.common.collect.Lists;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A file to import.
 *
 * @param place the same for all spellings of the location
 * @param directories the {@code key=value} directories that lead to it, outermost first
 */
record SourceFile(Location location, Location place, long length, List<DirectoryValue> directories) {
    static Location placeOf(Location location, Storage storage) {
        return storage.canonical(location).withoutHost();
    }

    /** The innermost that has this key. */
    Optional<DirectoryValue> directory(String key) {
        return Lists.reverse(directories).stream()
                .filter(directory -> directory.key().equalsIgnoreCase(key))
                .findFirst();
    }

    List<String> keys() {
        return directories.stream()
                .map(directory -> directory.key().toLowerCase(Locale.ENGLISH))
                .toList();
    }
}
