package io.prestolakehouse.connector.types;

import com.facebook.presto.common.Utils;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.type.ArrayType;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.BooleanType;
import com.facebook.presto.common.type.DateType;
import com.facebook.presto.common.type.DecimalType;
import com.facebook.presto.common.type.DoubleType;
import com.facebook.presto.common.type.IntegerType;
import com.facebook.presto.common.type.MapType;
import com.facebook.presto.common.type.RealType;
import com.facebook.presto.common.type.RowType;
import com.facebook.presto.common.type.SmallintType;
import com.facebook.presto.common.type.TimeType;
import com.facebook.presto.common.type.TimestampType;
import com.facebook.presto.common.type.TimestampWithTimeZoneType;
import com.facebook.presto.common.type.TinyintType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.TypeManager;
import com.facebook.presto.common.type.TypeSignature;
import com.facebook.presto.common.type.UuidType;
import com.facebook.presto.common.type.VarbinaryType;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns the columns of CREATE TABLE and ADD COLUMN into fields, numbering them as it goes. */
public final class ColumnDefinitions {
    private static final ImmutableMap<Type, DataType> SIMPLE = ImmutableMap.<Type, DataType>builder()
            .put(BooleanType.BOOLEAN, DataType.BOOLEAN)
            .put(TinyintType.TINYINT, DataType.INTEGER)
            .put(SmallintType.SMALLINT, DataType.INTEGER)
            .put(IntegerType.INTEGER, DataType.INTEGER)
            .put(BigintType.BIGINT, DataType.LONG)
            .put(RealType.REAL, DataType.FLOAT)
            .put(DoubleType.DOUBLE, DataType.DOUBLE)
            .put(DateType.DATE, DataType.DATE)
            .put(VarbinaryType.VARBINARY, DataType.BINARY)
            .put(UuidType.UUID, DataType.UUID)
            .put(TimeType.TIME, new DataType.Temporal(DataType.Meaning.TIME, DataType.Unit.MICROS))
            .put(TimestampType.TIMESTAMP, new DataType.Temporal(DataType.Meaning.WALL_CLOCK, DataType.Unit.MICROS))
            .put(
                    TimestampWithTimeZoneType.TIMESTAMP_WITH_TIME_ZONE,
                    new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.MICROS))
            .buildOrThrow();

    /** The column property in which Presto hands over a DEFAULT clause, if its grammar has one. */
    private static final String DEFAULT = "default_value";

    private int lastId;

    /** With the column's default, if it has one, as the initial default. */
    public Field toField(ColumnMetadata column, SessionClock clock) {
        Field field = toField(column);
        Object value = column.getProperties().get(DEFAULT);
        return value == null ? field : field.withInitialDefault(toDefault(field, column.getType(), value, clock));
    }

    /** From a value of the column's SQL type, in the form that Presto computes with, to stored form. */
    public static Value toDefault(Field column, Type type, @Nullable Object value, SessionClock clock) {
        if (value == null) {
            return Value.ofNull();
        }
        DataType stored = column.type();
        if (!DataType.isOrdered(stored)) {
            throw unsupported(column.name(), "the type " + type.getDisplayName() + " can have no default but NULL");
        }
        Block block = Utils.nativeValueToBlock(type, value);
        return Blocks.read(
                stored,
                new StoredBlocks(clock)
                        .converter(type, stored)
                        .orElse(UnaryOperator.identity())
                        .apply(block),
                0);
    }

    /** For a column that exists. A type that is stored as a wider one would seem to narrow the column, and do nothing. */
    public DataType toChangedType(String column, Type type) {
        if (isStoredWider(type)) {
            throw unsupported(column, "the type cannot be narrowed to " + type.getDisplayName());
        }
        return toDataType(column, type);
    }

    /** Empty if the text is no type. */
    public Optional<DataType> parse(String column, String text, TypeManager types) {
        Type type;
        try {
            type = types.getType(TypeSignature.parseTypeSignature(text.strip()));
        } catch (RuntimeException e) {
            return Optional.empty();
        }
        return Optional.ofNullable(type).map(known -> toDataType(column, known));
    }

    private static boolean isStoredWider(Type type) {
        return type.equals(TinyintType.TINYINT)
                || type.equals(SmallintType.SMALLINT)
                || (type instanceof VarcharType text && !text.isUnbounded())
                || type.getTypeParameters().stream().anyMatch(ColumnDefinitions::isStoredWider);
    }

    private Field toField(ColumnMetadata column) {
        return new Field(
                ++lastId,
                column.getName(),
                toDataType(column.getName(), column.getType()),
                !column.isNullable(),
                column.getComment(),
                Optional.empty());
    }

    /** For a view, whose columns other engines are only told about: a type that cannot be stored counts as a string. */
    public Field toFieldOrString(ColumnMetadata column) {
        try {
            return toField(column);
        } catch (PrestoException e) {
            return Field.optional(++lastId, column.getName(), DataType.STRING);
        }
    }

    private DataType toDataType(String column, Type type) {
        DataType simple = SIMPLE.get(type);
        if (simple != null) {
            return simple;
        }
        if (type instanceof VarcharType) {
            return DataType.STRING;
        }
        if (type instanceof DecimalType decimal) {
            return new DataType.Decimal(decimal.getPrecision(), decimal.getScale());
        }
        if (type instanceof ArrayType array) {
            return new DataType.ListOf(child(column, "element", array.getElementType()));
        }
        if (type instanceof MapType map) {
            return new DataType.MapOf(
                    child(column, "key", map.getKeyType()), child(column, "value", map.getValueType()));
        }
        if (!(type instanceof RowType row)) {
            throw unsupported(column, "the type " + type.getDisplayName() + " cannot be stored. Cast it to another");
        }
        List<String> names = row.getFields().stream()
                .flatMap(field -> field.getName().stream())
                .toList();
        if (names.stream()
                        .map(name -> name.toLowerCase(Locale.ENGLISH))
                        .distinct()
                        .count()
                < row.getFields().size()) {
            throw unsupported(
                    column, "each field of a row needs a name of its own. Cast it, as in CAST(... AS ROW(a integer))");
        }
        return new DataType.Struct(Streams.zip(
                        names.stream(), row.getTypeParameters().stream(), (name, inner) -> child(column, name, inner))
                .toList());
    }

    private Field child(String column, String name, Type type) {
        return Field.optional(++lastId, name, toDataType(column, type));
    }

    private static PrestoException unsupported(String column, String reason) {
        return new PrestoException(StandardErrorCode.NOT_SUPPORTED, "In column " + column + ", " + reason);
    }
}
