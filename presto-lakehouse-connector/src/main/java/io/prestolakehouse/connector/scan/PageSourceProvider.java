package io.prestolakehouse.connector.scan;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SplitContext;
import com.facebook.presto.spi.connector.ConnectorPageSourceProvider;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.google.inject.Inject;
import io.prestolakehouse.connector.SessionProperties;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseSplit;
import io.prestolakehouse.connector.types.EngineBlocks;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.connector.write.Writers;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.scan.PageStream;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.scan.TaskScan;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.core.table.TableFormat;
import io.prestolakehouse.core.table.TableFormats;
import io.prestolakehouse.core.write.RowWriter;
import io.prestolakehouse.core.write.WriteKind;
import java.util.List;
import java.util.Optional;

/** Starts the reading of a split on a worker. */
public final class PageSourceProvider implements ConnectorPageSourceProvider {
    private final TableFormats formats;
    private final DataFiles files;
    private final PrestoTypes types;
    private final Writers writers;

    @Inject
    public PageSourceProvider(TableFormats formats, DataFiles files, PrestoTypes types, Writers writers) {
        this.formats = formats;
        this.files = files;
        this.types = types;
        this.writers = writers;
    }

    /** For pages that are not read from a split. */
    public static ConnectorPageSource of(
            SchemaTableName table,
            PageStream pages,
            List<LakehouseColumnHandle> columns,
            EngineBlocks engineBlocks,
            ConnectorSession session) {
        return new PageSource(
                table,
                pages,
                new ScanColumns(table, columns, engineBlocks, false),
                SessionProperties.context(session, new RuntimeStats()),
                new RuntimeStats());
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit splitHandle,
            ConnectorTableLayoutHandle layoutHandle,
            List<ColumnHandle> columnHandles,
            SplitContext splitContext,
            RuntimeStats statistics) {
        LakehouseLayoutHandle layout = (LakehouseLayoutHandle) layoutHandle;
        LakehouseSplit split = (LakehouseSplit) splitHandle;
        List<LakehouseColumnHandle> handles =
                columnHandles.stream().map(LakehouseColumnHandle.class::cast).toList();
        SchemaTableName table = layout.table().name();
        ScanTask task = split.task();
        QueryContext context = SessionProperties.context(session, new RuntimeStats());

        ScanColumns columns = new ScanColumns(
                table, handles, new EngineBlocks(types, SessionClock.of(session)), context.isOn(Switch.STRUCT_PRUNING));
        TableFormat.TaskRequest request = new TableFormat.TaskRequest(
                table,
                layout.scanDetails(),
                task,
                TaskScan.columnsToAdd(task, columns.fields(), layout.filter()),
                context);
        RowChanges changes =
                TableErrors.reading(table, () -> formats.named(layout.format()).rowChanges(request));
        PageSource scan = new PageSource(
                table,
                new TaskScan(files, task, split.range(), changes, columns.fields(), layout.filter(), context),
                columns,
                context,
                statistics);

        Optional<RowWriter.OwnTask> ownTask = Optional.of(new RowWriter.OwnTask(layout.scanDetails(), task))
                .filter(own -> split.range().equals(ByteRange.WHOLE_FILE));
        return handles.stream()
                .flatMap(column -> column.rowId().stream())
                .filter(rowId -> rowId.kind() != WriteKind.MERGE)
                .findFirst()
                .map(rowId -> writers.changing(scan, rowId, ownTask, session))
                .orElse(scan);
    }
}
