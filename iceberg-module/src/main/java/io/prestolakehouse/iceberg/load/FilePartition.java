package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.metadata.PartitionSpecs;
import io.prestolakehouse.spi.format.read.FooterStatistics;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Value;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Finds a file's partition: in its directories, or else in its statistics. */
record FilePartition(SourceFooter footer, MatchedFile matched, PartitionSpec spec) {
    /** No writer is known to cut a shorter string in its statistics. */
    private static final int UNCUT_BYTES = 16;

    /** The columns that a file's directories give, by field id. */
    static Map<Integer, DirectoryValue> directories(SourceFile file, PartitionSpec spec) {
        Map<Integer, DirectoryValue> values = new HashMap<>();
        PartitionSpecs.liveFields(spec)
                .filter(field -> field.transform().isIdentity())
                .forEach(field -> file.directory(spec.schema().findColumnName(field.sourceId()))
                        .or(() -> file.directory(field.name()))
                        .ifPresent(directory -> values.put(field.sourceId(), directory)));
        return values;
    }

    PartitionData values() {
        Map<Integer, DirectoryValue> directories = directories(footer.file(), spec);
        checkNoneIsLost(directories.values());
        PartitionData partition = new PartitionData(spec.partitionType());
        for (int index = 0; index < spec.fields().size(); index++) {
            PartitionField field = spec.fields().get(index);
            if (!field.transform().isVoid()) {
                Types.NestedField column = spec.schema().findField(field.sourceId());
                DirectoryValue directory = directories.get(field.sourceId());
                Optional<Object> value = directory == null
                        ? fromStatistics(field, column.type())
                        : transformed(field, column.type(), fromDirectory(directory, column));
                partition.set(index, value.orElse(null));
            }
        }
        return partition;
    }

    /** A directory's value counts only in a column that the table is partitioned by, or that the file holds anyway. */
    private void checkNoneIsLost(Collection<DirectoryValue> used) {
        for (DirectoryValue directory : footer.file().directories()) {
            Types.NestedField column = spec.schema().caseInsensitiveFindField(directory.key());
            boolean kept = used.contains(directory)
                    || (column == null
                            ? spec.fields().stream()
                                    .anyMatch(field -> field.name().equalsIgnoreCase(directory.key()))
                            : matched.stores(column.fieldId()));
            if (!kept) {
                throw disagrees(
                        "it lies in a directory for %s, which the table is not partitioned by. Add that to its partitioning"
                                .formatted(directory.key()));
            }
        }
    }

    private Value fromDirectory(DirectoryValue directory, Types.NestedField column) {
        DataType type = IcebergTypes.toDataType(column.type());
        FooterStatistics.OfScalar known = matched.statistics().get(column.fieldId());
        Optional<Value> value = known == null
                ? directory.as(type)
                : directory
                        .readings(type)
                        .filter(reading -> mayAllBe(reading, known))
                        .findFirst();
        if (value.isEmpty() && directory.as(type).isPresent()) {
            throw disagrees(
                    "its column %s holds other values than its directory's name. Put each row in its own partition"
                            .formatted(column.name()));
        }
        return value.filter(found -> column.isOptional() || !(found instanceof Value.Null))
                .orElseThrow(() -> disagrees(
                        "its partition value '%s' does not fit the column %s, of type %s%s. Rename the directory, or use another type"
                                .formatted(
                                        directory.text(),
                                        column.name(),
                                        column.type(),
                                        column.isOptional() ? "" : " NOT NULL")));
    }

    private boolean mayAllBe(Value value, FooterStatistics.OfScalar known) {
        if (value instanceof Value.Null) {
            return known.nulls().orElse(footer.rows()) == footer.rows()
                    && known.extremes().isEmpty();
        }
        boolean mayBeCut = value instanceof Value.OfBytes bytes && bytes.value().length() > UNCUT_BYTES;
        return known.nulls().orElse(0) == 0
                && known.extremes().stream()
                        .allMatch(range -> Value.compare(range.min(), value) <= 0
                                && Value.compare(value, range.max()) <= 0
                                && (mayBeCut || Value.compare(range.min(), range.max()) == 0));
    }

    /** Empty for NULL. */
    private Optional<Object> fromStatistics(PartitionField field, Type type) {
        FooterStatistics.OfScalar known = matched.statistics().get(field.sourceId());
        if (known != null && known.nulls().orElse(0) == footer.rows()) {
            return Optional.empty();
        }
        if (known != null && known.nulls().orElse(1) == 0 && known.extremes().isPresent()) {
            FooterStatistics.Range range = known.extremes().get();
            Optional<Object> value = transformed(field, type, range.min());
            if (range.min().equals(range.max())
                    || (field.transform().preservesOrder() && value.equals(transformed(field, type, range.max())))) {
                return value;
            }
        }
        throw disagrees(
                "neither its directories nor its statistics show that all its rows lie in one partition of %s. Import it as a table of its own, and INSERT from that"
                        .formatted(field.name()));
    }

    @SuppressWarnings("unchecked") // the spec has checked that the transform takes the column's type
    private static Optional<Object> transformed(PartitionField field, Type type, Value value) {
        Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
        return Optional.ofNullable(IcebergTypes.fromValue(IcebergTypes.toDataType(type), value))
                .map(transform.bind(type));
    }

    private PrestoException disagrees(String problem) {
        return ImportErrors.disagrees(footer.file().location(), problem);
    }
}
