package io.prestolakehouse.connector.scan;

import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.ConnectorSplitSource;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.connector.ConnectorPartitionHandle;
import com.google.common.collect.Iterators;
import io.prestolakehouse.connector.handle.LakehouseSplit;
import io.prestolakehouse.core.PluginLoader;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.table.TableErrors;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands out a scan's splits as Presto asks for them, planning no further ahead than one batch. */
final class SplitSource implements ConnectorSplitSource {
    private final SchemaTableName table;
    private final Supplier<Stream<ScanTask>> planner;
    private final Splitter splitter;
    private final Executor executor;
    private @Nullable Stream<ScanTask> tasks;
    private @Nullable Iterator<LakehouseSplit> splits;
    private volatile boolean finished;

    SplitSource(SchemaTableName table, Supplier<Stream<ScanTask>> planner, Splitter splitter, Executor executor) {
        this.table = table;
        this.planner = planner;
        this.splitter = splitter;
        this.executor = executor;
    }

    @Override
    public CompletableFuture<ConnectorSplitBatch> getNextBatch(ConnectorPartitionHandle partition, int maxSize) {
        CompletableFuture<ConnectorSplitBatch> batch = new CompletableFuture<>();
        executor.execute(() -> {
            // Not supplyAsync: Presto would take the CompletionException around our error for an internal one.
            try {
                batch.complete(PluginLoader.call(() -> TableErrors.reading(table, () -> nextBatch(maxSize))));
            } catch (RuntimeException | Error e) {
                batch.completeExceptionally(e);
            }
        });
        return batch;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public void close() {
        finished = true;
        // A batch may be waiting for storage, and the caller must not wait with it.
        executor.execute(() -> PluginLoader.run(this::release));
    }

    private synchronized ConnectorSplitBatch nextBatch(int maxSize) {
        List<ConnectorSplit> batch = new ArrayList<>();
        if (finished) {
            return new ConnectorSplitBatch(batch, true);
        }
        if (splits == null) {
            tasks = planner.get();
            splits = Iterators.concat(Iterators.transform(tasks.iterator(), splitter::split));
        }
        while (batch.size() < maxSize && !finished && splits.hasNext()) {
            batch.add(splits.next());
        }
        boolean last = batch.size() < maxSize;
        if (last) {
            finished = true;
            release();
        }
        return new ConnectorSplitBatch(batch, last);
    }

    private synchronized void release() {
        if (tasks != null) {
            tasks.close();
            tasks = null;
        }
    }
}
