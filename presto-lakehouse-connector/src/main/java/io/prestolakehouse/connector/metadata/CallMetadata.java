package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableLayout;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.statistics.Estimate;
import com.facebook.presto.spi.statistics.TableStatistics;
import com.google.common.collect.ImmutableMap;
import io.prestolakehouse.connector.function.UpkeepReport;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.TargetMetadata;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers for the procedures that are called as table functions. It does not open their tables. */
final class CallMetadata implements TargetMetadata {
    @Override
    public ConnectorTableMetadata describe(ConnectorSession session, LakehouseTableHandle table) {
        return new ConnectorTableMetadata(
                table.name(),
                UpkeepReport.COLUMNS.stream().map(CallMetadata::column).toList());
    }

    @Override
    public ColumnMetadata describe(ConnectorSession session, LakehouseTableHandle table, LakehouseColumnHandle column) {
        return column(column.field());
    }

    @Override
    public Map<String, ColumnHandle> columnHandles(ConnectorSession session, LakehouseTableHandle table) {
        return UpkeepReport.COLUMNS.stream()
                .collect(ImmutableMap.toImmutableMap(Field::sqlName, LakehouseColumnHandle::of));
    }

    /** A WHERE filters the report, and has no say in the work. */
    @Override
    public ConnectorTableLayoutResult layout(
            ConnectorSession session, LakehouseTableHandle table, TupleDomain<ColumnHandle> constraint) {
        return new ConnectorTableLayoutResult(
                new ConnectorTableLayout(
                        new LakehouseLayoutHandle(table, "", "", TableFilter.ALL_ROWS, List.of(), table.toString())),
                constraint);
    }

    /** So that a join builds on the report. As the probe of a large broadcast join, its jobs would never start. */
    @Override
    public TableStatistics statistics(
            ConnectorSession session,
            LakehouseTableHandle table,
            Optional<LakehouseLayoutHandle> layout,
            List<ColumnHandle> columns,
            TupleDomain<ColumnHandle> constraint) {
        return TableStatistics.builder().setRowCount(Estimate.of(1)).build();
    }

    private static ColumnMetadata column(Field field) {
        return ColumnMetadata.builder()
                .setName(field.sqlName())
                .setType(BigintType.BIGINT)
                .build();
    }
}
