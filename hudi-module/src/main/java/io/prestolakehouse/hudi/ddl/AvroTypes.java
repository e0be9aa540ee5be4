package io.prestolakehouse.hudi.ddl;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;

/** Turns the columns of CREATE TABLE and ADD COLUMN into Avro, as Spark would. */
public final class AvroTypes {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private AvroTypes() {}

    /** With Hudi's own columns first. */
    static Schema table(String name, List<Field> columns) {
        String plain = plainName(name);
        Schema record = record(plain + "_record", "hoodie." + plain, columns);
        return HoodieSchemaUtils.addMetadataFields(HoodieSchema.fromAvroSchema(record))
                .toAvroSchema();
    }

    public static Schema withColumn(Schema table, Field column) {
        List<Schema.Field> fields = new ArrayList<>();
        table.getFields().forEach(field -> fields.add(new Schema.Field(field, field.schema())));
        fields.add(field(column, table.getFullName()));
        return Schema.createRecord(table.getName(), table.getDoc(), table.getNamespace(), false, fields);
    }

    /** A name that Avro accepts. */
    static String plainName(String name) {
        String letters = name.replaceAll("[^A-Za-z0-9_]", "_");
        return NAME.matcher(letters).matches() ? letters : "_" + letters;
    }

    /** The type that a column has once it is in a Hudi table, where a timestamp is a point in time. */
    static DataType stored(DataType type) {
        if (type instanceof DataType.Temporal time && time.meaning() == DataType.Meaning.WALL_CLOCK) {
            return new DataType.Temporal(DataType.Meaning.BARE_INSTANT, time.unit());
        }
        return type.withChildren(type.children().stream()
                .map(child -> child.withType(stored(child.type())))
                .toList());
    }

    private static Schema record(String name, String namespace, List<Field> fields) {
        return Schema.createRecord(
                name,
                null,
                namespace,
                false,
                fields.stream()
                        .map(field -> exactField(field, namespace + "." + name))
                        .toList());
    }

    static void requireName(String name) {
        if (!NAME.matcher(name).matches()
                || (name.startsWith("_hoodie_") && !name.equals(HoodieRecord.HOODIE_IS_DELETED_FIELD))) {
            throw unsupported(
                    "'%s' is no name for a Hudi column. Use letters, digits and _, and start with neither a digit nor _hoodie_"
                            .formatted(name));
        }
    }

    static Schema.Field field(Field field, String namespace) {
        return exactField(field.withType(stored(field.type())), namespace);
    }

    private static Schema.Field exactField(Field field, String namespace) {
        requireName(field.name());
        Schema type = type(field.type(), field.name(), namespace);
        String comment = field.comment().orElse(null);
        return field.required()
                ? new Schema.Field(field.name(), type, comment)
                : new Schema.Field(field.name(), nullable(type), comment, JsonProperties.NULL_VALUE);
    }

    private static Schema type(DataType type, String name, String namespace) {
        if (type instanceof DataType.Struct struct) {
            return record(name, namespace, struct.fields());
        }
        if (type instanceof DataType.ListOf list) {
            return Schema.createArray(nullable(type(list.element().type(), name, namespace)));
        }
        if (type instanceof DataType.MapOf map) {
            if (!map.key().type().equals(DataType.STRING)) {
                throw unsupported("the keys of the map %s must be varchar in Hudi. Cast them".formatted(name));
            }
            return Schema.createMap(nullable(type(map.value().type(), name, namespace)));
        }
        if (type instanceof DataType.Decimal decimal) {
            int bytes = java.math.BigInteger.TEN.pow(decimal.precision()).bitLength() / Byte.SIZE + 1;
            return LogicalTypes.decimal(decimal.precision(), decimal.scale())
                    .addToSchema(Schema.createFixed("fixed", null, namespace + "." + name, bytes));
        }
        if (type instanceof DataType.Temporal time && time.meaning() != DataType.Meaning.TIME) {
            if (time.unit() == DataType.Unit.NANOS) {
                throw unsupported("%s holds nanoseconds, which Spark cannot read from Hudi".formatted(name));
            }
            return (time.meaning() == DataType.Meaning.WALL_CLOCK
                            ? LogicalTypes.localTimestampMicros()
                            : LogicalTypes.timestampMicros())
                    .addToSchema(Schema.create(Schema.Type.LONG));
        }
        return switch (type instanceof DataType.Primitive primitive ? primitive.kind() : DataType.Kind.UNKNOWN) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case INTEGER -> Schema.create(Schema.Type.INT);
            case LONG -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case STRING -> Schema.create(Schema.Type.STRING);
            case BINARY -> Schema.create(Schema.Type.BYTES);
            case UUID, VARIANT, UNKNOWN ->
                throw unsupported("%s has the type %s, which Spark cannot read from Hudi. Cast it to another"
                        .formatted(name, type));
        };
    }

    private static Schema nullable(Schema type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    }

    private static PrestoException unsupported(String reason) {
        return new PrestoException(StandardErrorCode.NOT_SUPPORTED, reason);
    }
}
