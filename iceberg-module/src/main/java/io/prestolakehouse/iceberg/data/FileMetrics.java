package io.prestolakehouse.iceberg.data;

import com.google.common.collect.Maps;
import io.prestolakehouse.files.write.ColumnSummary;
import io.prestolakehouse.files.write.WrittenFile;
import io.prestolakehouse.iceberg.compat.UuidBounds;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Turns what the writer saw into the metrics that a table asks for. The lineage columns get none, since their NULLs
 * stand for values that a file inherits at commit.
 *
 * @param passesPrefix by a column's name, whether its bounds are cut only after the prefix that they share
 */
public record FileMetrics(Schema schema, MetricsConfig config, Predicate<String> passesPrefix) {
    private static final int MAX_PREFIX_LENGTH = 240;

    /** Null where there is no sound bound. */
    private record Bounds(@Nullable Object lower, @Nullable Object upper) {}

    public Metrics of(WrittenFile file) {
        Map<Integer, Long> sizes = new HashMap<>(Maps.filterKeys(file.extents().columnSizes(), this::isMeasured));
        Map<Integer, Long> values = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, Long> nans = new HashMap<>();
        Map<Integer, ByteBuffer> lower = new HashMap<>();
        Map<Integer, ByteBuffer> upper = new HashMap<>();
        Maps.filterKeys(file.summaries(), this::isMeasured).forEach((id, summary) -> {
            Type type = schema.findType(id);
            values.put(id, file.rowCount());
            nulls.put(id, summary.nullCount());
            if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
                nans.put(id, summary.nanCount());
            }
            if (mode(id).hasBounds() && !(summary.min() instanceof Value.Null)) {
                Bounds bounds = bounds(IcebergTypes.toDataType(type), summary, boundLength(id, summary));
                if (bounds.lower() != null) {
                    lower.put(id, Conversions.toByteBuffer(type, bounds.lower()));
                }
                if (bounds.upper() != null) {
                    upper.put(id, Conversions.toByteBuffer(type, bounds.upper()));
                }
            }
        });
        return new Metrics(file.rowCount(), sizes, values, nulls, nans, lower, upper);
    }

    private boolean isMeasured(int id) {
        Type type = schema.findType(id);
        return type != null && type.typeId() != Type.TypeID.UNKNOWN && !(mode(id) instanceof MetricsModes.None);
    }

    private MetricsMode mode(int id) {
        return config.columnMode(schema.findColumnName(id));
    }

    private int boundLength(int id, ColumnSummary summary) {
        if (!(mode(id) instanceof MetricsModes.Truncate truncate)) {
            return Integer.MAX_VALUE;
        }
        if (passesPrefix.test(schema.findColumnName(id))
                && summary.min() instanceof Value.OfBytes low
                && summary.max() instanceof Value.OfBytes high) {
            int shared = Arrays.mismatch(low.value().getBytes(), high.value().getBytes());
            return truncate.length()
                    + Math.min(MAX_PREFIX_LENGTH, shared < 0 ? low.value().length() : shared);
        }
        return truncate.length();
    }

    private static Bounds bounds(DataType type, ColumnSummary summary, int length) {
        Object min = IcebergTypes.fromValue(type, summary.min());
        Object max = IcebergTypes.fromValue(type, summary.max());

        if (min instanceof String low && max instanceof String high) {
            // Text that is not UTF-8 has changed in decoding, and may no longer be a bound.
            return new Bounds(
                    Value.of(low).equals(summary.min()) ? UnicodeUtil.truncateStringMin(low, length) : null,
                    Value.of(high).equals(summary.max()) ? UnicodeUtil.truncateStringMax(high, length) : null);
        }
        if (min instanceof ByteBuffer low && max instanceof ByteBuffer high) {
            return new Bounds(BinaryUtil.truncateBinaryMin(low, length), BinaryUtil.truncateBinaryMax(high, length));
        }
        if (min instanceof UUID low && max instanceof UUID high && !low.equals(high)) {
            return UuidBounds.around(low, high)
                    .map(sound -> new Bounds(sound.lower(), sound.upper()))
                    .orElseGet(() -> new Bounds(null, null));
        }
        return new Bounds(min, max);
    }
}
