package io.prestolakehouse.storage.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.facebook.airlift.log.Logger;
import com.google.common.util.concurrent.RateLimiter;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Named blocks of bytes, one to a file, within a size bound; the least recently used go first. A block ends with a
 * checksum of its name and bytes, so one that a crash tore or the disk spoilt counts as absent. No method fails because
 * of the disk. It uses streams and not channels, which an interrupt would close. Safe to use from any thread.
 */
final class BlockFiles {
    private static final Logger LOG = Logger.get(BlockFiles.class);
    private static final Counter ERRORS = Counter.of("cacheErrors");
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{64}-\\d+");
    private static final String DRAFT = ".draft";
    private static final int DISK_PAGE_BYTES = 4096;

    private final Path directory;
    private final long maxBytes;
    private final Map<String, Long> sizes = new LinkedHashMap<>(16, 0.75f, true);
    private final RateLimiter warnings = RateLimiter.create(1.0 / 60);
    private long usedBytes;

    /** Takes over the blocks that an earlier process left in the directory. */
    BlockFiles(Path directory, long maxBytes) throws IOException {
        record Found(String name, long length, long modified) {}
        this.directory = directory;
        this.maxBytes = maxBytes;
        List<Found> found = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(directory, 2)) {
            paths.map(Path::toFile).forEach(file -> {
                if (NAME.matcher(file.getName()).matches()) {
                    found.add(new Found(file.getName(), file.length(), file.lastModified()));
                } else if (file.getName().endsWith(DRAFT)) {
                    file.delete();
                }
            });
        }
        found.sort(Comparator.comparingLong(Found::modified));
        found.forEach(block -> admit(block.name(), block.length()).forEach(this::delete));
    }

    synchronized boolean has(String name) {
        return sizes.get(name) != null;
    }

    /** Fills the target with a block of that length. If this returns false, what the target holds is undefined. */
    boolean read(String name, byte[] target, int offset, int length, QueryContext context) {
        try (DataInputStream block = new DataInputStream(new FileInputStream(file(name)))) {
            block.readFully(target, offset, length);
            if (block.readInt() == checksum(name, target, offset, length)) {
                return true;
            }
            throw new IOException("block " + name + " does not match its checksum");
        } catch (IOException e) {
            // Another thread may have evicted it meanwhile, which is no fault.
            if (forget(name)) {
                delete(name);
                report(e, context);
            }
            return false;
        }
    }

    void write(String name, byte[] source, int offset, int length, QueryContext context) {
        if (onDisk(length + Integer.BYTES) > maxBytes) {
            return;
        }
        File file = file(name);
        File draft = new File(file.getParentFile(), UUID.randomUUID() + DRAFT);
        try {
            Files.createDirectories(directory.resolve(name.substring(0, 2)));
            try (DataOutputStream block = new DataOutputStream(new FileOutputStream(draft))) {
                block.write(source, offset, length);
                block.writeInt(checksum(name, source, offset, length));
            }
            Files.move(draft.toPath(), file.toPath(), StandardCopyOption.ATOMIC_MOVE);
            admit(name, length + Integer.BYTES).forEach(this::delete);
        } catch (IOException e) {
            draft.delete();
            report(e, context);
            // On a disk that is smaller than the bound, this lets new blocks take the place of old ones.
            evictOldest().ifPresent(this::delete);
        }
    }

    void clear() {
        List<String> names;
        synchronized (this) {
            names = List.copyOf(sizes.keySet());
        }
        names.stream().filter(this::forget).forEach(this::delete);
    }

    /** Returns the blocks that have to make room. */
    private synchronized List<String> admit(String name, long fileBytes) {
        forget(name);
        sizes.put(name, onDisk(fileBytes));
        usedBytes += onDisk(fileBytes);
        List<String> evicted = new ArrayList<>();
        while (usedBytes > maxBytes) {
            evicted.add(evictOldest().orElseThrow());
        }
        return evicted;
    }

    private synchronized Optional<String> evictOldest() {
        Optional<String> oldest = sizes.isEmpty()
                ? Optional.empty()
                : Optional.of(sizes.keySet().iterator().next());
        oldest.ifPresent(this::forget);
        return oldest;
    }

    private synchronized boolean forget(String name) {
        Long size = sizes.remove(name);
        usedBytes -= size == null ? 0 : size;
        return size != null;
    }

    private void delete(String name) {
        file(name).delete();
    }

    private File file(String name) {
        return directory.resolve(name.substring(0, 2)).resolve(name).toFile();
    }

    private void report(IOException failure, QueryContext context) {
        context.count(ERRORS, 1);
        if (warnings.tryAcquire()) {
            LOG.warn("The cache in %s is full or faulty, so queries read from storage: %s", directory, failure);
        }
    }

    private static long onDisk(long fileBytes) {
        return (fileBytes + DISK_PAGE_BYTES - 1) / DISK_PAGE_BYTES * DISK_PAGE_BYTES;
    }

    private static int checksum(String name, byte[] bytes, int offset, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(name.getBytes(UTF_8));
        checksum.update(bytes, offset, length);
        return (int) checksum.getValue();
    }
}
