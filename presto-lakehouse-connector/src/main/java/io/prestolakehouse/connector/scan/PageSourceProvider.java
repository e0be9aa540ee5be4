package io.prestolakehouse.connector.scan;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SplitContext;
import com.facebook.presto.spi.StandardErrorCode;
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
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.scan.TaskScan;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.core.table.TableFormat;
import io.prestolakehouse.core.table.TableFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Starts the reading of a split on a worker. */
public final class PageSourceProvider implements ConnectorPageSourceProvider {
    private final TableFormats formats;
    private final DataFiles files;
    private final PrestoTypes types;

    @Inject
    public PageSourceProvider(TableFormats formats, DataFiles files, PrestoTypes types) {
        this.formats = formats;
        this.files = files;
        this.types = types;
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit splitHandle,
            ConnectorTableLayoutHandle layoutHandle,
            List<ColumnHandle> columns,
            SplitContext splitContext,
            RuntimeStats statistics) {
        LakehouseLayoutHandle layout = (LakehouseLayoutHandle) layoutHandle;
        LakehouseSplit split = (LakehouseSplit) splitHandle;
        SchemaTableName table = layout.table().name();
        QueryContext context = SessionProperties.context(session, new RuntimeStats());
        EngineBlocks engineBlocks = new EngineBlocks(types, SessionClock.of(session));
        List<Field> fields = new ArrayList<>();
        List<UnaryOperator<Block>> converters = new ArrayList<>();
        for (ColumnHandle handle : columns) {
            LakehouseColumnHandle column = (LakehouseColumnHandle) handle;
            Field field = context.isOn(Switch.STRUCT_PRUNING) ? StructPruning.prune(column) : column.field();
            checkReadable(table, column.field(), field.type());
            fields.add(field);
            converters.add(
                    engineBlocks.converter(column.field().type(), field.type()).orElse(UnaryOperator.identity()));
        }
        ScanTask task = split.task();
        TableFormat.TaskRequest request = new TableFormat.TaskRequest(
                table, layout.scanDetails(), task, TaskScan.columnsToAdd(task, fields, layout.filter()), context);
        RowChanges changes =
                TableErrors.reading(table, () -> formats.named(layout.format()).rowChanges(request));
        return new PageSource(
                table,
                new TaskScan(files, task, split.range(), changes, fields, layout.filter(), context),
                converters,
                context,
                statistics);
    }

    private static void checkReadable(SchemaTableName table, Field column, DataType read) {
        Optional<String> problem = Optional.empty();
        if (read instanceof DataType.Unsupported) {
            problem = Optional.of("Presto has no type for " + read);
        } else if (read.children().stream().map(Field::sqlName).distinct().count()
                        < read.children().size()
                && read instanceof DataType.Struct) {
            problem = Optional.of("the fields of " + read + " differ only in letter case");
        }
        if (problem.isPresent()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Cannot read column %s of table %s: %s. Leave it out of the query"
                            .formatted(column.sqlName(), table, problem.get()));
        }
        read.children().forEach(child -> checkReadable(table, column, child.type()));
    }
}
