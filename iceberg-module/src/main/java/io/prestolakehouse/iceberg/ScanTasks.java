package io.prestolakehouse.iceberg;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.lang.Math.toIntExact;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.reader.FileFormat;
import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.iceberg.deletes.Deletes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ContentFileUtil;

/** Turns the files that Iceberg's library planned into scan tasks. Serves one thread. */
public final class ScanTasks {
    private final IcebergTable table;
    private final DataType.Struct shownSchema;
    private final Map<Integer, Field> keyColumns = new HashMap<>();

    public ScanTasks(IcebergTable table, DataType.Struct shownSchema) {
        this.table = table;
        this.shownSchema = shownSchema;
    }

    /** Tells apart the deletes that apply to a file. Several deletion vectors can share a location. */
    public static Set<String> deleteIdentities(FileScanTask task) {
        return task.deletes().stream()
                .map(file -> file.contentOffset() + "@" + file.location())
                .collect(Collectors.toSet());
    }

    public ScanTask from(FileScanTask task) {
        return from(task, Optional.empty());
    }

    ScanTask from(FileScanTask task, Optional<Deletes> laterDeletes) {
        DataFile file = dataFile(task.file());
        Map<Integer, Value> constants = identityPartitionValues(task);
        constants.put(Field.PATH.id(), Value.of(file.location()));
        constants.put(
                HiddenColumns.DATA_SEQUENCE_NUMBER.id(),
                IcebergTypes.toValue(DataType.LONG, task.file().dataSequenceNumber()));
        Long firstRowId = task.file().firstRowId();
        TaskDetails details = new TaskDetails(
                deletes(task), firstRowId == null ? OptionalLong.empty() : OptionalLong.of(firstRowId), laterDeletes);
        return new ScanTask(Optional.of(file), constants, Map.of(), true, Json.write(details));
    }

    /** The manifest's value counts, not the file's: one adopted from Hive does not have the column at all. */
    private Map<Integer, Value> identityPartitionValues(FileScanTask task) {
        Map<Integer, Value> values = new HashMap<>();
        List<PartitionField> fields = task.spec().fields();
        for (int index = 0; index < fields.size(); index++) {
            int source = fields.get(index).sourceId();
            Type type = task.spec().schema().findType(source);
            if (fields.get(index).transform().isIdentity() && type != null) {
                DataType shown = shownSchema.fields().stream()
                        .filter(field -> field.id() == source)
                        .map(Field::type)
                        .findFirst()
                        .orElseGet(() -> IcebergTypes.toDataType(type));
                values.put(
                        source,
                        IcebergTypes.toValue(shown, task.file().partition().get(index, Object.class)));
            }
        }
        return values;
    }

    public Deletes deletes(FileScanTask task) {
        List<DataFile> positions = new ArrayList<>();
        Optional<Deletes.Vector> vector = Optional.empty();
        Map<Set<Integer>, List<DataFile>> byKey = new LinkedHashMap<>();
        for (DeleteFile file : task.deletes()) {
            if (file.content() == FileContent.EQUALITY_DELETES) {
                byKey.computeIfAbsent(new TreeSet<>(file.equalityFieldIds()), key -> new ArrayList<>())
                        .add(dataFile(file));
            } else if (ContentFileUtil.isDV(file)) {
                vector = Optional.of(new Deletes.Vector(
                        location(file),
                        file.contentOffset(),
                        toIntExact(file.contentSizeInBytes()),
                        file.recordCount()));
            } else {
                positions.add(dataFile(file));
            }
        }
        List<Deletes.ByKey> equalities = byKey.entrySet().stream()
                .map(group -> new Deletes.ByKey(
                        group.getKey().stream()
                                .map(id -> keyColumns.computeIfAbsent(id, this::keyColumn))
                                .toList(),
                        group.getValue()))
                .toList();
        return new Deletes(task.file().location(), positions, vector, equalities);
    }

    /** From the newest schema that has the field: a key column still deletes after it was dropped. */
    private Field keyColumn(int id) {
        return table.metadata().schemas().stream()
                .sorted(Comparator.comparingInt(Schema::schemaId).reversed())
                .flatMap(schema -> pathTo(id, IcebergTypes.toStruct(schema)).stream())
                .findFirst()
                .orElseThrow(() -> new PrestoException(
                        IcebergErrorCode.ICEBERG_INVALID_METADATA,
                        "An equality delete is keyed on field id " + id
                                + ", which is no primitive column or struct field in any of the table's schemas"));
    }

    private static Optional<Field> pathTo(int id, DataType.Struct struct) {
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

    private DataFile dataFile(ContentFile<?> file) {
        FileFormat format = switch (file.format()) {
            case PARQUET -> FileFormat.PARQUET;
            case ORC -> FileFormat.ORC;
            case AVRO -> FileFormat.AVRO;
            default ->
                throw new PrestoException(
                        NOT_SUPPORTED,
                        "File %s has the unsupported format %s".formatted(file.location(), file.format()));
        };
        return new DataFile(location(file), format, file.fileSizeInBytes(), OptionalLong.of(file.recordCount()));
    }

    private String location(ContentFile<?> file) {
        // Plain files may carry key metadata too, which means nothing in a table without a key.
        if (file.keyMetadata() != null
                && table.metadata().properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
            throw new PrestoException(
                    NOT_SUPPORTED, "File " + file.location() + " is encrypted, which is not supported");
        }
        return table.actualLocation(file.location());
    }
}
