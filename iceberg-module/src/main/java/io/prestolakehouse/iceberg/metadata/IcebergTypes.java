package io.prestolakehouse.iceberg.metadata;

import static java.lang.Math.toIntExact;

import io.airlift.slice.Slices;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.DataType.Meaning;
import io.prestolakehouse.spi.schema.DataType.Unit;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.PhysicalType;
import io.prestolakehouse.spi.schema.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Translates between the types and values of Iceberg's library and the shared ones. */
public final class IcebergTypes {
    private IcebergTypes() {}

    public static DataType.Struct toStruct(Schema schema) {
        return toStruct(schema.asStruct());
    }

    public static Field toField(Types.NestedField field) {
        DataType type = toDataType(field.type());
        Optional<Value> initialDefault =
                Optional.ofNullable(field.initialDefault()).map(value -> toValue(type, value));
        return new Field(
                field.fieldId(),
                field.name(),
                type,
                field.isRequired(),
                Optional.ofNullable(field.doc()),
                initialDefault);
    }

    public static DataType toDataType(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN -> DataType.BOOLEAN;
            case INTEGER -> DataType.INTEGER;
            case LONG -> DataType.LONG;
            case FLOAT -> DataType.FLOAT;
            case DOUBLE -> DataType.DOUBLE;
            case DATE -> DataType.DATE;
            case TIME -> new DataType.Temporal(Meaning.TIME, Unit.MICROS);
            case TIMESTAMP -> timestamp(((Types.TimestampType) type).shouldAdjustToUTC(), Unit.MICROS);
            case TIMESTAMP_NANO -> timestamp(((Types.TimestampNanoType) type).shouldAdjustToUTC(), Unit.NANOS);
            case STRING -> DataType.STRING;
            case UUID -> DataType.UUID;
            case FIXED, BINARY -> DataType.BINARY;
            case DECIMAL ->
                new DataType.Decimal(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
            case VARIANT -> DataType.VARIANT;
            case UNKNOWN -> DataType.UNKNOWN;
            case GEOMETRY, GEOGRAPHY -> new DataType.Unsupported(type.toString());
            case STRUCT -> toStruct(type.asStructType());
            case LIST -> new DataType.ListOf(toField(type.asListType().fields().get(0)));
            case MAP ->
                new DataType.MapOf(
                        toField(type.asMapType().fields().get(0)),
                        toField(type.asMapType().fields().get(1)));
        };
    }

    /** For the types that a new column can have. */
    public static Type toIceberg(DataType type) {
        if (type instanceof DataType.Decimal decimal) {
            return Types.DecimalType.of(decimal.precision(), decimal.scale());
        }
        if (type instanceof DataType.Temporal temporal) {
            return switch (temporal.meaning()) {
                case TIME -> Types.TimeType.get();
                case WALL_CLOCK ->
                    temporal.unit() == Unit.NANOS
                            ? Types.TimestampNanoType.withoutZone()
                            : Types.TimestampType.withoutZone();
                case INSTANT, BARE_INSTANT ->
                    temporal.unit() == Unit.NANOS ? Types.TimestampNanoType.withZone() : Types.TimestampType.withZone();
            };
        }
        if (type instanceof DataType.Struct struct) {
            return Types.StructType.of(struct.fields().stream()
                    .map(field -> Types.NestedField.builder()
                            .withId(field.id())
                            .withName(field.name())
                            .ofType(toIceberg(field.type()))
                            .isOptional(!field.required())
                            .withDoc(field.comment().orElse(null))
                            .build())
                    .toList());
        }
        if (type instanceof DataType.ListOf list) {
            return Types.ListType.ofOptional(
                    list.element().id(), toIceberg(list.element().type()));
        }
        if (type instanceof DataType.MapOf map) {
            return Types.MapType.ofOptional(
                    map.key().id(),
                    map.value().id(),
                    toIceberg(map.key().type()),
                    toIceberg(map.value().type()));
        }
        return switch (((DataType.Primitive) type).kind()) {
            case BOOLEAN -> Types.BooleanType.get();
            case INTEGER -> Types.IntegerType.get();
            case LONG -> Types.LongType.get();
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DATE -> Types.DateType.get();
            case STRING -> Types.StringType.get();
            case BINARY -> Types.BinaryType.get();
            case UUID -> Types.UUIDType.get();
            case VARIANT -> Types.VariantType.get();
            case UNKNOWN -> Types.UnknownType.get();
        };
    }

    /** From the library's internal form of a value, as manifests and literals hold it. */
    public static Value toValue(DataType type, @Nullable Object value) {
        if (value == null) {
            return Value.ofNull();
        }
        if (value instanceof BigDecimal number && type instanceof DataType.Decimal decimal) {
            return Value.ofDecimal(
                    number.setScale(decimal.scale(), RoundingMode.UNNECESSARY).unscaledValue(), decimal);
        }
        if (value instanceof Float || value instanceof Double) {
            return Value.of(((Number) value).doubleValue());
        }
        if (value instanceof Number number) {
            return Value.of(number.longValue());
        }
        if (value instanceof Boolean truth) {
            return Value.of(truth);
        }
        if (value instanceof UUID uuid) {
            return Value.of(Slices.wrappedBuffer(UUIDUtil.convert(uuid)));
        }
        if (value instanceof ByteBuffer buffer) {
            return Value.of(Slices.wrappedBuffer(ByteBuffers.toByteArray(buffer)));
        }
        return value instanceof byte[] bytes
                ? Value.of(Slices.wrappedBuffer(bytes))
                : Value.of(((CharSequence) value).toString());
    }

    /** To the library's internal form of a value. */
    public static @Nullable Object fromValue(DataType type, Value value) {
        if (value instanceof Value.OfBytes bytes) {
            if (type.equals(DataType.STRING)) {
                return bytes.value().toStringUtf8();
            }
            return type.equals(DataType.UUID)
                    ? UUIDUtil.convert(bytes.value().getBytes())
                    : ByteBuffer.wrap(bytes.value().getBytes());
        }
        if (value instanceof Value.OfDouble number) {
            return type.equals(DataType.FLOAT) ? (Object) (float) number.value() : (Object) number.value();
        }
        if (value instanceof Value.OfBigInteger number) {
            return new BigDecimal(number.value(), ((DataType.Decimal) type).scale());
        }
        if (!(value instanceof Value.OfLong number)) {
            return null;
        }
        if (type instanceof DataType.Decimal decimal) {
            return BigDecimal.valueOf(number.value(), decimal.scale());
        }
        return switch (PhysicalType.of(type)) {
            case BYTE -> number.value() != 0;
            case INT -> toIntExact(number.value());
            default -> number.value();
        };
    }

    private static DataType.Struct toStruct(Types.StructType struct) {
        return new DataType.Struct(
                struct.fields().stream().map(IcebergTypes::toField).toList());
    }

    private static DataType timestamp(boolean withZone, Unit unit) {
        return new DataType.Temporal(withZone ? Meaning.INSTANT : Meaning.WALL_CLOCK, unit);
    }
}
