package io.prestolakehouse.iceberg;

import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.core.table.Snapshot;
import io.prestolakehouse.core.table.TableView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * {@code "t@begin$changelog@end"}: the rows that each commit inserted and deleted, found by comparing its files and
 * their deletes with its parent's. An update shows as a delete and an insert.
 */
final class Changelog implements Snapshot {
    /** The ids are among those that Iceberg's spec keeps free of tables' columns, and does not use itself. */
    static final int ROW_DATA_ID = Integer.MAX_VALUE - 150;

    private static final Field OPERATION = Field.optional(ROW_DATA_ID + 1, "operation", DataType.STRING);
    private static final Field ORDINAL = Field.optional(ROW_DATA_ID + 2, "ordinal", DataType.LONG);
    private static final Field SNAPSHOT_ID = Field.optional(ROW_DATA_ID + 3, "snapshotid", DataType.LONG);

    private final IcebergTable table;
    private final DataType.Struct rowType;
    /** Oldest first. */
    private final List<org.apache.iceberg.Snapshot> commits;

    Changelog(IcebergTable table, TableView view) {
        this.table = table;
        this.rowType = IcebergTypes.toStruct(table.metadata().schema());
        List<org.apache.iceberg.Snapshot> ancestors = table.resolve(new TableView(view.until(), true, Optional.empty()))
                .map(end -> Lists.reverse(
                        ImmutableList.copyOf(SnapshotUtil.ancestorsOf(end.snapshotId(), table.metadata()::snapshot))))
                .orElse(List.of());
        int begin = view.version().isPresent()
                ? ancestors.indexOf(table.history().resolve(view.version().get(), true))
                : 0;
        if (begin < 0) {
            throw new PrestoException(
                    IcebergErrorCode.ICEBERG_INVALID_SNAPSHOT_ID,
                    "The changelog of table %s must begin at an ancestor of the snapshot where it ends"
                            .formatted(table.name()));
        }
        // A commit that only rewrites files changes no row.
        this.commits = ancestors.stream()
                .skip(begin + 1L)
                .filter(commit -> !DataOperations.REPLACE.equals(commit.operation()))
                .toList();
    }

    @Override
    public String description() {
        return "changes of " + commits.size() + " snapshot(s)";
    }

    @Override
    public DataType.Struct schema() {
        return new DataType.Struct(
                List.of(OPERATION, ORDINAL, SNAPSHOT_ID, Field.optional(ROW_DATA_ID, "rowdata", rowType)));
    }

    @Override
    public List<Field> hiddenColumns() {
        return List.of();
    }

    @Override
    public Set<Integer> partitionColumns() {
        return Set.of();
    }

    @Override
    public String scanDetails() {
        return NameMappings.scanDetails(table.metadata());
    }

    @Override
    public Stream<ScanTask> plan(TableFilter filter, QueryContext context) {
        return IntStream.range(0, commits.size())
                .filter(ordinal -> !context.isOn(Switch.FILE_PRUNING) || filter.mayMatch(commitValues(ordinal)))
                .boxed()
                .flatMap(this::changes);
    }

    private Stream<ScanTask> changes(int ordinal) {
        org.apache.iceberg.Snapshot commit = commits.get(ordinal);
        ScanTasks tasks = new ScanTasks(table, rowType);
        Map<String, FileScanTask> before = new HashMap<>();
        try (Stream<FileScanTask> files =
                FilePlanner.plan(table, table.metadata().snapshot(commit.parentId()), TableFilter.ALL_ROWS)) {
            files.forEach(file -> before.put(file.file().location(), file));
        }
        List<ScanTask> changes = new ArrayList<>();
        try (Stream<FileScanTask> files = FilePlanner.plan(table, commit, TableFilter.ALL_ROWS)) {
            files.forEach(after -> {
                FileScanTask earlier = before.remove(after.file().location());
                if (earlier == null) {
                    changes.add(labelled(tasks.from(after), "INSERT", ordinal));
                } else if (!ScanTasks.deleteIdentities(earlier).equals(ScanTasks.deleteIdentities(after))) {
                    changes.add(labelled(tasks.from(earlier, Optional.of(tasks.deletes(after))), "DELETE", ordinal));
                }
            });
        }
        before.values().forEach(removed -> changes.add(labelled(tasks.from(removed), "DELETE", ordinal)));
        return changes.stream();
    }

    private ScanTask labelled(ScanTask task, String operation, int ordinal) {
        Map<Integer, Value> constants = new HashMap<>(task.constants());
        constants.putAll(commitValues(ordinal));
        constants.put(OPERATION.id(), Value.of(operation));
        return new ScanTask(task.baseFile(), constants, task.fallbacks(), task.splittable(), task.details());
    }

    private Map<Integer, Value> commitValues(int ordinal) {
        return Map.of(
                ORDINAL.id(),
                Value.of((long) ordinal),
                SNAPSHOT_ID.id(),
                Value.of(commits.get(ordinal).snapshotId()));
    }
}
