package io.prestolakehouse.runtime.statistics;

import com.google.common.collect.Maps;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.statistics.ColumnFacts;
import io.prestolakehouse.spi.statistics.DistinctCount;
import io.prestolakehouse.spi.statistics.FileSummary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/**
 * What ANALYZE found in a table whose format keeps no statistics. Its JSON is a stored format of the catalog, which
 * every later release must read.
 *
 * @param version the {@code Snapshot.description} of what was read
 * @param columns by SQL name
 */
public record Analysis(String version, long rows, Map<String, Column> columns) {
    /** {@code type} tells the column from a later one of its name. {@code bytes} is the size of all its strings. */
    public record Column(
            String type, long nulls, long distinct, Optional<Value> min, Optional<Value> max, OptionalLong bytes) {}

    /** Without the least and greatest values, which are those of rows. */
    public Analysis withoutBounds() {
        return new Analysis(
                version,
                rows,
                Maps.transformValues(
                        columns,
                        column -> new Column(
                                column.type(),
                                column.nulls(),
                                column.distinct(),
                                Optional.empty(),
                                Optional.empty(),
                                column.bytes())));
    }

    Map<Integer, DistinctCount> distinctCounts(List<Field> fields) {
        Map<Integer, DistinctCount> counts = new HashMap<>();
        fields.forEach(field ->
                find(field).ifPresent(column -> counts.put(field.id(), new DistinctCount(column.distinct(), rows))));
        return counts;
    }

    /** The whole table as if it were one file. */
    FileSummary summary() {
        return new FileSummary(rows, field -> find(field).map(this::facts).orElse(ColumnFacts.UNKNOWN));
    }

    private ColumnFacts facts(Column column) {
        OptionalDouble width = column.bytes().stream()
                .mapToDouble(bytes -> (double) bytes / Math.max(1, rows - column.nulls()))
                .findFirst();
        return new ColumnFacts(OptionalLong.of(column.nulls()), column.min(), column.max(), false, false, width);
    }

    private Optional<Column> find(Field field) {
        return Optional.ofNullable(columns.get(field.sqlName()))
                .filter(column -> column.type().equals(field.type().toString()));
    }
}
