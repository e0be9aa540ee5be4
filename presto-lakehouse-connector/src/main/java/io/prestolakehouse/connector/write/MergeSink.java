package io.prestolakehouse.connector.write;

import static com.google.common.base.Preconditions.checkState;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ConnectorMergeSink;
import io.airlift.slice.Slice;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** MERGE, on a worker. A page has the table's columns, then the operation, then the row id. An update comes as a delete and, in the next row, an insert; Presto's MERGE has no other deletes. */
record MergeSink(JournaledWriter writer, NewRows newRows) implements ConnectorMergeSink {
    @Override
    public void storeMergedRows(Page merged) {
        Page page = merged.getLoadedPage();
        int columns = page.getChannelCount() - 2;
        int[] values = IntStream.range(0, columns).toArray();
        Block operations = page.getBlock(columns);
        int count = page.getPositionCount();
        IntPredicate isDelete = row -> row >= 0 && operations.getByte(row) == DELETE_OPERATION_NUMBER;
        int[] replaced = IntStream.range(0, count - 1).filter(isDelete).toArray();
        int[] replacing = Arrays.stream(replaced).map(row -> row + 1).toArray();
        checkState(Arrays.stream(replacing).noneMatch(isDelete), "MERGE deleted a row without replacing it");
        int[] inserted = IntStream.range(0, count)
                .filter(row -> !isDelete.test(row) && !isDelete.test(row - 1))
                .toArray();
        Page data = page.extractChannels(values);
        Block rowIds = page.getBlock(columns + 1);
        writer.write(rows -> {
            newRows.insert(inserted.length == count ? data : data.copyPositions(inserted, 0, inserted.length), rows);
            newRows.update(
                    data.copyPositions(replacing, 0, replacing.length),
                    rowIds.copyPositions(replaced, 0, replaced.length),
                    rows);
            if (isDelete.test(count - 1)) {
                newRows.deleteHalfOfUpdate(rowIds.copyRegion(count - 1, 1), rows);
            }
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
}
