package io.prestolakehouse.connector.statistics;

import com.facebook.airlift.log.Logger;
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
import io.prestolakehouse.connector.handle.DeleteJoin;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.PushedConstraint;
import io.prestolakehouse.connector.transaction.OpenTables;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.statistics.Analysis;
import io.prestolakehouse.runtime.statistics.Estimator;
import io.prestolakehouse.runtime.statistics.ScanEstimate;
import io.prestolakehouse.runtime.statistics.SizeSample;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.statistics.RecordedStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Tells Presto's optimizer what scans will return. Each estimate is made once in a transaction, and none fails. */
public final class ScanEstimates {
    private static final Logger LOG = Logger.get(ScanEstimates.class);

    private static final Counter SCANS_ESTIMATED = Counter.of("scansEstimated");

    /** Strings whose bounds are shorter than the 16 characters that writers cut them to are taken to be short. */
    private static final double SHORT_VALUE_BYTES = 15;

    private static final long SAMPLE_BYTES = 256 << 10;

    /** The most that the target of a MERGE may take to be held in memory whatever the source. */
    private static final long SMALL_TARGET_BYTES = 16 << 20;

    private static final int ROW_ID_BYTES = 200;

    /** The default of {@code join_max_broadcast_table_size}. Presto builds on a smaller target even for one source row. */
    private static final long BROADCAST_BYTES = 100 << 20;

    private final OpenTables tables;
    private final TableFormats formats;
    private final DataFiles files;
    private final Map<Scan, Optional<ScanEstimate>> estimates = new ConcurrentHashMap<>();
    private final Map<SampleKey, Sample> samples = new ConcurrentHashMap<>();

    private record Scan(LakehouseTableHandle table, Set<TableFilter.Condition> conditions, int stagedChanges) {}

    private record SampleKey(Scan scan, Set<Field> columns, long bytes) {}

    private record Sample(SizeSample sizes, boolean hasAllRows) {}

    public ScanEstimates(OpenTables tables, TableFormats formats, DataFiles files) {
        this.tables = tables;
        this.formats = formats;
        this.files = files;
    }

    public TableStatistics of(
            ConnectorSession session,
            LakehouseTableHandle table,
            Optional<LakehouseLayoutHandle> layout,
            List<ColumnHandle> columns,
            TupleDomain<ColumnHandle> constraint,
            QueryContext context) {
        if (!context.isOn(Switch.TABLE_STATISTICS) || table.showsChanges()) {
            return TableStatistics.empty();
        }
        if (constraint.isNone()) {
            return TableStatistics.builder().setRowCount(Estimate.zero()).build();
        }
        TableFilter filter = layout.map(LakehouseLayoutHandle::filter).orElseGet(() -> filter(session, constraint));
        Scan scan = new Scan(
                layout.map(LakehouseLayoutHandle::table).orElse(table),
                Set.copyOf(filter.conditions()),
                tables.stagedChanges());
        List<LakehouseColumnHandle> handles =
                columns.stream().map(LakehouseColumnHandle.class::cast).toList();
        return estimates
                .computeIfAbsent(scan, key -> estimate(scan.table(), filter, context))
                .map(estimate -> handles.stream()
                        .filter(LakehouseColumnHandle::isMergeRowId)
                        .findFirst()
                        .map(rowId -> ofMergeTarget(scan, estimate, handles, rowId, context))
                        .orElseGet(() -> toPresto(withLongValues(scan, estimate, handles, context), handles)))
                .map(TableStatistics.Builder::build)
                .orElse(TableStatistics.empty());
    }

    private ScanEstimate withLongValues(
            Scan scan, ScanEstimate estimate, List<LakehouseColumnHandle> handles, QueryContext context) {
        List<Field> doubtful = handles.stream()
                .map(handle -> handle.usedPart().orElse(handle.field()))
                .filter(SizeSample::varies)
                .filter(field -> !hasShortValues(estimate, field))
                .toList();
        return doubtful.isEmpty()
                        || estimate.rows() == 0
                        || scan.table()
                                .deleteJoin()
                                .filter(DeleteJoin::readsDeletes)
                                .isPresent()
                ? estimate
                : sample(new SampleKey(scan, Set.copyOf(doubtful), SAMPLE_BYTES), context)
                        .sizes()
                        .raise(estimate);
    }

    private static boolean hasShortValues(ScanEstimate estimate, Field field) {
        ScanEstimate.Column column = estimate.columns().get(field.id());
        return column != null
                && column.nullFraction().isPresent()
                && column.bytes().orElse(Double.MAX_VALUE)
                        <= SHORT_VALUE_BYTES
                                * estimate.rows()
                                * (1 - column.nullFraction().getAsDouble());
    }

    /** A target that is not seen to be small gets a row id so large that Presto builds on it only for a far larger source. */
    private TableStatistics.Builder ofMergeTarget(
            Scan scan,
            ScanEstimate guess,
            List<LakehouseColumnHandle> handles,
            LakehouseColumnHandle rowId,
            QueryContext context) {
        List<Field> fields = Stream.concat(
                        handles.stream().map(LakehouseColumnHandle::field),
                        rowId.rowId().orElseThrow().parts().stream())
                .distinct()
                .toList();
        List<Field> varying = fields.stream().filter(SizeSample::varies).toList();
        long fixedBytesPerRow = ROW_ID_BYTES + (long) Long.BYTES * fields.size();
        ScanEstimate estimate = guess;
        boolean small = guess.rows() * fixedBytesPerRow + guess.bytesOf(varying) < SMALL_TARGET_BYTES;
        if (guess.rows() > 0 && !varying.isEmpty()) {
            Sample sample = sample(
                    new SampleKey(scan, Set.copyOf(varying), small ? SMALL_TARGET_BYTES : SAMPLE_BYTES), context);
            estimate = sample.sizes().raise(guess);
            // Any file that was not read may hold long values that compress well, or logs that no estimate counts.
            small &= sample.hasAllRows()
                    && sample.sizes().rows() * fixedBytesPerRow + estimate.bytesOf(varying) < SMALL_TARGET_BYTES;
        }
        return toPresto(estimate, handles)
                .setColumnStatistics(
                        rowId,
                        ColumnStatistics.builder()
                                .setNullsFraction(Estimate.zero())
                                .setDataSize(Estimate.of(guess.rows() * ROW_ID_BYTES + (small ? 0 : BROADCAST_BYTES)))
                                .build());
    }

    private Sample sample(SampleKey wanted, QueryContext context) {
        return samples.computeIfAbsent(wanted, key -> {
            LakehouseTableHandle table = key.scan().table();
            List<Field> columns = List.copyOf(key.columns());
            SizeSample sizes = new SizeSample(columns, key.bytes());
            try {
                ScanSampler.End end = new ScanSampler(
                                formats,
                                files,
                                context,
                                table.name(),
                                tables.format(table.name(), context),
                                tables.snapshot(table, context))
                        .read(new TableFilter(List.copyOf(key.scan().conditions())), columns, sizes::add);
                return new Sample(sizes, end == ScanSampler.End.NO_MORE_ROWS);
            } catch (RuntimeException e) {
                LOG.warn("The sizes of the values in %s are guessed: %s", table, e);
                return new Sample(sizes, false);
            }
        });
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

    private Optional<ScanEstimate> estimate(LakehouseTableHandle table, TableFilter filter, QueryContext context) {
        try {
            Snapshot snapshot = tables.snapshot(table, context);
            if (snapshot.isPlannedByServer()) {
                return Optional.empty();
            }
            context.count(SCANS_ESTIMATED, 1);
            Optional<RecordedStatistics> recorded = snapshot.statistics();
            if (recorded.isPresent()) {
                return Estimator.fromMetadata(snapshot, filter, recorded.get());
            }
            Optional<Analysis> analysis =
                    context.catalog().findAnalysis(table.name()).map(json -> Json.read(json, Analysis.class));
            // The query's counters tell of its scans, so this work stays out of them.
            return Estimator.fromFiles(snapshot, filter, analysis, files, context.uncounted());
        } catch (RuntimeException e) {
            LOG.warn("Table %s is planned without statistics: %s", table, e);
            return Optional.empty();
        }
    }

    private static TableFilter filter(ConnectorSession session, TupleDomain<ColumnHandle> constraint) {
        return PushedConstraint.of(constraint.getDomains().orElseThrow(), SessionClock.of(session))
                .filter();
    }

    private static TableStatistics.Builder toPresto(ScanEstimate estimate, List<LakehouseColumnHandle> columns) {
        TableStatistics.Builder statistics =
                TableStatistics.builder().setRowCount(toPresto(OptionalDouble.of(estimate.rows())));
        for (LakehouseColumnHandle handle : columns) {
            Field field = handle.field();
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
        return statistics;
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
