package io.prestolakehouse.hudi.plan;

import com.facebook.presto.common.RuntimeStats;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.filter.ValueRange;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.hudi.index.IndexAccess;
import io.prestolakehouse.hudi.index.IndexedSlice;
import io.prestolakehouse.hudi.index.Indexes;
import io.prestolakehouse.hudi.index.Pruning;
import io.prestolakehouse.hudi.io.Mount;
import io.prestolakehouse.hudi.partition.Partitioning;
import io.prestolakehouse.hudi.timeline.TableState;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Turns the file slices of a snapshot into scan tasks, listing partitions and asking indexes only as tasks are taken. */
public record SlicePlanner(
        TableState state, RecordedFiles recorded, Partitioning partitioning, boolean readOptimized, Indexes indexes) {
    /** The tasks carry the bounds of the {@code bounded} columns, where the table has them. */
    public Stream<ScanTask> plan(TableFilter filter, List<Field> bounded, QueryContext context) {
        Mount mount = state.timeline().mount();
        IndexAccess access = indexes.access(context);
        Pruning pruning = mount.call(() -> access.pruning(filter, () -> allSlices(access, context)));
        Iterator<List<IndexedSlice>> batches =
                mount.call(() -> new SliceListing(this, filter, pruning::partitions, access, context));
        List<Field> byPath = context.isOn(Switch.FILE_PRUNING) ? bounded : List.of();
        SliceTasks tasks = new SliceTasks(mount, recorded, partitioning);
        return Streams.stream(Iterators.concat(Iterators.transform(
                batches,
                batch -> mount.call(() -> {
                    List<IndexedSlice> slices = pruning.slices(batch);
                    Map<IndexedSlice, Map<Integer, ValueRange>> bounds = access.bounds(slices, bounded);
                    return slices.stream()
                            .map(slice -> tasks.of(slice)
                                    .withBounds(ImmutableMap.<Integer, ValueRange>builder()
                                            .putAll(partitioning.bounds(
                                                    slice.group().partition(), byPath))
                                            .putAll(bounds.getOrDefault(slice, Map.of()))
                                            .buildKeepingLast()))
                            .toList()
                            .iterator();
                }))));
    }

    /** The scan's counters tell of the partitions that it reads, so this listing stays out of them. */
    private Stream<List<IndexedSlice>> allSlices(IndexAccess access, QueryContext context) {
        return Streams.stream(new SliceListing(
                this,
                TableFilter.ALL_ROWS,
                UnaryOperator.identity(),
                access,
                new QueryContext(context::isOn, new RuntimeStats())));
    }
}
