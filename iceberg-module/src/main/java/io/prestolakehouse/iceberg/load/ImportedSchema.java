package io.prestolakehouse.iceberg.load;

import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Makes a new table's schema of columns that files or a metastore describe. */
final class ImportedSchema {
    /** Iceberg keeps the ids above this for its own columns. */
    private static final int MAX_ID = Integer.MAX_VALUE - 200;

    private int lastId;

    private ImportedSchema(int lastId) {
        this.lastId = lastId;
    }

    /** Every field is optional, since later files may hold NULL. Ids that the columns have are kept, as readers go by them. */
    static Schema of(DataType.Struct columns) {
        List<Integer> ids = ids(columns).filter(id -> id != Field.NO_ID).toList();
        if (Set.copyOf(ids).size() < ids.size() || ids.stream().anyMatch(id -> id < 0 || id > MAX_ID)) {
            throw ImportErrors.unsupported(
                    "The files record field ids that repeat or that Iceberg reserves. Write them again without ids");
        }
        Schema schema = new Schema(new ImportedSchema(ids.stream().reduce(0, Math::max)).fields(columns));
        return ids.isEmpty() ? TypeUtil.assignIncreasingFreshIds(schema) : schema;
    }

    /** Only format version 3 has nanoseconds. Under a column of microseconds, other engines would misread them. */
    static boolean needsVersion3(Schema schema) {
        return TypeUtil.find(schema, type -> type.typeId() == Type.TypeID.TIMESTAMP_NANO) != null;
    }

    /** Declared fields, with the ids and the kinds of timestamp that a file has for them. */
    static DataType refine(DataType declared, DataType inFile) {
        if (isTimestamp(declared) && isTimestamp(inFile)) {
            return inFile;
        }
        if (declared instanceof DataType.Scalar || declared.getClass() != inFile.getClass()) {
            return declared;
        }
        List<Field> fields = new ArrayList<>();
        for (Field field : declared.children()) {
            Optional<Field> found = declared instanceof DataType.Struct
                    ? inFile.children().stream()
                            .filter(other -> other.name().equalsIgnoreCase(field.name()))
                            .findFirst()
                    : Optional.of(inFile.children().get(fields.size()));
            fields.add(found.map(other -> field.withId(other.id()).withType(refine(field.type(), other.type())))
                    .orElse(field));
        }
        return declared.withChildren(fields);
    }

    static boolean isTimestamp(DataType type) {
        return type instanceof DataType.Temporal time && time.meaning() != DataType.Meaning.TIME;
    }

    /** Fails for a type that Iceberg's readers do not take from a file. */
    static void checkReadable(Field field) {
        DataType type = field.type();
        if (type instanceof DataType.Unsupported
                || type.equals(DataType.UNKNOWN)
                || (type instanceof DataType.Temporal time
                        && !isTimestamp(time)
                        && time.unit() != DataType.Unit.MICROS)) {
            throw ImportErrors.unsupported(
                    "Iceberg cannot read field %s from a file in which it has the type %s. Write the file again with another type"
                            .formatted(field.name(), type.equals(DataType.UNKNOWN) ? "null" : type));
        }
    }

    private List<Types.NestedField> fields(DataType.Struct struct) {
        Set<String> names = new HashSet<>();
        List<Types.NestedField> fields = new ArrayList<>();
        for (Field field : struct.fields()) {
            if (field.name().isEmpty() || !names.add(field.sqlName())) {
                throw ImportErrors.unsupported(
                        "The field name '%s' is empty, or SQL cannot tell it from another. Write the files again with other names"
                                .formatted(field.name()));
            }
            fields.add(Types.NestedField.optional(
                    id(field), field.name(), type(field), field.comment().orElse(null)));
        }
        return fields;
    }

    private Type type(Field field) {
        if (field.type() instanceof DataType.Struct struct) {
            return Types.StructType.of(fields(struct));
        }
        if (field.type() instanceof DataType.ListOf list) {
            return Types.ListType.ofOptional(id(list.element()), type(list.element()));
        }
        if (field.type() instanceof DataType.MapOf map) {
            return Types.MapType.ofOptional(id(map.key()), id(map.value()), type(map.key()), type(map.value()));
        }
        checkReadable(field);
        return IcebergTypes.toIceberg(field.type());
    }

    private int id(Field field) {
        return field.id() == Field.NO_ID ? ++lastId : field.id();
    }

    private static Stream<Integer> ids(DataType type) {
        return type.children().stream().flatMap(field -> Stream.concat(Stream.of(field.id()), ids(field.type())));
    }
}
