package io.prestolakehouse.core.statistics;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** What a scan is expected to return. Columns go by field id. */
public record ScanEstimate(double rows, Map<Integer, Column> columns) {
    public record Column(
            OptionalDouble nullFraction,
            OptionalDouble distinctValues,
            OptionalDouble bytes,
            Optional<Interval> range) {}
}
