package io.prestolakehouse.core.reader.avro;

import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.BlockBuilder;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.prestolakehouse.core.schema.Blocks;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Layout;
import io.prestolakehouse.core.schema.Nesting;
import io.prestolakehouse.core.schema.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Turns a column of Avro's generic values into a block in stored form. */
public final class AvroBlocks {
    private AvroBlocks() {}

    /** Takes one field from each record, by name. A record whose schema lacks the field gives NULL. */
    public static Block column(Field field, List<? extends IndexedRecord> records) {
        List<@Nullable Object> values = new ArrayList<>(records.size());
        for (IndexedRecord record : records) {
            Schema.Field own = record.getSchema().getField(field.name());
            values.add(own == null ? null : record.get(own.pos()));
        }
        return block(field.type(), values);
    }

    /** Reads one of Avro's generic values as a value of a scalar type. */
    public static Value value(DataType type, @Nullable Object value) {
        if (value == null) {
            return Value.ofNull();
        }
        if (type instanceof DataType.Decimal decimal) {
            BigInteger unscaled = value instanceof BigDecimal number
                    ? number.setScale(decimal.scale(), RoundingMode.UNNECESSARY).unscaledValue()
                    : new BigInteger(bytes(value).getBytes());
            return Value.ofDecimal(unscaled, decimal);
        }
        return switch (Layout.of(type)) {
            case BYTE -> Value.of(Boolean.TRUE.equals(value));
            case INT, LONG -> Value.of(((Number) value).longValue());
            case FLOAT, DOUBLE -> Value.of(((Number) value).doubleValue());
            case BYTES, INT128 -> Value.of(bytes(value));
        };
    }

    private static Block block(DataType type, List<@Nullable Object> values) {
        if (type instanceof DataType.Scalar) {
            BlockBuilder builder = Blocks.builder(type, values.size());
            for (Object value : values) {
                Blocks.write(type, builder, value(type, value));
            }
            return builder.build();
        }
        boolean[] nulls = new boolean[values.size()];
        int[] offsets = new int[values.size() + 1];
        List<@Nullable Object> inner = new ArrayList<>();
        for (int position = 0; position < nulls.length; position++) {
            Object value = values.get(position);
            if (value == null) {
                nulls[position] = true;
            } else if (type instanceof DataType.Struct) {
                inner.add(value);
            } else {
                inner.addAll(value instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) value);
            }
            offsets[position + 1] = inner.size();
        }
        return new Nesting(nulls.length, Optional.of(nulls), offsets, children(type, inner)).assemble(type);
    }

    private static Block[] children(DataType type, List<@Nullable Object> inner) {
        if (type instanceof DataType.ListOf list) {
            return new Block[] {block(list.element().type(), inner)};
        }
        if (type instanceof DataType.MapOf map) {
            List<@Nullable Object> keys = new ArrayList<>(inner.size());
            List<@Nullable Object> values = new ArrayList<>(inner.size());
            for (Object entry : inner) {
                if (entry instanceof IndexedRecord pair) {
                    keys.add(pair.get(0));
                    values.add(pair.get(1));
                } else if (entry instanceof Map.Entry<?, ?> pair) {
                    keys.add(pair.getKey());
                    values.add(pair.getValue());
                } else {
                    throw new IllegalArgumentException("a map has an entry that is no pair");
                }
            }
            return new Block[] {block(map.key().type(), keys), block(map.value().type(), values)};
        }
        List<IndexedRecord> records =
                inner.stream().map(IndexedRecord.class::cast).toList();
        return type.children().stream().map(field -> column(field, records)).toArray(Block[]::new);
    }

    private static Slice bytes(Object value) {
        if (value instanceof Utf8 text) {
            return Slices.wrappedBuffer(text.getBytes(), 0, text.getByteLength());
        }
        if (value instanceof ByteBuffer buffer) {
            return Slices.wrappedBuffer(buffer.duplicate());
        }
        if (value instanceof GenericFixed fixed) {
            return Slices.wrappedBuffer(fixed.bytes());
        }
        return value instanceof byte[] array ? Slices.wrappedBuffer(array) : Slices.utf8Slice(value.toString());
    }
}
