package io.prestolakehouse.spi.filter;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.spi.schema.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The values of one scalar column that a query wants, in stored form.
 *
 * @param ranges ascending and not overlapping
 */
public record ColumnFilter(
        @JsonProperty("ranges") List<ValueRange> ranges,
        @JsonProperty("nullAllowed") boolean nullAllowed) {
    @JsonCreator
    public ColumnFilter {
        ranges = List.copyOf(ranges);
    }

    public boolean matches(Value value) {
        return value instanceof Value.Null ? nullAllowed : overlaps(Optional.of(value), Optional.of(value));
    }

    /** False only if no row that the bounds describe can match. */
    public boolean mayMatch(ColumnBounds bounds) {
        if (nullAllowed && bounds.mayHaveNulls()) {
            return true;
        }
        return bounds.mayHaveValues()
                && (overlaps(bounds.min(), bounds.max()) || (bounds.mayHaveNaN() && matches(Value.of(Double.NaN))));
    }

    /** The non-null values that match, if each range is a single value. A floating-point zero stands for both zeros. */
    public Optional<List<Value>> discreteValues() {
        List<Value> values =
                ranges.stream().flatMap(range -> range.singleValue().stream()).toList();
        return values.size() == ranges.size() ? Optional.of(values) : Optional.empty();
    }

    /** The values that do not match. */
    public ColumnFilter complement() {
        List<ValueRange> gaps = new ArrayList<>();
        Optional<Value> from = Optional.empty();
        boolean fromInclusive = false;
        for (ValueRange range : ranges) {
            boolean adjacent = from.isPresent()
                    && range.low().isPresent()
                    && Value.compare(from.get(), range.low().get()) == 0
                    && (!fromInclusive || range.lowInclusive());
            if (range.low().isPresent() && !adjacent) {
                gaps.add(new ValueRange(from, fromInclusive, range.low(), !range.lowInclusive()));
            }
            if (range.high().isEmpty()) {
                return new ColumnFilter(gaps, !nullAllowed);
            }
            from = range.high();
            fromInclusive = !range.highInclusive();
        }
        gaps.add(new ValueRange(from, fromInclusive, Optional.empty(), false));
        return new ColumnFilter(gaps, !nullAllowed);
    }

    /** The values that match both filters. */
    public ColumnFilter intersect(ColumnFilter other) {
        List<ValueRange> common = new ArrayList<>();
        int mine = 0;
        int theirs = 0;
        while (mine < ranges.size() && theirs < other.ranges.size()) {
            ranges.get(mine).intersect(other.ranges.get(theirs)).ifPresent(common::add);
            if (ranges.get(mine).endsFirst(other.ranges.get(theirs))) {
                mine++;
            } else {
                theirs++;
            }
        }
        return new ColumnFilter(common, nullAllowed && other.nullAllowed);
    }

    private boolean overlaps(Optional<Value> min, Optional<Value> max) {
        int first = 0;
        int end = min.isPresent() ? ranges.size() : 0;
        while (first < end) {
            int middle = (first + end) >>> 1;
            if (ranges.get(middle).endsBefore(min.orElseThrow())) {
                first = middle + 1;
            } else {
                end = middle;
            }
        }
        return first < ranges.size() && !(max.isPresent() && ranges.get(first).startsAfter(max.get()));
    }
}
