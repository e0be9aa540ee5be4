package io.prestolakehouse.prestissimo.files;

import com.facebook.presto.spi.PrestoException;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.LakehouseErrorCode;
import io.prestolakehouse.core.PluginLoader;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.reader.FileOutline;
import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.storage.StorageInput;
import io.prestolakehouse.prestissimo.Waiting;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/**
 * What files say about themselves. No table format records which columns a file has in which order, and the worker
 * needs to be told. Safe to use from any thread.
 */
public final class Footers implements AutoCloseable {
    private static final Counter FOOTERS_READ = Counter.of("footersReadByCoordinator");
    private static final int THREADS = 32;
    private static final int CACHED_FILES = 200_000;

    private final DataFiles files;
    private final Interner<DataType.Struct> schemas = Interners.newWeakInterner();
    private final Cache<DataFile, Footer> cache =
            CacheBuilder.newBuilder().maximumSize(CACHED_FILES).build();
    private final ExecutorService readers = Executors.newFixedThreadPool(
            THREADS,
            new ThreadFactoryBuilder()
                    .setNameFormat("lakehouse-footers-%d")
                    .setDaemon(true)
                    .build());

    /** Its length and rows are the file's own, not those in the table's metadata. */
    public record Footer(DataType.Struct schema, Set<String> correctedColumns, long length, long rows) {}

    public Footers(DataFiles files) {
        this.files = files;
    }

    /** For a Parquet or ORC file. Tables never change a file, so its name and size identify it. */
    Footer of(DataFile file, QueryContext context) {
        Footer footer = context.isOn(Switch.METADATA_CACHE) ? cache.getIfPresent(file) : null;
        if (footer == null) {
            footer = read(file, context);
            cache.put(file, footer);
        }
        return footer;
    }

    /** Does work that reads footers for all inputs at once, and keeps their order. */
    <I, O> List<O> inParallel(List<I> inputs, Function<I, O> work) {
        List<Future<O>> results = inputs.stream()
                .map(input -> readers.submit(() -> PluginLoader.call(() -> work.apply(input))))
                .toList();
        try {
            return results.stream().map(Waiting::on).toList();
        } finally {
            results.forEach(result -> result.cancel(false));
        }
    }

    @Override
    public void close() {
        readers.shutdownNow();
    }

    private Footer read(DataFile file, QueryContext context) {
        context.count(FOOTERS_READ, 1);
        FileOutline outline = files.outline(file, context);
        long rows = outline.rowCount().orElseThrow();
        if (file.rowCount().orElse(rows) != rows) {
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_CORRUPT_FILE,
                    "File %s has %d rows, but the table's metadata says %d"
                            .formatted(file.location(), rows, file.rowCount().orElseThrow()));
        }
        try (StorageInput input = files.openBytes(file.location(), context)) {
            return new Footer(schemas.intern(outline.schema()), outline.correctedColumns(), input.length(), rows);
        }
    }
}
