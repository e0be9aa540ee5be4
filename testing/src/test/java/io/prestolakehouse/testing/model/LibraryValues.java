package io.prestolakehouse.testing.model;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The model's values as the formats' libraries take them. */
final class LibraryValues {
    private LibraryValues() {}

    static GenericRecord iceberg(org.apache.iceberg.Schema schema, List<ModelColumn> columns, Row row) {
        return (GenericRecord) requireNonNull(iceberg(schema.asStruct(), row.project(columns)));
    }

    /** A struct is given as a list. */
    static @Nullable Object iceberg(org.apache.iceberg.types.Type type, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (type.typeId()) {
            case INTEGER -> ((Long) value).intValue();
            case FLOAT -> ((Double) value).floatValue();
            case BINARY -> bytes(value);
            case STRUCT -> {
                // An equality delete has only a struct's first field.
                GenericRecord record = GenericRecord.create(type.asStructType());
                IntStream.range(0, record.size())
                        .forEach(field -> record.set(
                                field,
                                iceberg(record.struct().fields().get(field).type(), ((List<?>) value).get(field))));
                yield record;
            }
            default -> value;
        };
    }

    static @Nullable Object avro(Schema nullable, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        Schema type = withoutNull(nullable);
        return switch (type.getType()) {
            case INT -> (int) (value instanceof LocalDate day ? day.toEpochDay() : (Long) value);
            case LONG ->
                value instanceof LocalDateTime time
                        ? ChronoUnit.MICROS.between(Instant.EPOCH, time.toInstant(ZoneOffset.UTC))
                        : value;
            case FLOAT -> ((Double) value).floatValue();
            case BYTES -> bytes(value);
            case FIXED -> new Conversions.DecimalConversion().toFixed((BigDecimal) value, type, type.getLogicalType());
            case RECORD -> {
                GenericData.Record record = new GenericData.Record(type);
                type.getFields()
                        .forEach(field ->
                                record.put(field.pos(), avro(field.schema(), ((List<?>) value).get(field.pos()))));
                yield record;
            }
            // Hudi copies records with Kryo, which cannot make immutable collections.
            case ARRAY -> new ArrayList<>((List<?>) value);
            case MAP -> new HashMap<>((Map<?, ?>) value);
            default -> value;
        };
    }

    /** As Spark would write it. */
    static Schema.Field avroField(ModelColumn column) {
        Schema text = Schema.create(Schema.Type.STRING);
        Schema number = Schema.create(Schema.Type.LONG);
        String name = column.name() + "_type";
        Schema type = switch (column.type()) {
            case SERIAL, NUMBER_KEY, ORDERING, BIGINT -> number;
            case TEXT_KEY, VARCHAR -> text;
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case INTEGER -> Schema.create(Schema.Type.INT);
            case REAL -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case DECIMAL -> LogicalTypes.decimal(9, 2).addToSchema(Schema.createFixed(name, null, null, 4));
            case LONG_DECIMAL -> LogicalTypes.decimal(30, 2).addToSchema(Schema.createFixed(name, null, null, 13));
            case VARBINARY -> Schema.create(Schema.Type.BYTES);
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP -> LogicalTypes.timestampMicros().addToSchema(number);
            case ARRAY -> Schema.createArray(orNull(text));
            case MAP -> Schema.createMap(orNull(number));
            case ROW ->
                SchemaBuilder.record(name)
                        .fields()
                        .optionalLong("a")
                        .optionalString("b")
                        .endRecord();
            case INSTANT, TIME, UUID -> throw new IllegalArgumentException("Hudi has no " + column.type().sql);
        };
        return column.required()
                ? new Schema.Field(column.name(), type)
                : new Schema.Field(column.name(), orNull(type), null, Schema.Field.NULL_DEFAULT_VALUE);
    }

    private static Schema orNull(Schema type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    }

    private static Schema withoutNull(Schema type) {
        return type.isUnion() ? type.getTypes().get(1) : type;
    }

    private static ByteBuffer bytes(Object hex) {
        return ByteBuffer.wrap(HexFormat.of().parseHex((String) hex));
    }
}
