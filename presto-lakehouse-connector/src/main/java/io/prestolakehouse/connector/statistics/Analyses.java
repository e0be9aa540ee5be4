package io.prestolakehouse.connector.statistics;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.statistics.ColumnStatisticMetadata;
import com.facebook.presto.spi.statistics.ColumnStatisticType;
import com.facebook.presto.spi.statistics.ComputedStatistics;
import com.facebook.presto.spi.statistics.TableStatisticType;
import com.facebook.presto.spi.statistics.TableStatisticsMetadata;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.transaction.OpenTables;
import io.prestolakehouse.runtime.statistics.Analysis;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.statistics.RecordedStatistics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** ANALYZE. A format that records statistics gets sketches; for any other the results go into the catalog. */
public final class Analyses {
    private final OpenTables tables;

    public Analyses(OpenTables tables) {
        this.tables = tables;
    }

    /** Fails before any row is read if the results could not be kept. */
    public LakehouseTableHandle check(LakehouseTableHandle table, QueryContext context) {
        if (!table.selection().equals(TableSelection.CURRENT)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Only table %s itself can be analyzed, not a version or variant of it".formatted(table.name()));
        }
        Snapshot snapshot = tables.snapshot(table, context);
        if (snapshot.isPlannedByServer()) {
            throw TableErrors.plannedByServer(table.name(), "ANALYZE");
        }
        snapshot.statistics().ifPresent(RecordedStatistics::checkWritable);
        return table;
    }

    public TableStatisticsMetadata request(
            ConnectorSession session, ConnectorTableMetadata table, QueryContext context) {
        Snapshot snapshot =
                tables.snapshot(LakehouseTableHandle.ofRows(table.getTable(), TableSelection.CURRENT), context);
        Set<String> names = measured(snapshot).map(Field::sqlName).collect(Collectors.toSet());
        Set<ColumnStatisticMetadata> columns = snapshot.statistics().isPresent()
                ? Sketches.request(
                        session, table.getColumns().stream().filter(column -> names.contains(column.getName())))
                : measured(snapshot)
                        .flatMap(column -> measures(column.type())
                                .map(measure -> measure.getColumnStatisticMetadata(column.sqlName())))
                        .collect(ImmutableSet.toImmutableSet());
        return new TableStatisticsMetadata(columns, Set.of(TableStatisticType.ROW_COUNT), List.of());
    }

    /** ANALYZE runs only in a transaction of its own, so the snapshot has this statement's context. */
    public void finish(LakehouseTableHandle table, Collection<ComputedStatistics> computed, QueryContext context) {
        Snapshot snapshot = tables.snapshot(table, context);
        TableErrors.change(
                table.name(),
                () -> snapshot.statistics()
                        .ifPresentOrElse(
                                recorded -> recorded.keep(Sketches.from(computed)),
                                () -> context.catalog()
                                        .storeAnalysis(
                                                table.name(),
                                                Json.write(analysis(snapshot, Iterables.getOnlyElement(computed))))));
    }

    private static Stream<Field> measured(Snapshot snapshot) {
        return snapshot.schema().fields().stream().filter(column -> DataType.isOrdered(column.type()));
    }

    private static Stream<ColumnStatisticType> measures(DataType type) {
        List<ColumnStatisticType> measures = new ArrayList<>(
                List.of(ColumnStatisticType.NUMBER_OF_NON_NULL_VALUES, ColumnStatisticType.NUMBER_OF_DISTINCT_VALUES));
        if (ScanEstimates.hasRange(type)) {
            measures.addAll(List.of(ColumnStatisticType.MIN_VALUE, ColumnStatisticType.MAX_VALUE));
        }
        if (type.equals(DataType.STRING) || type.equals(DataType.BINARY)) {
            measures.add(ColumnStatisticType.TOTAL_SIZE_IN_BYTES);
        }
        return measures.stream();
    }

    private static Analysis analysis(Snapshot snapshot, ComputedStatistics computed) {
        long rows = BigintType.BIGINT.getLong(
                requireNonNull(computed.getTableStatistics().get(TableStatisticType.ROW_COUNT)), 0);
        Map<String, Analysis.Column> columns = new TreeMap<>();
        measured(snapshot).forEach(column -> {
            Measured found = new Measured(computed, column);
            columns.put(
                    column.sqlName(),
                    new Analysis.Column(
                            column.type().toString(),
                            rows
                                    - found.count(ColumnStatisticType.NUMBER_OF_NON_NULL_VALUES)
                                            .orElse(0),
                            found.count(ColumnStatisticType.NUMBER_OF_DISTINCT_VALUES)
                                    .orElse(0),
                            found.value(ColumnStatisticType.MIN_VALUE),
                            found.value(ColumnStatisticType.MAX_VALUE),
                            found.count(ColumnStatisticType.TOTAL_SIZE_IN_BYTES)));
        });
        return new Analysis(snapshot.description(), rows, columns);
    }

    private record Measured(ComputedStatistics computed, Field column) {
        OptionalLong count(ColumnStatisticType measure) {
            return block(measure).stream()
                    .mapToLong(block -> BigintType.BIGINT.getLong(block, 0))
                    .findFirst();
        }

        Optional<Value> value(ColumnStatisticType measure) {
            return block(measure).map(block -> Blocks.read(column.type(), block, 0));
        }

        private Optional<Block> block(ColumnStatisticType measure) {
            return Optional.ofNullable(
                            computed.getColumnStatistics().get(measure.getColumnStatisticMetadata(column.sqlName())))
                    .filter(block -> !block.isNull(0));
        }
    }
}
