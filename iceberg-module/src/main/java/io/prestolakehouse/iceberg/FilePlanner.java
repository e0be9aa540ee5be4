package io.prestolakehouse.iceberg;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.prestolakehouse.core.filter.TableFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Has Iceberg's library find a snapshot's data files and their deletes, steering it round the places where it errs. */
public final class FilePlanner {
    private FilePlanner() {}

    /** The caller closes the stream. */
    public static Stream<FileScanTask> plan(IcebergTable table, Snapshot snapshot, TableFilter filter) {
        Schema schema = table.metadata().schema();
        PinnedTable pinned = new PinnedTable(table, snapshot);
        Manifests manifests = new Manifests(snapshot, pinned.io(), pinned.specs());
        if (manifests.list().isEmpty()) {
            return Stream.empty();
        }
        // With residuals, the library would test the filter against delete files' statistics. Those of an equality
        // delete file cover columns besides its key, so it could be dropped although it deletes a wanted row.
        TableScan scan =
                pinned.newScan().filter(Filters.forStatistics(filter, schema)).ignoreResiduals();
        CloseableIterable<FileScanTask> tasks = manifests.reading(scan::planFiles);
        Iterator<FileScanTask> planned = manifests.reading(tasks::iterator);
        Iterator<FileScanTask> explained = new AbstractIterator<>() {
            @Override
            protected @Nullable FileScanTask computeNext() {
                return manifests.reading(planned::hasNext) ? planned.next() : endOfData();
            }
        };
        Expression partitionsOnly = Filters.forPartitionsOnly(filter, schema);
        Map<Integer, Evaluator> evaluators = new HashMap<>();
        return Streams.stream(explained)
                .filter(task -> evaluators
                        .computeIfAbsent(task.spec().specId(), id -> evaluator(task.spec(), partitionsOnly))
                        .eval(task.file().partition()))
                .onClose(() -> {
                    try {
                        tasks.close();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    private static Evaluator evaluator(PartitionSpec spec, Expression rows) {
        return new Evaluator(spec.partitionType(), Projections.inclusive(spec).project(rows));
    }

    /**
     * A table whose present is a given snapshot. Filters and partition specs then always bind to the current schema;
     * the library's own time travel binds them to one schema or to two, depending on the snapshot.
     */
    @SuppressWarnings("serial") // never serialized
    private static final class PinnedTable extends BaseTable {
        private final Snapshot snapshot;

        PinnedTable(IcebergTable table, Snapshot snapshot) {
            super(
                    new StaticTableOperations(table.metadata(), table.fileIo(), null),
                    table.name().toString(),
                    report -> {});
            this.snapshot = snapshot;
        }

        @Override
        public Snapshot currentSnapshot() {
            return snapshot;
        }

        /**
         * Planning uses these only to compare the statistics of equality deletes and data files. It compares UUIDs as
         * signed numbers while files order them as bytes, forgets that bounds leave NaN out, and takes a required
         * field for one without NULL even inside a struct that is NULL. So all fields are shown as optional, and those
         * types as one whose bounds it leaves alone.
         */
        @Override
        public Map<Integer, Schema> schemas() {
            return Maps.transformValues(
                    super.schemas(), schema -> new Schema(schema.schemaId(), forKeys(schema.columns())));
        }

        private static List<Types.NestedField> forKeys(List<Types.NestedField> fields) {
            return fields.stream()
                    .map(field -> Types.NestedField.optional(
                            field.fieldId(),
                            field.name(),
                            switch (field.type().typeId()) {
                                case STRUCT ->
                                    Types.StructType.of(
                                            forKeys(field.type().asStructType().fields()));
                                case UUID, FLOAT, DOUBLE -> Types.VariantType.get();
                                default -> field.type();
                            }))
                    .toList();
        }
    }
}
