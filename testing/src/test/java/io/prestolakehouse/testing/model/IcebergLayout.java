package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/** What Iceberg's library says of a table's partitions. The model foresees refusals by it. */
record IcebergLayout(Table table) {
    /** Equal for equal partitions of one spec. */
    static List<String> texts(StructLike partition) {
        return IntStream.range(0, partition.size())
                .mapToObj(field -> partition.get(field, Object.class))
                .map(value -> value instanceof ByteBuffer bytes
                        ? Arrays.toString(ByteBuffers.toByteArray(bytes))
                        : value == null ? "" : "=" + value)
                .toList();
    }

    /** By the present spec. */
    Function<Row, List<?>> partitioner(List<ModelColumn> columns) {
        Schema schema = table.schema();
        return row -> {
            PartitionKey key = new PartitionKey(table.spec(), schema);
            key.partition(
                    new InternalRecordWrapper(schema.asStruct()).wrap(LibraryValues.iceberg(schema, columns, row)));
            return texts(key);
        };
    }

    /** Whether each file's own partition tells its place in the present spec. */
    boolean filesLieInOnePartition() {
        return tasks().stream()
                .allMatch(task -> liveFields(table.spec())
                        .allMatch(wanted -> liveFields(task.spec())
                                .anyMatch(own -> own.sourceId() == wanted.sourceId()
                                        && (own.transform().isIdentity()
                                                || own.transform()
                                                        .toString()
                                                        .equals(wanted.transform()
                                                                .toString())))));
    }

    boolean wasPartitionedBy(ModelColumn column) {
        return table.specs().values().stream()
                .anyMatch(spec -> fieldsOf(column, spec).findAny().isPresent());
    }

    /** Whether any snapshot has delete files in a partition that has the column's own type. */
    boolean hasDeletesPartitionedBy(ModelColumn column) {
        Set<Integer> specs = table.specs().values().stream()
                .filter(spec -> fieldsOf(column, spec)
                        .anyMatch(field -> field.transform().toString().matches("identity|truncate.*")))
                .map(PartitionSpec::specId)
                .collect(toSet());
        return Streams.stream(table.snapshots())
                .flatMap(snapshot -> snapshot.deleteManifests(table.io()).stream())
                .anyMatch(manifest -> specs.contains(manifest.partitionSpecId())
                        && (manifest.hasAddedFiles() || manifest.hasExistingFiles()));
    }

    /** The library's deletes cannot have the value that a file from before a column's drop is partitioned by. */
    boolean takesDeletes() {
        return tasks().stream()
                .noneMatch(task -> IntStream.range(0, task.partition().size())
                        .anyMatch(field ->
                                task.spec().partitionType().fields().get(field).type() instanceof Types.UnknownType
                                        && task.partition().get(field, Object.class) != null));
    }

    private List<FileScanTask> tasks() {
        return ImmutableList.copyOf(table.newScan().planFiles());
    }

    private Stream<PartitionField> fieldsOf(ModelColumn column, PartitionSpec spec) {
        int id = table.schema().findField(column.name()).fieldId();
        return liveFields(spec).filter(field -> field.sourceId() == id);
    }

    private static Stream<PartitionField> liveFields(PartitionSpec spec) {
        return spec.fields().stream().filter(field -> !field.transform().isVoid());
    }
}
