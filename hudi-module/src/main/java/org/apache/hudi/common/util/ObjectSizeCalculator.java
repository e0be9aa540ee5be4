package org.apache.hudi.common.util;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Hudi's class of this name, which the build removes. Hudi's needs a newer JOL than the one that
 * Presto forces on plugins. This one estimates the values that Hudi's buffers hold, without reflection.
 */
public final class ObjectSizeCalculator {
    private static final int OBJECT_BYTES = 24;
    private static final int REFERENCE_BYTES = 8;
    private static final int ENTRY_BYTES = 48;

    private ObjectSizeCalculator() {}

    /** The bytes of an object with all that it holds. An Avro record's schema is shared, and does not count. */
    public static long getObjectSize(@Nullable Object object) {
        return object == null ? 0 : OBJECT_BYTES + contentSize(object);
    }

    private static long contentSize(Object object) {
        if (object instanceof BufferedRecord<?> record) {
            return ENTRY_BYTES + getObjectSize(record.getRecord()) + getObjectSize(record.getOrderingValue());
        }
        if (object instanceof IndexedRecord record) {
            return OBJECT_BYTES
                    + record.getSchema().getFields().stream()
                            .mapToLong(field -> REFERENCE_BYTES + getObjectSize(record.get(field.pos())))
                            .sum();
        }
        if (object instanceof Collection<?> collection) {
            return OBJECT_BYTES
                    + collection.stream()
                            .mapToLong(element -> REFERENCE_BYTES + getObjectSize(element))
                            .sum();
        }
        if (object instanceof Map<?, ?> map) {
            return getObjectSize(map.keySet()) + getObjectSize(map.values()) + (long) ENTRY_BYTES * map.size();
        }
        if (object instanceof Utf8 text) {
            return OBJECT_BYTES + (long) text.getBytes().length;
        }
        if (object instanceof String text) {
            return OBJECT_BYTES + (long) text.length();
        }
        if (object instanceof ByteBuffer buffer) {
            return ENTRY_BYTES + (long) buffer.capacity();
        }
        if (object instanceof GenericFixed fixed) {
            return getObjectSize(fixed.bytes());
        }
        if (object instanceof byte[] bytes) {
            return bytes.length;
        }
        return object instanceof Number || object instanceof Boolean ? 0 : ENTRY_BYTES;
    }
}
