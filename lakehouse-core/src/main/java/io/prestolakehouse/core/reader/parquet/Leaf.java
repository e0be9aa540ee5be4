package io.prestolakehouse.core.reader.parquet;

import io.prestolakehouse.core.schema.DataType;
import org.apache.parquet.format.Type;

/**
 * A primitive field of the file, which has one column chunk in each row group.
 *
 * @param index its place among a row group's chunks
 * @param width the bytes in one plain value, or 0 for booleans and byte arrays
 * @param slotDefinition the definition level from which an entry is a position in this leaf's block, if only a NULL
 */
record Leaf(
        int index,
        Type physicalType,
        int width,
        DataType type,
        Conversion conversion,
        int slotDefinition,
        int maxDefinition,
        int maxRepetition) {
    static final int INT96_BYTES = 12;

    /** An empty buffer for values of the physical type. */
    ValueBuffer newBuffer() {
        return switch (physicalType) {
            case BOOLEAN -> IntValues.ofBooleans();
            case INT32, FLOAT -> IntValues.ofInts();
            case INT64, DOUBLE -> LongValues.ofLongs();
            case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> new BinaryValues();
        };
    }

    /** All values of a buffer from {@link #newBuffer}, in stored form. */
    ValueBuffer convert(ValueBuffer physical) {
        ValueBuffer stored = conversion.targetFor(physical);
        conversion.move(physical, stored);
        return stored;
    }

    boolean isNullable() {
        return maxDefinition > slotDefinition;
    }

    boolean isRepeated() {
        return maxRepetition > 0;
    }
}
