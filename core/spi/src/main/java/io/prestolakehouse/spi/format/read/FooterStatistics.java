package io.prestolakehouse.spi.format.read;

import io.prestolakehouse.spi.schema.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a footer proves about its whole file. Unlike an estimate, it may be recorded for other readers to skip files by.
 *
 * @param splitOffsets the start of each row group or stripe
 * @param scalars those that lie in no list or map, by the names that lead to them from a top-level field down
 */
public record FooterStatistics(List<Long> splitOffsets, Map<List<String>, OfScalar> scalars) {
    public static final FooterStatistics NONE = new FooterStatistics(List.of(), Map.of());

    /**
     * One scalar's part.
     *
     * @param nulls includes the rows in which a struct around the field is NULL
     * @param extremes of a floating-point field only if it is sure to hold no NaN
     */
    public record OfScalar(OptionalLong bytes, OptionalLong nulls, Optional<Range> extremes) {}

    /** The least and the greatest value. Those of strings and binaries may have been cut, and are then only bounds. */
    public record Range(Value min, Value max) {}
}
