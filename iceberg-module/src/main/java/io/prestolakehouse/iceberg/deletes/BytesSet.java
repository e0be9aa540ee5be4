package io.prestolakehouse.iceberg.deletes;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.SizeOf;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;

/** A set of byte strings without an object for each: they lie end to end, and an open-addressed table points at them. */
final class BytesSet {
    private static final int MOST_BYTES = 1 << 30;

    private final DynamicSliceOutput entries = new DynamicSliceOutput(1024);
    /** An entry's hash in the high half and its offset plus one in the low half; 0 is a free slot. */
    private long[] slots = new long[64];

    private int size;

    /** Adds the first {@code length} bytes. */
    void add(Slice bytes, int length) {
        int hash = hash(bytes, length);
        int slot = find(bytes, length, hash);
        if (slots[slot] != 0) {
            return;
        }
        if (entries.size() > MOST_BYTES - length) {
            throw new PrestoException(
                    StandardErrorCode.GENERIC_INSUFFICIENT_RESOURCES,
                    "The equality deletes of one data file exceed 1 GB of keys. Compact the table");
        }
        slots[slot] = (long) hash << 32 | (entries.size() + 1);
        entries.writeInt(length);
        entries.writeBytes(bytes, 0, length);
        size++;
        if (size > slots.length / 2) {
            grow();
        }
    }

    boolean contains(Slice bytes, int length) {
        return slots[find(bytes, length, hash(bytes, length))] != 0;
    }

    long retainedBytes() {
        return entries.getRetainedSize() + SizeOf.sizeOf(slots);
    }

    /** The slot that holds these bytes, or the free one where they belong. */
    private int find(Slice bytes, int length, int hash) {
        Slice stored = entries.getUnderlyingSlice();
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (slots[slot] != 0) {
            int offset = (int) slots[slot] - 1;
            if ((int) (slots[slot] >>> 32) == hash
                    && stored.equals(offset + Integer.BYTES, stored.getInt(offset), bytes, 0, length)) {
                break;
            }
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[old.length * 2];
        int mask = slots.length - 1;
        for (long entry : old) {
            if (entry != 0) {
                int slot = (int) (entry >>> 32) & mask;
                while (slots[slot] != 0) {
                    slot = (slot + 1) & mask;
                }
                slots[slot] = entry;
            }
        }
    }

    private static int hash(Slice bytes, int length) {
        return (int) XxHash64.hash(bytes, 0, length);
    }
}
