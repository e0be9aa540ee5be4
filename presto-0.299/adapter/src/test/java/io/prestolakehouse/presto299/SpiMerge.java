package io.prestolakehouse.presto299;

import static com.facebook.presto.common.type.BigintType.BIGINT;
import static com.facebook.presto.common.type.TinyintType.TINYINT;
import static com.facebook.presto.common.type.VarcharType.VARCHAR;
import static com.facebook.presto.spi.ConnectorMergeSink.DELETE_OPERATION_NUMBER;
import static com.facebook.presto.spi.ConnectorMergeSink.INSERT_OPERATION_NUMBER;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.PageBuilder;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorMergeSink;
import com.facebook.presto.spi.ConnectorMergeTableHandle;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.connector.Connector;
import io.airlift.slice.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A MERGE into a table of {@code id} and {@code name}, whose rows are built as by Presto's {@code
 * DeleteAndInsertMergeProcessor}. It checks no privileges.
 */
final class SpiMerge implements AutoCloseable {
    final SpiStatement statement;
    private final Connector connector;
    private final ConnectorMergeTableHandle handle;
    private final Type rowIdType;
    private final Map<Long, Block> rowIds = new HashMap<>();
    private final PageBuilder rows;

    SpiMerge(Connector connector, String name) {
        this.connector = connector;
        this.statement = new SpiStatement(connector, "owner", QueryType.MERGE);
        ConnectorTableHandle table = statement.table(name);
        ColumnHandle rowId = statement.metadata.getMergeTargetTableRowIdColumnHandle(statement.session, table);
        this.rowIdType = statement
                .metadata
                .getColumnMetadata(statement.session, table, rowId)
                .getType();
        this.handle = statement.metadata.beginMerge(statement.session, table);
        this.rows = new PageBuilder(List.of(BIGINT, VARCHAR, TINYINT, rowIdType));
        for (Page page : statement.pages(statement.layout(table), List.of(statement.column(name, "id"), rowId))) {
            for (int row = 0; row < page.getPositionCount(); row++) {
                rowIds.put(
                        BIGINT.getLong(page.getBlock(0), row), page.getBlock(1).getRegion(row, 1));
            }
        }
    }

    SpiMerge insert(long id, String name) {
        rows.declarePosition();
        BIGINT.writeLong(rows.getBlockBuilder(0), id);
        VARCHAR.writeString(rows.getBlockBuilder(1), name);
        TINYINT.writeLong(rows.getBlockBuilder(2), INSERT_OPERATION_NUMBER);
        rows.getBlockBuilder(3).appendNull();
        return this;
    }

    SpiMerge delete(long id) {
        rows.declarePosition();
        rows.getBlockBuilder(0).appendNull();
        rows.getBlockBuilder(1).appendNull();
        TINYINT.writeLong(rows.getBlockBuilder(2), DELETE_OPERATION_NUMBER);
        rowIdType.appendTo(rowIds.get(id), 0, rows.getBlockBuilder(3));
        return this;
    }

    SpiMerge update(long id, String name) {
        return delete(id).insert(id, name);
    }

    /** Gives the rows before {@code cut} to one writer and the rest to another, as an exchange may. */
    void finish(int cut) {
        Page page = rows.build();
        List<Slice> fragments = new ArrayList<>();
        for (Page part : List.of(page.getRegion(0, cut), page.getRegion(cut, page.getPositionCount() - cut))) {
            ConnectorMergeSink sink =
                    connector.getPageSinkProvider().createMergeSink(statement.transaction, statement.session, handle);
            if (part.getPositionCount() > 0) {
                sink.storeMergedRows(part);
            }
            fragments.addAll(sink.finish().join());
        }
        statement.metadata.finishMerge(statement.session, handle, fragments, List.of());
    }

    @Override
    public void close() {
        statement.close();
    }
}
