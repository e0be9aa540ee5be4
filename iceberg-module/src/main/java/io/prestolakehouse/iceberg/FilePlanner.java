package io.prestolakehouse.iceberg;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.prestolakehouse.core.filter.TableFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Has Iceberg's library find a snapshot's data files and their deletes, steering it round the places where it errs. */
public final class FilePlanner {
    private FilePlanner() {}

    /** The caller closes the stream. */
    public static Stream<FileScanTask> plan(IcebergTable table, Snapshot snapshot, TableFilter filter) {
        Schema schema = table.metadata().schema();
        // With residuals, the library would test the filter against delete files' statistics. Those of an equality
        // delete file cover columns besides its key, so it could be dropped although it deletes a wanted row.
        CloseableIterable<FileScanTask> tasks = new PinnedTable(table, snapshot)
                .newScan()
                .filter(Filters.forStatistics(filter, schema))
                .ignoreResiduals()
                .planFiles();
        Expression partitionsOnly = Filters.forPartitionsOnly(filter, schema);
        Map<Integer, Evaluator> evaluators = new HashMap<>();
        return Streams.stream(tasks)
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
         * Planning uses these only to compare the key bounds of equality deletes and data files. It compares UUIDs as
         * signed numbers while files order them as bytes, so they are shown as a type whose bounds it leaves alone.
         */
        @Override
        public Map<Integer, Schema> schemas() {
            return Maps.transformValues(super.schemas(), PinnedTable::withoutUuids);
        }

        private static Schema withoutUuids(Schema schema) {
            Map<Integer, org.apache.iceberg.types.Type> opaque = new HashMap<>();
            TypeUtil.indexById(schema.asStruct()).forEach((id, field) -> {
                if (field.type().equals(Types.UUIDType.get())) {
                    opaque.put(id, Types.VariantType.get());
                }
            });
            return opaque.isEmpty() ? schema : new Schema(schema.schemaId(), withTypes(schema.columns(), opaque));
        }

        private static List<Types.NestedField> withTypes(
                List<Types.NestedField> fields, Map<Integer, org.apache.iceberg.types.Type> types) {
            return fields.stream()
                    .map(field -> Types.NestedField.optional(
                            field.fieldId(),
                            field.name(),
                            field.type().isStructType()
                                    ? Types.StructType.of(withTypes(
                                            field.type().asStructType().fields(), types))
                                    : types.getOrDefault(field.fieldId(), field.type())))
                    .toList();
        }
    }
}
