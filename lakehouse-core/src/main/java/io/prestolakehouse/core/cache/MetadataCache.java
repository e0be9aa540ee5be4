package io.prestolakehouse.core.cache;

import static java.lang.Math.toIntExact;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.storage.ForwardingStorage;
import io.prestolakehouse.core.storage.LocalStorage;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageErrors;
import io.prestolakehouse.core.storage.StorageInput;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The bytes of immutable metadata files, kept between queries within one size bound. Every use first asks storage for
 * the file's length and modification time, so a file that was replaced, damaged or deleted is not served from here.
 * Safe to use from any thread.
 */
public final class MetadataCache {
    private static final int ENTRY_OVERHEAD_BYTES = 200;

    private final Storage storage;
    private final boolean enabled;
    private final long maxFileBytes;
    private final Cache<FileIdentity, byte[]> contents;

    @Inject
    public MetadataCache(Storage storage, MetadataCacheConfig config) {
        this.storage = new CountedStorage(storage);
        this.enabled = config.isEnabled();
        this.maxFileBytes = Math.min(config.getMaxFileBytes(), config.getMaxTotalBytes());
        this.contents = CacheBuilder.newBuilder()
                // With more segments, each would have only its share of the bound.
                .concurrencyLevel(1)
                .maximumWeight(config.getMaxTotalBytes())
                .weigher((FileIdentity file, byte[] bytes) -> Ints.saturatedCast(
                        ENTRY_OVERHEAD_BYTES + 2L * file.location().length() + bytes.length))
                .build();
    }

    /** Storage for planning: it counts requests in the {@link PlanningScope}, and caches the locations that pass the test. */
    public Storage storage(Predicate<String> immutable) {
        return new ForwardingStorage() {
            @Override
            protected Storage storageOf(String location) {
                return storage;
            }

            @Override
            public StorageInput open(String location) {
                return enabled
                                && immutable.test(location)
                                && PlanningScope.current().isOn(Switch.METADATA_CACHE)
                        ? openCached(location)
                        : super.open(location);
            }
        };
    }

    /** Forgets every file on this node. */
    public void invalidate() {
        contents.invalidateAll();
    }

    private StorageInput openCached(String location) {
        // A remote file tells its version as it opens. A local one is looked at first, so that bytes are never kept
        // under a newer version than their own.
        Optional<FileIdentity> local = LocalStorage.isLocal(location)
                ? storage.stat(location)
                        .filter(entry -> !entry.directory())
                        .map(entry ->
                                new FileIdentity(location, entry.modified().toString(), entry.length()))
                : Optional.empty();
        StorageInput input = storage.open(location);
        Optional<FileIdentity> file = FileIdentity.of(input)
                .or(() -> local)
                .filter(known -> known.length() == input.length() && known.length() <= maxFileBytes);
        if (file.isEmpty()) {
            return input;
        }
        try (input) {
            byte[] bytes = contents.getIfPresent(file.get());
            PlanningScope.current()
                    .count(bytes == null ? Counter.METADATA_CACHE_MISSES : Counter.METADATA_CACHE_HITS, 1);
            if (bytes == null) {
                bytes = new byte[toIntExact(input.length())];
                input.readFully(0, bytes, 0, bytes.length);
                contents.put(file.get(), bytes);
            }
            return new CachedInput(location, Slices.wrappedBuffer(bytes));
        }
    }

    private record CachedInput(String location, Slice bytes) implements StorageInput {
        @Override
        public long length() {
            return bytes.length();
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) {
            StorageErrors.checkRange(this, position, length);
            bytes.getBytes(toIntExact(position), buffer, offset, length);
        }

        @Override
        public void close() {}
    }
}
