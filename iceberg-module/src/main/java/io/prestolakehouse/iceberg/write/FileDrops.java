package io.prestolakehouse.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.core.write.CommitGate;
import io.prestolakehouse.core.write.WritableTable;
import io.prestolakehouse.core.write.WriteKind;
import io.prestolakehouse.iceberg.FilePlanner;
import io.prestolakehouse.iceberg.Filters;
import io.prestolakehouse.iceberg.IcebergTable;
import io.prestolakehouse.iceberg.IcebergTypes;
import io.prestolakehouse.iceberg.ScanTasks;
import io.prestolakehouse.iceberg.commit.Commits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.util.ContentFileUtil;

/** Deletes that need only metadata, because each file's partition shows that all its rows match, or none. */
final class FileDrops {
    private FileDrops() {}

    static Optional<WritableTable.FileDrop> plan(Branch branch, TableFilter filter) {
        Optional<Snapshot> head = branch.head();
        if (head.isEmpty()) {
            return Optional.of(() -> OptionalLong.of(0));
        }
        if (filter.conditions().isEmpty()) {
            return Optional.of(() -> dropAll(branch));
        }
        IcebergTable table = branch.table();
        ScanTasks scanTasks =
                new ScanTasks(table, IcebergTypes.toStruct(table.metadata().schema()));
        Map<List<Integer>, Evaluator> evaluators = new HashMap<>();
        Map<String, FileScanTask> dropped = new HashMap<>();
        List<FileScanTask> counted = new ArrayList<>();
        try (Stream<FileScanTask> tasks = FilePlanner.plan(table, head.get(), filter)) {
            for (Iterator<FileScanTask> each = tasks.iterator(); each.hasNext(); ) {
                FileScanTask task = each.next();
                Map<Integer, Value> constants = scanTasks.from(task).constants();
                if (!filter.mayMatch(constants)) {
                    continue;
                }
                for (TableFilter.Condition condition : filter.conditions()) {
                    int column = condition.column().id();
                    if (!constants.containsKey(column)
                            && !evaluators
                                    .computeIfAbsent(
                                            List.of(task.spec().specId(), column),
                                            key -> allRowsMatch(task.spec(), condition))
                                    .eval(task.file().partition())) {
                        return Optional.empty();
                    }
                }
                dropped.put(task.file().location(), task);
                counted.add(task);
            }
        }
        return Optional.of(() -> {
            if (!dropped.isEmpty()) {
                RowChangeCommit commit = new RowChangeCommit(branch, WriteKind.DELETE, List.of(filter), dropped);
                dropped.values().forEach(task -> commit.remove(task.file()));
                commit.run(CommitGate.UNLESS_INTERRUPTED);
            }
            return liveRows(counted.stream());
        });
    }

    /** Conflicts with nothing: it empties the table as it stands when its turn comes. */
    private static OptionalLong dropAll(Branch branch) {
        IcebergTable table = branch.table();
        AtomicReference<Branch> emptied = new AtomicReference<>(branch);
        Commits.run(
                table,
                CommitGate.UNLESS_INTERRUPTED,
                latest -> {
                    RowChangeCommit.checkBranchExists(branch, latest);
                    emptied.set(new Branch(new IcebergTable(table.name(), latest, table.services()), branch.name()));
                },
                latest -> latest.newDelete()
                        .toBranch(branch.name())
                        .deleteFromRowFilter(Expressions.alwaysTrue())
                        .commit());
        Branch before = requireNonNull(emptied.get());
        try (Stream<FileScanTask> tasks =
                FilePlanner.plan(before.table(), before.head().orElseThrow(), TableFilter.ALL_ROWS)) {
            return liveRows(tasks);
        } catch (RuntimeException e) {
            // The commit stands, so a failure to count must not fail the statement.
            return OptionalLong.empty();
        }
    }

    private static Evaluator allRowsMatch(PartitionSpec spec, TableFilter.Condition condition) {
        Expression rows = Filters.exactly(condition, spec.schema()).orElse(Expressions.alwaysFalse());
        return new Evaluator(spec.partitionType(), Projections.strict(spec).project(rows));
    }

    /** Only a deletion vector says exactly how many rows of its file it deletes. */
    private static OptionalLong liveRows(Stream<FileScanTask> tasks) {
        long rows = 0;
        for (Iterator<FileScanTask> each = tasks.iterator(); each.hasNext(); ) {
            FileScanTask task = each.next();
            if (task.file().recordCount() < 0 || !task.deletes().stream().allMatch(ContentFileUtil::isDV)) {
                return OptionalLong.empty();
            }
            rows += task.file().recordCount()
                    - task.deletes().stream().mapToLong(DeleteFile::recordCount).sum();
        }
        return OptionalLong.of(rows);
    }
}
