package io.prestolakehouse.iceberg.inspect;

import static io.prestolakehouse.core.schema.DataType.LONG;

import com.google.common.collect.Iterables;
import io.prestolakehouse.core.filter.ColumnBounds;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.core.table.MetadataTable;
import io.prestolakehouse.iceberg.IcebergTypes;
import io.prestolakehouse.iceberg.ddl.Partitioning;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * {@code $partitions}: the data files summed up by the fields of the current spec. A file of an earlier spec has NULL
 * for the fields that its spec lacks. Deletes are not subtracted.
 */
final class PartitionsTable {
    private final TableMetadata metadata;
    private final List<PartitionField> keys;
    private final List<Types.NestedField> columns;

    private PartitionsTable(TableMetadata metadata) {
        this.metadata = metadata;
        this.keys = Partitioning.liveFields(metadata.spec()).toList();
        Set<Integer> identitySources = metadata.spec().identitySourceIds();
        this.columns = metadata.schema().columns().stream()
                .filter(column -> column.type().isPrimitiveType() && !identitySources.contains(column.fieldId()))
                .filter(column -> DataType.unsupportedPart(IcebergTypes.toDataType(column.type()))
                        .isEmpty())
                .toList();
    }

    static MetadataTable of(SnapshotFiles snapshot) {
        return new PartitionsTable(snapshot.table().metadata()).describe(snapshot);
    }

    private MetadataTable describe(SnapshotFiles snapshot) {
        MetadataTable.Builder<Partition> table = MetadataTable.of(() -> sum(snapshot));
        for (PartitionField key : keys) {
            table.column(key.name(), typeOf(key), partition -> partition.values.get(keys.indexOf(key)));
        }
        table.column("row_count", LONG, partition -> partition.rows)
                .column("file_count", LONG, partition -> partition.files)
                .column("total_size", LONG, partition -> partition.bytes);
        for (int index = 0; index < columns.size(); index++) {
            int place = index;
            DataType type = IcebergTypes.toDataType(columns.get(index).type());
            DataType summary = new DataType.Struct(List.of(
                    Field.optional(0, "min", type),
                    Field.optional(1, "max", type),
                    Field.optional(2, "null_count", LONG)));
            table.column(
                    columns.get(index).name(),
                    summary,
                    partition -> partition.summaries.get(place).toRow());
        }
        return table.build();
    }

    private Stream<Partition> sum(SnapshotFiles snapshot) {
        Map<List<Value>, Partition> partitions = new LinkedHashMap<>();
        snapshot.dataFiles()
                .forEach(file -> partitions
                        .computeIfAbsent(
                                keys.stream().map(key -> valueOf(key, file)).toList(), Partition::new)
                        .add(file));
        return partitions.values().stream();
    }

    private DataType typeOf(PartitionField key) {
        return IcebergTypes.toDataType(
                metadata.spec().partitionType().field(key.fieldId()).type());
    }

    private Value valueOf(PartitionField key, DataFile file) {
        int index = Iterables.indexOf(
                metadata.spec(file.specId()).fields(),
                field -> field.sourceId() == key.sourceId()
                        && field.transform().toString().equals(key.transform().toString()));
        return index < 0
                ? Value.ofNull()
                : IcebergTypes.toValue(typeOf(key), file.partition().get(index, Object.class));
    }

    private final class Partition {
        private final List<Value> values;
        private final List<ColumnSummary> summaries =
                columns.stream().map(ColumnSummary::new).toList();
        private long rows;
        private long files;
        private long bytes;

        Partition(List<Value> values) {
            this.values = values;
        }

        void add(DataFile file) {
            rows += file.recordCount();
            files++;
            bytes += file.fileSizeInBytes();
            summaries.forEach(summary -> summary.add(file));
        }
    }

    /** What one file does not tell is unknown for the whole partition. */
    private static final class ColumnSummary {
        private final Types.NestedField column;
        private Optional<Value> min = Optional.empty();
        private Optional<Value> max = Optional.empty();
        private boolean boundsKnown = true;
        private Optional<Long> nulls = Optional.of(0L);

        ColumnSummary(Types.NestedField column) {
            this.column = column;
        }

        void add(DataFile file) {
            Optional<Long> fileNulls = entry(file.nullValueCounts());
            nulls = nulls.flatMap(sum -> fileNulls.map(count -> sum + count));
            if (fileNulls.equals(Optional.of(file.recordCount()))) {
                return;
            }
            ColumnBounds bounds =
                    new ColumnBounds(bound(file.lowerBounds()), bound(file.upperBounds()), true, true, true);
            boundsKnown &= bounds.min().isPresent() && bounds.max().isPresent();
            min = Stream.concat(min.stream(), bounds.min().stream()).min(Value::compare);
            max = Stream.concat(max.stream(), bounds.max().stream()).max(Value::compare);
        }

        List<@Nullable Object> toRow() {
            return Arrays.asList(
                    min.filter(value -> boundsKnown).orElse(null),
                    max.filter(value -> boundsKnown).orElse(null),
                    nulls.orElse(null));
        }

        private Optional<Value> bound(@Nullable Map<Integer, ByteBuffer> bounds) {
            return entry(bounds)
                    .map(bytes -> IcebergTypes.toValue(
                            IcebergTypes.toDataType(column.type()), Conversions.fromByteBuffer(column.type(), bytes)));
        }

        private <T> Optional<T> entry(@Nullable Map<Integer, T> byFieldId) {
            return Optional.ofNullable(byFieldId).map(map -> map.get(column.fieldId()));
        }
    }
}
