package io.prestolakehouse.connector.function;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.Utils;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.FixedPageSource;
import com.google.common.collect.ImmutableList;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.SplitContent;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The row that a procedure returns as a table function. */
public final class UpkeepReport {
    /** A column's id is one more than its place in a {@link SplitContent.Report}. */
    public static final ImmutableList<Field> COLUMNS = ImmutableList.of(
            Field.optional(1, "files_rewritten", DataType.LONG),
            Field.optional(2, "bytes_rewritten", DataType.LONG),
            Field.optional(3, "files_written", DataType.LONG),
            Field.optional(4, "bytes_written", DataType.LONG),
            Field.optional(5, "rows_written", DataType.LONG),
            Field.optional(6, "files_deleted", DataType.LONG),
            Field.optional(7, "bytes_deleted", DataType.LONG));

    private UpkeepReport() {}

    static SplitContent.Report of(UpkeepResult result) {
        return new SplitContent.Report(List.of(
                result.rewritten().files(),
                result.rewritten().bytes(),
                result.written().files(),
                result.written().bytes(),
                result.rows(),
                result.deleted().files(),
                result.deleted().bytes()));
    }

    /** On a worker. */
    public static ConnectorPageSource read(SplitContent.Report report, List<LakehouseColumnHandle> columns) {
        Block[] blocks = columns.stream()
                .map(column -> Utils.nativeValueToBlock(
                        BigintType.BIGINT, report.values().get(column.field().id() - 1)))
                .toArray(Block[]::new);
        return new FixedPageSource(List.of(new Page(1, blocks)));
    }

    /** On a worker. Presto shows the files as rows that were read. */
    public static ConnectorPageSource read(SplitContent.Progress progress) {
        return new FixedPageSource(List.of()) {
            private boolean counted;

            /** Presto takes the counts of a source only after it has asked for a page. */
            @Override
            public boolean isFinished() {
                return counted;
            }

            @Override
            public @Nullable Page getNextPage() {
                counted = true;
                return null;
            }

            @Override
            public long getCompletedPositions() {
                return progress.files();
            }

            @Override
            public long getCompletedBytes() {
                return progress.bytes();
            }
        };
    }
}
