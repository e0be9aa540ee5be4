package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableLayout;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.statistics.Estimate;
import com.facebook.presto.spi.statistics.TableStatistics;
import io.prestolakehouse.connector.function.UpkeepReport;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.spi.filter.TableFilter;
import java.util.List;
import java.util.Optional;

/** Answers for the procedures that are called as table functions. It does not open their tables. */
final class CallMetadata extends FixedColumnsMetadata {
    CallMetadata(PrestoTypes types) {
        super(UpkeepReport.COLUMNS, types);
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
}
