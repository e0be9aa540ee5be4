package io.prestolakehouse.iceberg.plan;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.iceberg.metadata.IcebergErrorCode;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;

/** Groups a table's delete files by their equality fields and by the partition that they apply to. Not thread-safe. */
public final class DeleteGroups {
    private final TableMetadata metadata;
    private final Map<Integer, Field> keyColumns = new HashMap<>();

    public DeleteGroups(TableMetadata metadata) {
        this.metadata = metadata;
    }

    /** The {@code JoinableDeletes.DeleteSet} that a file belongs to. Deletion vectors belong to none. */
    public Optional<String> set(DeleteFile file) {
        if (file.content() != FileContent.EQUALITY_DELETES) {
            return ContentFileUtil.isDV(file) ? Optional.empty() : Optional.of("position deletes");
        }
        // A row has one key for each set, so deletes that reach all partitions need a set of their own.
        return Optional.of("equality deletes on field ids " + new TreeSet<>(file.equalityFieldIds())
                + (isGlobal(file) ? "" : " by partition"));
    }

    /** The partition that a file deletes from, or nothing for all. Equal values under two specs are two partitions. */
    String scope(DeleteFile file) {
        if (isGlobal(file)) {
            return "";
        }
        PartitionSpec spec = metadata.spec(file.specId());
        return IntStream.range(0, spec.fields().size())
                .mapToObj(index -> IcebergTypes.toValue(
                                IcebergTypes.toDataType(
                                        spec.partitionType().fields().get(index).type()),
                                file.partition().get(index, Object.class))
                        .encode())
                .collect(Collectors.joining(",", file.specId() + ",", ""));
    }

    /** None for position deletes. */
    List<Field> keyColumns(DeleteFile file) {
        return file.content() == FileContent.EQUALITY_DELETES
                ? new TreeSet<>(file.equalityFieldIds())
                        .stream()
                                .map(id -> keyColumns.computeIfAbsent(id, this::keyColumn))
                                .toList()
                : List.of();
    }

    public static long sequenceNumber(ContentFile<?> file) {
        return Objects.requireNonNullElse(file.dataSequenceNumber(), 0L);
    }

    private boolean isGlobal(DeleteFile file) {
        return file.content() == FileContent.EQUALITY_DELETES
                && metadata.spec(file.specId()).isUnpartitioned();
    }

    /** From the newest schema that has the field: a key column still deletes after it was dropped. */
    private Field keyColumn(int id) {
        return metadata.schemas().stream()
                .sorted(Comparator.comparingInt(Schema::schemaId).reversed())
                .flatMap(schema -> pathTo(id, IcebergTypes.toStruct(schema)).stream())
                .findFirst()
                .orElseThrow(() -> new PrestoException(
                        IcebergErrorCode.ICEBERG_INVALID_METADATA,
                        "An equality delete is keyed on field id " + id
                                + ", which is no primitive column or struct field in any of the table's schemas"));
    }

    /** The column that holds a scalar field, cut down to it. */
    static Optional<Field> pathTo(int id, DataType.Struct struct) {
        for (Field field : struct.fields()) {
            if (field.id() == id && field.type() instanceof DataType.Scalar) {
                return Optional.of(field);
            }
            Optional<Field> inside =
                    field.type() instanceof DataType.Struct inner ? pathTo(id, inner) : Optional.empty();
            if (inside.isPresent()) {
                return Optional.of(field.withType(new DataType.Struct(List.of(inside.get()))));
            }
        }
        return Optional.empty();
    }
}
