package io.prestolakehouse.iceberg.load;

import com.google.common.collect.Maps;
import io.prestolakehouse.files.write.ColumnSummary;
import io.prestolakehouse.files.write.FileEncoder;
import io.prestolakehouse.files.write.WrittenFile;
import io.prestolakehouse.iceberg.data.FileMetrics;
import io.prestolakehouse.spi.schema.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.TableMetadata;

/** Records a footer's statistics as the table's metrics modes ask, and no count that the footer does not prove. */
record ImportedMetrics(FileMetrics metrics) {
    private static final long UNKNOWN = -1;

    ImportedMetrics(TableMetadata table) {
        this(new FileMetrics(
                table.schema(),
                MetricsConfig.from(table.properties(), table.schema(), table.sortOrder()),
                column -> false));
    }

    Metrics of(SourceFooter footer, MatchedFile matched) {
        Map<Integer, Long> sizes = new HashMap<>();
        Map<Integer, ColumnSummary> summaries = new HashMap<>();
        matched.statistics().forEach((id, known) -> {
            known.bytes().ifPresent(bytes -> sizes.put(id, bytes));
            boolean withoutNaN = known.extremes().isPresent() || known.nulls().orElse(UNKNOWN) == footer.rows();
            summaries.put(
                    id,
                    new ColumnSummary(
                            known.nulls().orElse(UNKNOWN),
                            withoutNaN ? 0 : UNKNOWN,
                            known.extremes()
                                    .map(range -> signed(range.min(), -0.0))
                                    .orElse(Value.ofNull()),
                            known.extremes()
                                    .map(range -> signed(range.max(), 0.0))
                                    .orElse(Value.ofNull())));
        });
        Metrics all = metrics.of(new WrittenFile(
                footer.file().location(),
                List.of(),
                footer.file().length(),
                footer.rows(),
                new FileEncoder.Extents(List.of(), sizes),
                summaries));
        return new Metrics(
                all.recordCount(),
                all.columnSizes(),
                all.valueCounts(),
                known(all.nullValueCounts()),
                known(all.nanValueCounts()),
                all.lowerBounds(),
                all.upperBounds());
    }

    /** Iceberg orders the two zeros, and most writers do not. */
    private static Value signed(Value bound, double zero) {
        return bound instanceof Value.OfDouble number && number.value() == 0 ? Value.of(zero) : bound;
    }

    private static Map<Integer, Long> known(Map<Integer, Long> counts) {
        return Map.copyOf(Maps.filterValues(counts, count -> count != UNKNOWN));
    }
}
