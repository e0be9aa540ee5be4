package io.prestolakehouse.iceberg.deletes;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.airlift.slice.DynamicSliceOutput;
import io.prestolakehouse.core.scan.RowFilter;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Layout;
import io.prestolakehouse.core.schema.Nesting;
import java.util.ArrayList;
import java.util.List;

/** The keys of equality deletes, which drop the rows that have them. NULL equals NULL here, and NaN equals NaN. */
final class DeletedKeys implements RowFilter {
    private final List<Field> columns;
    private final BytesSet keys = new BytesSet();
    private final DynamicSliceOutput key = new DynamicSliceOutput(64);

    DeletedKeys(List<Field> columns) {
        // A file from after a required column was dropped has no such column.
        this.columns = columns.stream().map(DeletedKeys::optional).toList();
    }

    void add(Page deleted) {
        List<Leaf> leaves = leaves(deleted);
        for (int row = 0; row < deleted.getPositionCount(); row++) {
            encode(leaves, row);
            keys.add(key.getUnderlyingSlice(), key.size());
        }
    }

    long retainedBytes() {
        return keys.retainedBytes() + key.getRetainedSize();
    }

    @Override
    public List<Field> columns() {
        return columns;
    }

    @Override
    public int select(Page rows, int[] kept) {
        List<Leaf> leaves = leaves(rows);
        int count = 0;
        for (int row = 0; row < rows.getPositionCount(); row++) {
            encode(leaves, row);
            kept[count] = row;
            count += keys.contains(key.getUnderlyingSlice(), key.size()) ? 0 : 1;
        }
        return count;
    }

    private void encode(List<Leaf> leaves, int row) {
        key.reset();
        for (int index = 0; index < leaves.size(); index++) {
            leaves.get(index).write(row, key);
        }
    }

    private List<Leaf> leaves(Page page) {
        List<Leaf> leaves = new ArrayList<>();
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
        return leaves;
    }

    private static Field optional(Field field) {
        DataType type = field.type()
                .withChildren(field.type().children().stream()
                        .map(DeletedKeys::optional)
                        .toList());
        return new Field(field.id(), field.name(), type, false, field.comment(), field.initialDefault());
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
