package io.prestolakehouse.hudi.plan;

import io.prestolakehouse.hudi.index.IndexedSlice;
import io.prestolakehouse.hudi.index.read.IndexAccess;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.ColumnBounds;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Finds out whether a filter on partition columns takes each partition wholly or not at all. It uses the cheapest proof for
 * each slice: its directory, then its column statistics, and last its footer and logs. A directory proves little of a
 * string, since several share it, and nothing of a group with {@link StrayCheck stray rows}.
 */
public final class WholePartitions {
    private final SlicePlanner table;
    private final TableFilter filter;
    private final QueryContext context;
    private final IndexAccess indexes;
    private final SliceTasks tasks;
    private final Set<IndexedSlice.Group> strays;
    private final List<TableFilter.Condition> opposites;

    public WholePartitions(SlicePlanner table, TableFilter filter, QueryContext context) {
        this.table = table;
        this.filter = filter;
        this.context = context;
        this.indexes = table.indexes().access(context);
        this.tasks = new SliceTasks(table.state().timeline().tableStorage(), table.recorded(), table.partitioning());
        this.strays = filter.conditions().isEmpty() ? Set.of() : table.strayGroups(context);
        this.opposites = filter.conditions().stream()
                .map(condition -> new TableFilter.Condition(
                        condition.column(), condition.filter().complement()))
                .toList();
    }

    /** All slices of the partitions whose rows pass. Empty if it is in doubt for any partition. */
    public Optional<List<ScanTask>> find() {
        SliceListing.Scope scope = SliceListing.Scope.of(
                table.partitioning(),
                filter,
                strays.stream().map(IndexedSlice.Group::partition).collect(Collectors.toSet()));
        List<Field> columns =
                filter.conditions().stream().map(TableFilter.Condition::column).toList();
        List<ScanTask> taken = new ArrayList<>();
        for (Iterator<List<IndexedSlice>> batches =
                        new SliceListing(table, scope, UnaryOperator.identity(), indexes, context);
                batches.hasNext(); ) {
            List<IndexedSlice> batch = batches.next();
            Map<IndexedSlice, Map<Integer, ColumnBounds>> statistics = indexes.columnBounds(batch, columns);
            for (List<IndexedSlice> partition : batch.stream()
                    .collect(Collectors.groupingBy(slice -> slice.group().partition()))
                    .values()) {
                if (partition.stream()
                        .allMatch(slice ->
                                opposites.stream().allMatch(opposite -> rulesOut(slice, opposite, statistics)))) {
                    partition.forEach(slice -> taken.add(tasks.of(slice)));
                } else if (!partition.stream()
                        .allMatch(slice ->
                                filter.conditions().stream().anyMatch(wanted -> rulesOut(slice, wanted, statistics)))) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(taken);
    }

    /** Whether no row of the slice can meet the condition. */
    private boolean rulesOut(
            IndexedSlice slice,
            TableFilter.Condition condition,
            Map<IndexedSlice, Map<Integer, ColumnBounds>> statistics) {
        Cancellation.check();
        if (!strays.contains(slice.group())
                && !table.partitioning().mayMatch(slice.group().partition(), new TableFilter(List.of(condition)))) {
            return true;
        }
        ColumnBounds known =
                statistics.getOrDefault(slice, Map.of()).get(condition.column().id());
        return (known != null && !condition.filter().mayMatch(known))
                || table.strayCheck()
                        .shows(
                                tasks.of(slice),
                                condition.column(),
                                (column, values) -> !condition.filter().mayMatch(values),
                                context);
    }
}
