package io.prestolakehouse.connector.write;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ConnectorPageSink;
import io.airlift.slice.Slice;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** INSERT and CREATE TABLE AS, on a worker. */
record PageSink(JournaledWriter writer, List<UnaryOperator<Block>> converters) implements ConnectorPageSink {
    @Override
    public CompletableFuture<?> appendPage(Page page) {
        if (page.getPositionCount() > 0) {
            writer.write(rows -> {
                Block[] blocks = new Block[converters.size()];
                Arrays.setAll(
                        blocks,
                        column -> converters
                                .get(column)
                                .apply(page.getBlock(column).getLoadedBlock()));
                rows.append(new Page(page.getPositionCount(), blocks));
            });
        }
        return NOT_BLOCKED;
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
    public long getCompletedBytes() {
        return writer.writtenBytes();
    }

    @Override
    public long getSystemMemoryUsage() {
        return writer.retainedBytes();
    }
}
