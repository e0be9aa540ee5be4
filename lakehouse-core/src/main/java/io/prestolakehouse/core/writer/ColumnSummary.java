package io.prestolakehouse.core.writer;

import com.facebook.presto.common.block.Block;
import io.airlift.slice.Slices;
import io.prestolakehouse.core.schema.Blocks;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Layout;
import io.prestolakehouse.core.schema.Value;

/**
 * What one file holds of a scalar that lies in no list or map.
 *
 * @param nullCount includes the rows in which a struct around the field is NULL
 * @param min exact, never NaN, with -0.0 below 0.0; NULL if there is no other value
 */
public record ColumnSummary(long nullCount, long nanCount, Value min, Value max) {
    static final ColumnSummary EMPTY = new ColumnSummary(0, 0, Value.ofNull(), Value.ofNull());

    /** This summary with {@code rowCount} more rows, of which {@code block} holds those whose structs are not NULL. */
    ColumnSummary plus(DataType type, Block block, int rowCount) {
        Layout layout = Layout.of(type);
        int count = block.getPositionCount();
        long nulls = nullCount + rowCount - count;
        long nans = nanCount;
        int least = -1;
        int greatest = -1;
        for (int position = 0; position < count; position++) {
            if (block.isNull(position)) {
                nulls++;
            } else if (ValueOrder.isNaN(layout, block, position)) {
                nans++;
            } else if (least < 0) {
                least = position;
                greatest = position;
            } else if (ValueOrder.compare(layout, block, position, greatest) > 0) {
                greatest = position;
            } else if (ValueOrder.compare(layout, block, position, least) < 0) {
                least = position;
            }
        }
        if (least < 0) {
            return new ColumnSummary(nulls, nans, min, max);
        }
        Value low = Blocks.read(type, block, least);
        Value high = Blocks.read(type, block, greatest);
        boolean first = min instanceof Value.Null;
        return new ColumnSummary(
                nulls,
                nans,
                first || ValueOrder.compare(low, min) < 0 ? detached(low) : min,
                first || ValueOrder.compare(high, max) > 0 ? detached(high) : max);
    }

    long retainedBytes() {
        return min instanceof Value.OfBytes low && max instanceof Value.OfBytes high
                ? low.value().getRetainedSize() + high.value().getRetainedSize()
                : 0;
    }

    /** A value that does not keep its block in memory. */
    static Value detached(Value value) {
        return value instanceof Value.OfBytes bytes ? Value.of(Slices.copyOf(bytes.value())) : value;
    }
}
