package io.prestolakehouse.core.reader.parquet;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.VariableWidthBlock;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.reader.BatchReader;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.reader.DamageException;
import io.prestolakehouse.core.reader.Selection;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps through the rows that pruning leaves of a file's row groups. */
final class ParquetBatchReader implements BatchReader {
    private static final double TARGET_BATCH_BYTES = 8 * 1024 * 1024;

    private final FileBytes file;
    private final Footer footer;
    private final List<WantedColumn> columns;
    private final QueryContext context;
    private final RowGroupPruner pruner;
    private final Iterator<Footer.Group> groups;

    private @Nullable RowGroupReader group;
    private Iterator<Span> spans = Collections.emptyIterator();
    private long spanEnd;
    private long firstRow;
    private int batchRows;
    private double estimatedBytesPerRow;
    /** Corrects the estimate where the footer understates how wide the values are. */
    private double seenBytesPerRow;

    ParquetBatchReader(
            FileBytes file, Footer footer, List<WantedColumn> columns, ByteRange range, QueryContext context) {
        this.file = file;
        this.footer = footer;
        this.columns = columns;
        this.context = context;
        this.pruner = new RowGroupPruner(file, footer, columns, context);
        this.groups = footer.groups().stream()
                .filter(candidate -> range.contains(candidate.midpoint()))
                .iterator();
    }

    @Override
    public int advance() {
        firstRow += batchRows;
        batchRows = 0;
        if (firstRow == spanEnd) {
            if (!spans.hasNext() && !DamageException.naming(file.location(), this::openNextGroup)) {
                return 0;
            }
            Span span = spans.next();
            firstRow = span.start();
            spanEnd = span.end();
        }
        double fitting = TARGET_BATCH_BYTES / Math.max(1, Math.max(estimatedBytesPerRow, seenBytesPerRow));
        seenBytesPerRow = 0;
        batchRows = (int) Math.min(Math.min(MAX_BATCH_ROWS, spanEnd - firstRow), Math.max(1, (long) fitting));
        return batchRows;
    }

    @Override
    public long firstPosition() {
        return requireNonNull(group).firstPosition() + firstRow;
    }

    @Override
    public Block read(int column, Selection rows) {
        RowGroupReader current = requireNonNull(group);
        Block block = DamageException.naming(file.location(), () -> current.read(column, firstRow, rows));
        if (block instanceof VariableWidthBlock) {
            seenBytesPerRow += (double) block.getSizeInBytes() / rows.count();
        }
        return block;
    }

    @Override
    public long retainedBytes() {
        return file.retainedBytes() + footer.retainedBytes() + (group == null ? 0 : group.retainedBytes());
    }

    private boolean openNextGroup() throws IOException {
        group = null;
        while (groups.hasNext()) {
            Footer.Group candidate = groups.next();
            RowGroupIndexes indexes = new RowGroupIndexes(file, context);
            List<Span> rows = pruner.rowsToRead(candidate, indexes);
            if (!rows.isEmpty()) {
                context.count(Counter.ROW_GROUPS_READ, 1);
                group = new RowGroupReader(file, candidate, rows, indexes, columns, context);
                estimatedBytesPerRow = group.estimatedBytesPerRow();
                spans = rows.iterator();
                return true;
            }
        }
        return false;
    }
}
