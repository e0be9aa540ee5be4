package io.prestolakehouse.runtime.rewrite;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.format.maintain.RewriteTarget;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.write.WritePlan;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Optional;

/**
 * One thread's part of a rewrite: a group of files, or those rows of a large group whose sort keys fall in one range.
 */
public record RewriteJob(
        int number,
        WritePlan plan,
        String scanDetails,
        RewriteTarget target,
        Optional<ClusterOrder> order,
        Optional<KeyRange> keyRange,
        Optional<Origin> origin) {
    public RewriteJob(
            int number,
            WritePlan plan,
            String scanDetails,
            RewriteTarget target,
            Optional<ClusterOrder> order,
            Optional<KeyRange> keyRange) {
        this(number, plan, scanDetails, target, order, keyRange, Optional.empty());
    }

    /** In a copy, the table that the files are of, with its columns in the order of the plan's. */
    public record Origin(SchemaTableName table, String format, List<Field> columns) {}

    /** The rows whose keys have exactly {@code index} of the cuts at or below them. */
    public record KeyRange(Ranks ranks, List<byte[]> cuts, int index) {}

    /** What a finished job leaves in the write's journal. */
    record Result(int number, long rowsRead, long rowsWritten, UpkeepResult.Amount written, List<String> fragments) {}
}
