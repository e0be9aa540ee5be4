package io.prestolakehouse.connector.statistics;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.RuntimeUnit;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableLayout;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.statistics.ColumnStatistics;
import com.facebook.presto.spi.statistics.DoubleRange;
import com.facebook.presto.spi.statistics.Estimate;
import com.facebook.presto.spi.statistics.TableStatistics;
import io.prestolakehouse.connector.SessionProperties;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.metadata.MetadataServices;
import io.prestolakehouse.connector.metadata.OpenTables;
import io.prestolakehouse.connector.types.PushedFilter;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.statistics.Analysis;
import io.prestolakehouse.core.statistics.Estimator;
import io.prestolakehouse.core.statistics.RecordedStatistics;
import io.prestolakehouse.core.statistics.ScanEstimate;
import io.prestolakehouse.core.table.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells Presto's optimizer what scans will return. Each estimate is made once in a transaction, and none fails. */
public final class ScanEstimates {
    private static final Logger LOG = Logger.get(ScanEstimates.class);

    private final OpenTables tables;
    private final MetadataServices services;
    private final Map<Scan, Optional<ScanEstimate>> estimates = new ConcurrentHashMap<>();

    private record Scan(LakehouseTableHandle table, Set<TableFilter.Condition> conditions) {}

    public ScanEstimates(OpenTables tables, MetadataServices services) {
        this.tables = tables;
        this.services = services;
    }

    public TableStatistics of(
            ConnectorSession session,
            LakehouseTableHandle table,
            Optional<LakehouseLayoutHandle> layout,
            List<ColumnHandle> columns,
            TupleDomain<ColumnHandle> constraint) {
        if (!SessionProperties.isOn(session, Switch.TABLE_STATISTICS)
                || table.view().showsChanges()) {
            return TableStatistics.empty();
        }
        if (constraint.isNone()) {
            return TableStatistics.builder().setRowCount(Estimate.zero()).build();
        }
        TableFilter filter = layout.map(LakehouseLayoutHandle::filter).orElseGet(() -> filter(session, constraint));
        return estimates
                .computeIfAbsent(
                        new Scan(
                                layout.map(LakehouseLayoutHandle::table).orElse(table),
                                Set.copyOf(filter.conditions())),
                        scan -> estimate(session, scan.table(), filter))
                .map(estimate -> toPresto(estimate, columns))
                .orElse(TableStatistics.empty());
    }

    /** SHOW STATS asks without the layout, so its WHERE reaches {@link #of} only as the layout's predicate. */
    public static ConnectorTableLayoutResult forShowStats(
            ConnectorSession session, TupleDomain<ColumnHandle> constraint, ConnectorTableLayoutResult chosen) {
        if (!session.getQueryType().equals(Optional.of(QueryType.DESCRIBE))) {
            return chosen;
        }
        return new ConnectorTableLayoutResult(
                new ConnectorTableLayout(
                        chosen.getTableLayout().getHandle(),
                        Optional.empty(),
                        constraint,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty(),
                        List.of()),
                chosen.getUnenforcedConstraint());
    }

    private Optional<ScanEstimate> estimate(ConnectorSession session, LakehouseTableHandle table, TableFilter filter) {
        try {
            Snapshot snapshot = tables.snapshot(table);
            session.getRuntimeStats().addMetricValue("lakehouse.scansEstimated", RuntimeUnit.NONE, 1);
            Optional<RecordedStatistics> recorded = snapshot.statistics();
            if (recorded.isPresent()) {
                return Estimator.fromMetadata(snapshot, filter, recorded.get());
            }
            Optional<Analysis> analysis =
                    services.catalog().findAnalysis(table.name()).map(json -> Json.read(json, Analysis.class));
            // The query's counters tell of its scans, so this work stays out of them.
            return Estimator.fromFiles(
                    snapshot,
                    filter,
                    analysis,
                    services.files(),
                    SessionProperties.context(session, new RuntimeStats()));
        } catch (RuntimeException e) {
            LOG.warn("Table %s is planned without statistics: %s", table, e);
            return Optional.empty();
        }
    }

    private static TableFilter filter(ConnectorSession session, TupleDomain<ColumnHandle> constraint) {
        List<TableFilter.Condition> conditions = new ArrayList<>();
        constraint.getDomains().orElseThrow().forEach((column, domain) -> {
            Field field = ((LakehouseColumnHandle) column).field();
            PushedFilter.of(field.type(), domain, SessionClock.of(session))
                    .ifPresent(pushed -> conditions.add(new TableFilter.Condition(field, pushed.filter())));
        });
        return new TableFilter(conditions);
    }

    private static TableStatistics toPresto(ScanEstimate estimate, List<ColumnHandle> columns) {
        TableStatistics.Builder statistics =
                TableStatistics.builder().setRowCount(toPresto(OptionalDouble.of(estimate.rows())));
        for (ColumnHandle handle : columns) {
            Field field = ((LakehouseColumnHandle) handle).field();
            ScanEstimate.Column column = estimate.columns().get(field.id());
            if (column != null) {
                statistics.setColumnStatistics(
                        handle,
                        ColumnStatistics.builder()
                                .setNullsFraction(toPresto(column.nullFraction()))
                                .setDistinctValuesCount(toPresto(column.distinctValues()))
                                .setDataSize(toPresto(column.bytes()))
                                .setRange(column.range()
                                        .filter(range -> hasRange(field.type()))
                                        .map(range -> new DoubleRange(range.low(), range.high())))
                                .build());
            }
        }
        return statistics.build();
    }

    /** The types whose constants Presto's optimizer compares with a range. Presto holds them in their stored form. */
    static boolean hasRange(DataType type) {
        return type instanceof DataType.Decimal
                || List.of(DataType.INTEGER, DataType.LONG, DataType.FLOAT, DataType.DOUBLE, DataType.DATE)
                        .contains(type);
    }

    private static Estimate toPresto(OptionalDouble value) {
        return value.isPresent() && Double.isFinite(value.getAsDouble()) && value.getAsDouble() >= 0
                ? Estimate.of(value.getAsDouble())
                : Estimate.unknown();
    }
}
