package io.prestolakehouse.core.scan;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.prestolakehouse.core.schema.Field;
import java.util.List;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Drops rows by their position in the file. */
public final class DroppedPositions implements RowFilter {
    private final Roaring64NavigableMap positions = new Roaring64NavigableMap();

    public void add(long position) {
        positions.addLong(position);
    }

    public boolean isEmpty() {
        return positions.isEmpty();
    }

    public long retainedBytes() {
        return positions.getLongSizeInBytes();
    }

    @Override
    public List<Field> columns() {
        return List.of(Field.ROW_POSITION);
    }

    @Override
    public int select(Page rows, int[] kept) {
        Block block = rows.getBlock(0);
        int count = 0;
        for (int row = 0; row < rows.getPositionCount(); row++) {
            kept[count] = row;
            count += positions.contains(block.getLong(row)) ? 0 : 1;
        }
        return count;
    }
}
