package io.prestolakehouse.iceberg.deletes;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.airlift.slice.DynamicSliceOutput;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Layout;
import io.prestolakehouse.core.schema.Nesting;
import java.util.ArrayList;
import java.util.List;

/** Writes the equality keys of a page's rows as bytes that are the same just when the keys are, NULL and NaN included. */
final class KeyBytes {
    private final List<Leaf> leaves = new ArrayList<>();

    /** The page has the key's columns, each cut down to one field. */
    KeyBytes(List<Field> columns, Page page) {
        for (int column = 0; column < columns.size(); column++) {
            DataType type = columns.get(column).type();
            Block block = page.getBlock(column);
            List<Nesting> structs = new ArrayList<>();
            while (type instanceof DataType.Struct struct) {
                Nesting parts = Nesting.of(struct, block);
                structs.add(parts);
                block = parts.child(0);
                type = struct.fields().get(0).type();
            }
            leaves.add(new Leaf(structs, block, Layout.of(type)));
        }
    }

    void write(int row, DynamicSliceOutput output) {
        for (int index = 0; index < leaves.size(); index++) {
            leaves.get(index).write(row, output);
        }
    }

    /** One field of the key, below the structs that hold it. */
    private record Leaf(List<Nesting> structs, Block block, Layout layout) {
        void write(int row, DynamicSliceOutput key) {
            int position = row;
            for (int depth = 0; depth < structs.size() && position >= 0; depth++) {
                Nesting struct = structs.get(depth);
                position = struct.isNull(position) ? -1 : struct.offset(position);
            }
            boolean isNull = position < 0 || block.isNull(position);
            key.writeBoolean(isNull);
            if (isNull) {
                return;
            }
            switch (layout) {
                case BYTE -> key.writeBoolean(block.getByte(position) != 0);
                case INT -> key.writeInt(block.getInt(position));
                case LONG -> key.writeLong(block.getLong(position));
                case FLOAT -> key.writeInt(Float.floatToIntBits(Float.intBitsToFloat(block.getInt(position))));
                case DOUBLE -> key.writeLong(Double.doubleToLongBits(Double.longBitsToDouble(block.getLong(position))));
                case INT128 -> {
                    key.writeLong(block.getLong(position, 0));
                    key.writeLong(block.getLong(position, Long.BYTES));
                }
                case BYTES -> {
                    int length = block.getSliceLength(position);
                    key.writeInt(length);
                    block.writeBytesTo(position, 0, length, key);
                }
            }
        }
    }
}
