package io.prestolakehouse.iceberg.write;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.plan.FilePlanner;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.format.write.ExistingPartitions;
import io.prestolakehouse.spi.schema.Value;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The partitions that an INSERT has written to, and the files of any spec that may hold rows of them. */
final class WrittenPartitions {
    private final IcebergTable table;
    private final PartitionSpec spec;
    private final List<PartitionColumn> fields;
    private final Set<List<Value>> written;

    private enum Overlap {
        NONE,
        ALL,
        /** Some of the file's rows, for all that metadata tells. */
        PART
    }

    /** The files are of the table's current spec. */
    WrittenPartitions(IcebergTable table, List<DataFile> added) {
        this.table = table;
        this.spec = table.metadata().spec();
        this.fields = IntStream.range(0, spec.fields().size())
                .filter(position -> !spec.fields().get(position).transform().isVoid())
                .mapToObj(position -> new PartitionColumn(spec, position))
                .toList();
        this.written = added.stream().map(this::valuesOf).collect(Collectors.toSet());
    }

    boolean isWholeTable() {
        return fields.isEmpty();
    }

    /** The caller closes the stream. */
    Stream<FileScanTask> files(IcebergTable latest, Snapshot snapshot) {
        if (isWholeTable()) {
            return FilePlanner.plan(latest, snapshot, TableFilter.ALL_ROWS);
        }
        List<String> sources = latest.metadata().specs().size() == 1
                ? List.of()
                : fields.stream().map(PartitionColumn::sourceName).distinct().toList();
        return FilePlanner.plan(latest, snapshot, filter(), sources).filter(task -> overlap(task) != Overlap.NONE);
    }

    /** Passes all rows of the partitions, and perhaps others. */
    TableFilter filter() {
        return new TableFilter(IntStream.range(0, fields.size())
                .mapToObj(this::condition)
                .flatMap(Optional::stream)
                .toList());
    }

    /** A widened column gives other partition values, and a renamed one is not found. */
    void requireSameColumns(TableMetadata latest) {
        if (latest.currentSchemaId() != table.metadata().currentSchemaId()) {
            throw Commits.conflict(table.name(), "Its columns changed");
        }
    }

    /** For one of the {@link #files}. Fails unless all its rows are of the partitions. */
    void requireInside(FileScanTask task) {
        if (overlap(task) == Overlap.PART) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "The file %s of table %s is of an earlier partitioning, and may hold rows both of the partitions that the INSERT writes to and of others. First give all files the present partitioning: CALL system.rewrite_data_files(schema => '%s', table_name => '%s', options => MAP(ARRAY['rewrite-all'], ARRAY['true']))"
                            .formatted(
                                    task.file().location(),
                                    table.name(),
                                    table.name().getSchemaName().replace("'", "''"),
                                    table.name().getTableName().replace("'", "''")));
        }
    }

    void requireEmpty(Branch latest) {
        requireSameColumns(latest.table().metadata());
        try (Stream<FileScanTask> files =
                latest.head().map(head -> files(latest.table(), head)).orElseGet(Stream::empty)) {
            files.findFirst().ifPresent(task -> {
                requireInside(task);
                throw ExistingPartitions.occupied(
                        table.name(), isWholeTable() ? "" : task.spec().partitionToPath(task.partition()));
            });
        }
    }

    private List<Value> valuesOf(DataFile file) {
        return fields.stream().map(field -> field.valueIn(file)).toList();
    }

    private Overlap overlap(FileScanTask task) {
        if (task.spec().specId() == spec.specId()) {
            return written.contains(valuesOf(task.file())) ? Overlap.ALL : Overlap.NONE;
        }
        List<PartitionColumn.Span> spans =
                fields.stream().map(field -> field.spanIn(task)).toList();
        long hits = written.stream()
                .filter(values -> IntStream.range(0, spans.size())
                        .allMatch(index -> spans.get(index).contains(values.get(index))))
                .count();
        if (hits == 0) {
            return Overlap.NONE;
        }
        double possible =
                spans.stream().mapToDouble(PartitionColumn.Span::size).reduce(1, (left, right) -> left * right);
        return hits >= possible ? Overlap.ALL : Overlap.PART;
    }

    private Optional<TableFilter.Condition> condition(int index) {
        PartitionColumn field = fields.get(index);
        List<Value> values = written.stream()
                .map(partition -> partition.get(index))
                .distinct()
                .toList();
        List<Optional<ValueRange>> ranges = values.stream()
                .filter(value -> !(value instanceof Value.Null))
                .sorted(Value::compare)
                .map(field::sourceRange)
                .toList();
        return field.topLevelSource()
                .filter(column -> ranges.stream().allMatch(Optional::isPresent))
                .map(column -> new TableFilter.Condition(
                        column,
                        new ColumnFilter(
                                ranges.stream().flatMap(Optional::stream).toList(), values.contains(Value.ofNull()))));
    }
}
