package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.connector.scan.PageSource;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Value;
import java.util.Collections;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a rewrite job once it has a slot, and has Presto count the rows that the job writes. */
final class JobPageSource extends PageSource {
    private static final Block TRUE = Blocks.single(DataType.BOOLEAN, Value.of(true));

    private final Steps steps;
    private final boolean givesRows;

    /** Gives a placeholder row of so many columns for each row, or else shows the rows in the statistics alone. */
    JobPageSource(Steps steps, QueryContext context, RuntimeStats statistics, OptionalInt columns) {
        super(steps.table, steps, step -> counted(step.getPositionCount(), columns.orElse(0)), context, statistics);
        this.steps = steps;
        this.givesRows = columns.isPresent();
    }

    @Override
    public @Nullable Page getNextPage() {
        Page page = super.getNextPage();
        return givesRows ? page : null;
    }

    /** A copy, since Presto cancels what it waits for. */
    @Override
    public CompletableFuture<?> isBlocked() {
        return steps.turn.copy();
    }

    private static Page counted(int rows, int columns) {
        return new Page(
                rows, Collections.nCopies(columns, Blocks.repeat(TRUE, rows)).toArray(Block[]::new));
    }

    /** Holds a place among the slots from now until it is closed, and starts the job once that is a slot. */
    static final class Steps implements PageStream {
        private final SchemaTableName table;
        private final Supplier<PageStream> starter;
        private final Runnable atEnd;
        private final JobSlots slots;
        private final CompletableFuture<Boolean> turn;
        private @Nullable PageStream job;

        Steps(SchemaTableName table, Supplier<PageStream> starter, Runnable atEnd, JobSlots slots) {
            this.atEnd = atEnd;
            this.table = table;
            this.starter = starter;
            this.slots = slots;
            this.turn = slots.enter();
        }

        @Override
        public Optional<Page> next() {
            return turn.isDone() ? TableErrors.writing(table, this::step) : Optional.of(new Page(0));
        }

        @Override
        public long retainedBytes() {
            return job == null ? 0 : job.retainedBytes();
        }

        @Override
        public void close() {
            try {
                if (job != null) {
                    job.close();
                }
            } finally {
                job = null;
                slots.leave(turn);
            }
        }

        private Optional<Page> step() {
            if (job == null) {
                job = starter.get();
            }
            Optional<Page> page = job.next();
            if (page.isEmpty()) {
                atEnd.run();
            }
            return page;
        }
    }
}
