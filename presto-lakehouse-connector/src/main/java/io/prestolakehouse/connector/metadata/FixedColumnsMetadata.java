package io.prestolakehouse.connector.metadata;

import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.google.common.collect.ImmutableMap;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.TargetMetadata;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Map;

/** Describes a table function whose columns are the same for every table. */
abstract class FixedColumnsMetadata implements TargetMetadata {
    private final List<Field> columns;
    private final PrestoTypes types;

    FixedColumnsMetadata(List<Field> columns, PrestoTypes types) {
        this.columns = columns;
        this.types = types;
    }

    @Override
    public ConnectorTableMetadata describe(ConnectorSession session, LakehouseTableHandle table) {
        return new ConnectorTableMetadata(
                table.name(), columns.stream().map(this::column).toList());
    }

    @Override
    public ColumnMetadata describe(ConnectorSession session, LakehouseTableHandle table, LakehouseColumnHandle column) {
        return column(column.field());
    }

    @Override
    public Map<String, ColumnHandle> columnHandles(ConnectorSession session, LakehouseTableHandle table) {
        return columns.stream().collect(ImmutableMap.toImmutableMap(Field::sqlName, LakehouseColumnHandle::of));
    }

    private ColumnMetadata column(Field field) {
        return ColumnMetadata.builder()
                .setName(field.sqlName())
                .setType(types.of(field.type()))
                .build();
    }
}
