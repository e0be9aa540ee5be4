package io.prestolakehouse.connector.write;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ConnectorMergeSink;
import io.airlift.slice.Slice;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** MERGE, on a worker. A page has the table's columns, then the operation, then the row id. */
record MergeSink(JournaledWriter writer, NewRows newRows) implements ConnectorMergeSink {
    @Override
    public void storeMergedRows(Page merged) {
        Page page = merged.getLoadedPage();
        int columns = page.getChannelCount() - 2;
        int[] values = IntStream.range(0, columns).toArray();
        Page inserted = withOperation(page, INSERT_OPERATION_NUMBER);
        Page updated = withOperation(page, UPDATE_OPERATION_NUMBER);
        Page deleted = withOperation(page, DELETE_OPERATION_NUMBER);
        writer.write(rows -> {
            newRows.insert(inserted.extractChannels(values), rows);
            newRows.update(updated.extractChannels(values), updated.getBlock(columns + 1), rows);
            newRows.delete(deleted.getBlock(columns + 1), rows);
        });
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return writer.finish();
    }

    @Override
    public void abort() {
        writer.abort();
    }

    private static Page withOperation(Page page, int operation) {
        Block operations = page.getBlock(page.getChannelCount() - 2);
        int[] rows = IntStream.range(0, page.getPositionCount())
                .filter(row -> operations.getByte(row) == operation)
                .toArray();
        return rows.length == page.getPositionCount() ? page : page.copyPositions(rows, 0, rows.length);
    }
}
