package io.prestolakehouse.storage.cache;

import com.facebook.airlift.log.Logger;
import com.google.inject.Inject;
import com.google.inject.name.Named;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.LocalStorage;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Ranges of remote files on this node's disk. Safe to use from any thread. */
public final class DiskCache {
    public static final String CATALOG_NAME = "catalog name";
    private static final Logger LOG = Logger.get(DiskCache.class);
    private static final int MAX_PROCESSES = 64;

    private @Nullable FileChannel claim;
    private final Optional<BlockFiles> blocks;

    @Inject
    public DiskCache(DataCacheConfig config, @Named(CATALOG_NAME) String catalog) {
        blocks = Optional.ofNullable(config.getBaseDirectory())
                .filter(base -> config.isEnabled())
                .flatMap(base -> open(
                        LocalStorage.path(Location.of(base)).resolve("lakehouse-" + Location.safeName(catalog)),
                        config.getMaxSize().toBytes()));
    }

    /** The file itself, unless there is a cache and the store can tell the file's versions apart. */
    public StorageInput through(StorageInput input, QueryContext context) {
        return blocks.filter(cache -> context.isOn(Switch.DISK_CACHE))
                .flatMap(cache ->
                        FileIdentity.of(input).<StorageInput>map(file -> new BlockInput(input, file, cache, context)))
                .orElse(input);
    }

    /** Deletes every block of this process. */
    void clear() {
        blocks.ifPresent(BlockFiles::clear);
    }

    @PreDestroy
    public void close() throws IOException {
        if (claim != null) {
            claim.close();
        }
    }

    /** Servers that share a machine and a catalog file each take the first numbered directory that is free. */
    private Optional<BlockFiles> open(Path root, long maxBytes) {
        try {
            Files.createDirectories(root);
            if (root.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
            }
            for (int number = 0; number < MAX_PROCESSES; number++) {
                Path directory = Files.createDirectories(root.resolve(Integer.toString(number)));
                if (tryClaim(directory)) {
                    return Optional.of(new BlockFiles(directory, maxBytes));
                }
            }
            throw new IOException("other processes hold all its directories");
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Cannot use %s for the cache, so queries read from storage: %s", root, e);
            return Optional.empty();
        }
    }

    private boolean tryClaim(Path directory) throws IOException {
        FileChannel file =
                FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        claim = file;
        try {
            if (file.tryLock() != null) {
                return true;
            }
        } catch (OverlappingFileLockException e) {
            LOG.debug("Another catalog of this server uses %s", directory);
        }
        file.close();
        return false;
    }
}
