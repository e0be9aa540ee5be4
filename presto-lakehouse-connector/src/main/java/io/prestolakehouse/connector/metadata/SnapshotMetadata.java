package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.statistics.TableStatistics;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.prestolakehouse.connector.compat.MergeRowIdType;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.TargetMetadata;
import io.prestolakehouse.connector.statistics.ScanEstimates;
import io.prestolakehouse.connector.transaction.OpenTables;
import io.prestolakehouse.connector.transaction.StatementWatch;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.schema.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers for a table's rows and changes, from the snapshots that the transaction holds. */
final class SnapshotMetadata implements TargetMetadata {
    private final StatementWatch watch;
    private final OpenTables tables;
    private final PrestoTypes types;
    private final ScanEstimates estimates;

    SnapshotMetadata(MetadataServices services, Transaction transaction) {
        this.watch = transaction.watch();
        this.tables = transaction.tables();
        this.types = services.types();
        this.estimates = new ScanEstimates(tables, services.formats(), services.files());
    }

    @Override
    public ConnectorTableMetadata describe(ConnectorSession session, LakehouseTableHandle handle) {
        return watch.call(session, context -> {
            Table table = tables.table(handle.name(), context);
            String format = tables.format(handle.name(), context);
            Map<String, Object> properties = new HashMap<>();
            // Of the definitions, only CREATE TABLE with LIKE looks at a table's properties.
            if (session.getQueryType().equals(Optional.of(QueryType.DATA_DEFINITION))) {
                properties.put(
                        SqlProperties.INHERITED,
                        new SqlProperties.Inherited(
                                format,
                                TableErrors.reading(handle.name(), table::shape).properties()));
            } else {
                properties.putAll(table.properties());
                properties.put(SqlProperties.TYPE, format);
            }
            return new ConnectorTableMetadata(
                    handle.name(),
                    SnapshotColumns.describeAll(handle.name(), tables.snapshot(handle, context), types),
                    properties,
                    table.comment());
        });
    }

    @Override
    public ColumnMetadata describe(ConnectorSession session, LakehouseTableHandle table, LakehouseColumnHandle column) {
        ColumnMetadata described = watch.call(
                session, context -> SnapshotColumns.describe(column.field(), tables.snapshot(table, context), types));
        return column.isMergeRowId()
                ? described.toBuilder()
                        .setType(new MergeRowIdType(described.getType()))
                        .build()
                : described;
    }

    @Override
    public Map<String, ColumnHandle> columnHandles(ConnectorSession session, LakehouseTableHandle table) {
        Map<String, Field> columns =
                watch.call(session, context -> SnapshotColumns.of(table.name(), tables.snapshot(table, context)));
        return ImmutableMap.copyOf(Maps.transformValues(columns, LakehouseColumnHandle::of));
    }

    @Override
    public ConnectorTableLayoutResult layout(
            ConnectorSession session, LakehouseTableHandle table, TupleDomain<ColumnHandle> constraint) {
        return ScanEstimates.forShowStats(
                session,
                constraint,
                watch.call(session, context -> ScanLayouts.ofSnapshot(session, tables, table, constraint, context)));
    }

    @Override
    public TableStatistics statistics(
            ConnectorSession session,
            LakehouseTableHandle table,
            Optional<LakehouseLayoutHandle> layout,
            List<ColumnHandle> columns,
            TupleDomain<ColumnHandle> constraint) {
        return watch.call(session, context -> estimates.of(session, table, layout, columns, constraint, context));
    }
}
