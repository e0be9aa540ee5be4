package io.prestolakehouse.connector.write;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.UpdatablePageSource;
import com.google.common.collect.Iterables;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The scan of a DELETE or an UPDATE. Presto hands the rows to change back to it, also after it has closed it. */
record ChangingPageSource(ConnectorPageSource scan, JournaledWriter writer, NewRows newRows)
        implements UpdatablePageSource {
    @Override
    public void deleteRows(Block rowIds) {
        writer.write(rows -> newRows.delete(rowIds.getLoadedBlock(), rows));
    }

    @Override
    public void updateRows(Page changes, List<Integer> valuesThenRowId) {
        Page page = changes.getLoadedPage();
        int[] values = valuesThenRowId.stream()
                .limit(valuesThenRowId.size() - 1L)
                .mapToInt(Integer::intValue)
                .toArray();
        writer.write(rows ->
                newRows.update(page.extractChannels(values), page.getBlock(Iterables.getLast(valuesThenRowId)), rows));
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return writer.finish();
    }

    @Override
    public void abort() {
        writer.abort();
    }

    @Override
    public @Nullable Page getNextPage() {
        return scan.getNextPage();
    }

    @Override
    public boolean isFinished() {
        return scan.isFinished();
    }

    @Override
    public long getCompletedBytes() {
        return scan.getCompletedBytes();
    }

    @Override
    public long getCompletedPositions() {
        return scan.getCompletedPositions();
    }

    @Override
    public long getReadTimeNanos() {
        return scan.getReadTimeNanos();
    }

    @Override
    public long getSystemMemoryUsage() {
        return scan.getSystemMemoryUsage() + writer.retainedBytes();
    }

    @Override
    public void close() throws IOException {
        scan.close();
    }
}
