package io.prestolakehouse.hudi.schema;

import io.prestolakehouse.spi.schema.DataType;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hudi.internal.schema.Type;
import org.apache.hudi.internal.schema.Types;

/**
 * Edits Hudi's schemas with ids. Its own {@code TableChanges} refuse a nested field the name of any column, and forget
 * the id of a dropped one.
 */
public final class InternalSchemas {
    private InternalSchemas() {}

    /** Puts other fields, or none, in the place of the one with this id, at any depth. */
    public static Types.RecordType replace(
            Types.RecordType record, int id, Function<Types.Field, List<Types.Field>> change) {
        return (Types.RecordType) map(record, field -> field.fieldId() == id ? change.apply(field) : List.of(field));
    }

    public static Types.RecordType append(Types.RecordType record, Types.Field field) {
        return Types.RecordType.get(
                Stream.concat(record.fields().stream(), Stream.of(field)).toList());
    }

    public static Types.Field withType(Types.Field field, Type type) {
        return Types.Field.get(field.fieldId(), field.isOptional(), field.name(), type, field.doc());
    }

    /** A decimal keeps its kind of encoding. */
    public static Type widened(Type old, DataType type) {
        if (!(type instanceof DataType.Decimal decimal)) {
            return type.equals(DataType.LONG) ? Types.LongType.get() : Types.DoubleType.get();
        }
        if (old instanceof Types.DecimalTypeBytes) {
            return Types.DecimalTypeBytes.get(decimal.precision(), decimal.scale());
        }
        Types.DecimalType plain = Types.DecimalType.get(decimal.precision(), decimal.scale());
        return old instanceof Types.DecimalType
                ? plain
                : Types.DecimalTypeFixed.get(
                        decimal.precision(),
                        decimal.scale(),
                        Math.max(plain.getFixedSize(), ((Types.DecimalTypeFixed) old).getFixedSize()));
    }

    /** Hudi before 1.1 can parse no other spelling of a decimal. */
    public static Type withPlainDecimals(Type type) {
        return type instanceof Types.DecimalBase decimal
                ? Types.DecimalType.get(decimal.precision(), decimal.scale())
                : map(
                        type,
                        field -> List.of(
                                field.type().isNestedType()
                                        ? field
                                        : withType(field, withPlainDecimals(field.type()))));
    }

    /** A record that changes loses its Avro name, which another one may share. */
    static Type map(Type type, Function<Types.Field, List<Types.Field>> change) {
        if (!(type instanceof Type.NestedType nested)) {
            return type;
        }
        List<Types.Field> fields = nested.fields().stream()
                .flatMap(field -> change.apply(withType(field, map(field.type(), change))).stream())
                .toList();
        if (fields.equals(nested.fields())) {
            return type;
        }
        Types.Field first = fields.get(0);
        if (type instanceof Types.ArrayType) {
            return Types.ArrayType.get(first.fieldId(), first.isOptional(), first.type());
        }
        if (type instanceof Types.MapType) {
            Types.Field value = fields.get(1);
            return Types.MapType.get(first.fieldId(), value.fieldId(), first.type(), value.type(), value.isOptional());
        }
        return Types.RecordType.get(fields);
    }
}
