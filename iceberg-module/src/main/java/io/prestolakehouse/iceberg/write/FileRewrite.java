package io.prestolakehouse.iceberg.write;

import com.facebook.presto.common.Page;
import io.prestolakehouse.core.Cancellation;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.scan.DroppedPositions;
import io.prestolakehouse.core.scan.PageStream;
import io.prestolakehouse.core.scan.TaskScan;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.write.RowWriter;
import io.prestolakehouse.iceberg.HiddenColumns;
import io.prestolakehouse.iceberg.IcebergRowChanges;
import io.prestolakehouse.iceberg.IcebergServices;
import io.prestolakehouse.iceberg.data.DataSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Copy-on-write. Values go from file to file in stored form, so they keep every digit, and rows their lineage. */
record FileRewrite(IcebergServices services, List<Field> columns, boolean lineage, QueryContext context) {
    /** Copies the rows that are neither deleted already nor at these positions. */
    void copyOtherRows(RowWriter.OwnTask source, DroppedPositions positions, DataSink target) {
        List<Field> copied = new ArrayList<>(columns);
        if (lineage) {
            copied.addAll(List.of(HiddenColumns.ROW_ID, HiddenColumns.LAST_UPDATED_SEQUENCE_NUMBER));
        }
        IcebergRowChanges changes = new IcebergRowChanges(
                services.files(), source.scanDetails(), source.task(), copied, services.sharedDeletes(), context);
        changes.alsoApply(positions);
        try (PageStream rows = new TaskScan(
                services.files(),
                source.task(),
                ByteRange.WHOLE_FILE,
                changes,
                copied,
                TableFilter.ALL_ROWS,
                context)) {
            for (Optional<Page> page = rows.next(); page.isPresent(); page = rows.next()) {
                Cancellation.check();
                page.filter(read -> read.getPositionCount() > 0).ifPresent(target::append);
            }
        }
    }
}
