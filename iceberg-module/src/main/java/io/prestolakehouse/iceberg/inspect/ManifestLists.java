package io.prestolakehouse.iceberg.inspect;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells which snapshots still have their manifest list, by one listing of each directory. Expiry takes a snapshot out of
 * the metadata, but that of another catalog, or a catalog's garbage collection, only deletes its files.
 */
final class ManifestLists {
    private final IcebergTable table;
    private final Map<Location, Optional<Set<String>>> listings = new HashMap<>();

    ManifestLists(IcebergTable table) {
        this.table = table;
    }

    /** Null if storage does not tell. Early snapshots have no list, and a server that plans scans keeps it to itself. */
    @Nullable
    Boolean isReadable(Optional<Location> list) {
        if (list.isEmpty() || table.planning().isPresent()) {
            return true;
        }
        return listings.computeIfAbsent(list.get().parent(), this::namesIn)
                .map(names -> names.contains(list.get().name()))
                .orElse(null);
    }

    private Optional<Set<String>> namesIn(Location directory) {
        try {
            return Optional.of(table.storage().list(directory).stream()
                    .map(StorageEntry::name)
                    .collect(Collectors.toSet()));
        } catch (PrestoException e) {
            Cancellation.check();
            return Optional.empty();
        }
    }
}
