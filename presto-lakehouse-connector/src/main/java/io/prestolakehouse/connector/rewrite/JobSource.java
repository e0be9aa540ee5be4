package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.PluginLoader;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.scan.PageStream;
import io.prestolakehouse.core.schema.Blocks;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.core.table.TableErrors;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a job when its turn comes, and gives Presto a row for each one that it writes. */
final class JobSource implements ConnectorPageSource {
    private static final Block TRUE = Blocks.single(DataType.BOOLEAN, Value.of(true));

    private final SchemaTableName table;
    private final Supplier<PageStream> starter;
    private final JobSlots slots;
    private final CompletableFuture<Boolean> turn;
    private final QueryContext context;
    private final RuntimeStats statistics;
    private final int columns;
    private @Nullable PageStream job;
    private long rows;
    private boolean finished;

    JobSource(
            SchemaTableName table,
            Supplier<PageStream> starter,
            JobSlots slots,
            QueryContext context,
            RuntimeStats statistics,
            int columns) {
        this.table = table;
        this.starter = starter;
        this.slots = slots;
        this.turn = slots.enter();
        this.context = context;
        this.statistics = statistics;
        this.columns = columns;
    }

    /** A copy, since Presto cancels what it waits for. */
    @Override
    public CompletableFuture<?> isBlocked() {
        return turn.copy();
    }

    @Override
    public @Nullable Page getNextPage() {
        if (finished || !turn.isDone()) {
            return null;
        }
        Optional<Page> step = PluginLoader.call(() -> TableErrors.writing(table, this::step));
        if (step.isEmpty()) {
            close();
        }
        int count = step.map(Page::getPositionCount).orElse(0);
        rows += count;
        return count == 0
                ? null
                : new Page(
                        count,
                        Collections.nCopies(columns, Blocks.repeat(TRUE, count)).toArray(Block[]::new));
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return context.total(Counter.BYTES_READ);
    }

    @Override
    public long getCompletedPositions() {
        return rows;
    }

    @Override
    public long getReadTimeNanos() {
        return context.total(Counter.READ_TIME);
    }

    @Override
    public long getSystemMemoryUsage() {
        return job == null ? 0 : job.retainedBytes();
    }

    @Override
    public void close() {
        if (finished) {
            return;
        }
        finished = true;
        try {
            if (job != null) {
                PluginLoader.run(job::close);
            }
        } finally {
            job = null;
            slots.leave(turn);
            context.addTo(statistics);
        }
    }

    private Optional<Page> step() {
        if (job == null) {
            job = starter.get();
        }
        return job.next();
    }
}
