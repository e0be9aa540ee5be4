package io.prestolakehouse.connector.function;

import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.connector.TableFunctionApplicationResult;
import com.facebook.presto.spi.function.table.ConnectorTableFunctionHandle;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;

/**
 * One call of a table function, which Presto scans like a table. The coordinator holds what the handle stands for.
 *
 * @param onPlanned runs for each scan that the plan has of it, as a named query can have several
 */
public record FunctionScan(LakehouseTableHandle handle, List<Field> columns, Runnable onPlanned)
        implements ConnectorTableFunctionHandle {
    public FunctionScan(LakehouseTableHandle handle, List<Field> columns) {
        this(handle, columns, () -> {});
    }

    public TableFunctionApplicationResult<ConnectorTableHandle> toScan() {
        onPlanned.run();
        return new TableFunctionApplicationResult<>(
                handle,
                columns.stream().<ColumnHandle>map(LakehouseColumnHandle::of).toList());
    }
}
