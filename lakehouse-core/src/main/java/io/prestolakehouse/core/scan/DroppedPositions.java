package io.prestolakehouse.core.scan;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.prestolakehouse.core.schema.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.function.LongConsumer;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Drops rows by their position in the file. */
public final class DroppedPositions implements RowFilter {
    private final Roaring64NavigableMap positions = new Roaring64NavigableMap();

    public void add(long position) {
        positions.addLong(position);
    }

    public void addAll(DroppedPositions others) {
        positions.or(others.positions);
    }

    public long count() {
        return positions.getLongCardinality();
    }

    /** In ascending order. */
    public void forEach(LongConsumer action) {
        positions.forEach(action::accept);
    }

    /** Compact text for a trip between nodes. */
    public String encode() {
        positions.runOptimize();
        ByteArrayDataOutput bytes = ByteStreams.newDataOutput();
        try {
            positions.serializePortable(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    public static DroppedPositions decode(String text) {
        DroppedPositions decoded = new DroppedPositions();
        try {
            decoded.positions.deserializePortable(
                    ByteStreams.newDataInput(Base64.getDecoder().decode(text)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return decoded;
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
        return select(positions, false, rows, kept);
    }

    /** Keeps the rows whose positions, in the first block, are among these, or else those whose positions are not. */
    public static int select(Roaring64NavigableMap positions, boolean among, Page rows, int[] kept) {
        Block block = rows.getBlock(0);
        int count = 0;
        for (int row = 0; row < rows.getPositionCount(); row++) {
            kept[count] = row;
            count += positions.contains(block.getLong(row)) == among ? 1 : 0;
        }
        return count;
    }
}
