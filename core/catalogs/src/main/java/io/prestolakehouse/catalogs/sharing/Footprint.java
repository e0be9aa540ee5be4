package io.prestolakehouse.catalogs.sharing;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableLongArray;
import com.google.common.primitives.Ints;
import io.prestolakehouse.spi.storage.Location;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * What a search has learnt of a table, as {@link PathHashes}. It leaves out the files in the table's own directories
 * unless a search has needed them, and for a file elsewhere it also has the directories above.
 *
 * @param version the location of the entry for which this is complete, if that identifies one state of the table
 * @param homePaths the table's own directories
 * @param hasOwnFiles whether the files in those are included
 * @param snapshots those whose manifests are exactly {@code manifests}. Empty if the table was read only in part
 * @param filesByManifest without the manifests that have none, as most do
 * @param otherFiles those that no manifest in {@code manifests} stands for
 */
record Footprint(
        Optional<Location> version,
        Optional<TableHome> home,
        ImmutableLongArray homePaths,
        boolean hasOwnFiles,
        Optional<ImmutableLongArray> snapshots,
        ImmutableLongArray manifests,
        ImmutableMap<Long, ImmutableLongArray> filesByManifest,
        ImmutableLongArray otherFiles) {
    static final Footprint UNKNOWN = new Footprint(
            Optional.empty(),
            Optional.empty(),
            ImmutableLongArray.of(),
            false,
            Optional.empty(),
            ImmutableLongArray.of(),
            ImmutableMap.of(),
            ImmutableLongArray.of());

    private static final int OVERHEAD_BYTES = 800;
    private static final int MAP_ENTRY_BYTES = 100;

    Set<Location> directories() {
        return home.map(TableHome::directories).orElse(Set.of());
    }

    LongStream files() {
        return LongStream.concat(
                otherFiles.stream(), filesByManifest.values().stream().flatMapToLong(ImmutableLongArray::stream));
    }

    /** An estimate, with its place in a cache. */
    int retainedBytes() {
        long hashes = manifests.length()
                + snapshots.map(ImmutableLongArray::length).orElse(0)
                + otherFiles.length()
                + filesByManifest.values().stream()
                        .mapToLong(ImmutableLongArray::length)
                        .sum();
        long text = version.map(location -> location.toString().length()).orElse(0)
                + home.stream()
                        .flatMap(known -> known.directories().stream())
                        .mapToLong(directory -> directory.toString().length())
                        .sum();
        return Ints.saturatedCast(
                OVERHEAD_BYTES + text + Long.BYTES * hashes + (long) MAP_ENTRY_BYTES * filesByManifest.size());
    }
}
