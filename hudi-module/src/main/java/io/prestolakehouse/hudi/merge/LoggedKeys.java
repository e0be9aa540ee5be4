package io.prestolakehouse.hudi.merge;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import io.prestolakehouse.core.scan.RowFilter;
import io.prestolakehouse.core.schema.Field;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps the base rows whose record key may be among the logs' keys, by one bit for each key's hash. It looks at the
 * block's bytes as they lie, and the few rows that pass by chance are told apart by the merge.
 */
final class LoggedKeys implements RowFilter {
    private final Field keyColumn;
    private final long[] bits;

    LoggedKeys(Field keyColumn, Stream<String> keys, int keyCount) {
        this.keyColumn = keyColumn;
        this.bits = new long[Integer.highestOneBit(Math.max(1, keyCount)) * 2];
        keys.mapToLong(key -> XxHash64.hash(Slices.utf8Slice(key))).forEach(hash -> bits[word(hash)] |= bit(hash));
    }

    @Override
    public List<Field> columns() {
        return List.of(keyColumn);
    }

    @Override
    public int select(Page rows, int[] kept) {
        Block keys = rows.getBlock(0);
        int count = 0;
        for (int row = 0; row < rows.getPositionCount(); row++) {
            if (!keys.isNull(row)) {
                long hash = keys.hash(row, 0, keys.getSliceLength(row));
                kept[count] = row;
                count += (bits[word(hash)] & bit(hash)) == 0 ? 0 : 1;
            }
        }
        return count;
    }

    private int word(long hash) {
        return (int) (hash >>> Integer.SIZE) & (bits.length - 1);
    }

    private static long bit(long hash) {
        return 1L << (hash & (Long.SIZE - 1));
    }
}
