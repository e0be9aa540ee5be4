package io.prestolakehouse.iceberg.data;

import com.google.common.collect.Maps;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.core.writer.ColumnSummary;
import io.prestolakehouse.core.writer.WrittenFile;
import io.prestolakehouse.iceberg.IcebergTypes;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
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
 */
record FileMetrics(Schema schema, MetricsConfig config) {
    /** Null where there is no sound bound. */
    private record Bounds(@Nullable Object lower, @Nullable Object upper) {}

    Metrics of(WrittenFile file) {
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
                Bounds bounds = bounds(IcebergTypes.toDataType(type), summary, mode(id));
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

    private static Bounds bounds(DataType type, ColumnSummary summary, MetricsMode mode) {
        Object min = IcebergTypes.fromValue(type, summary.min());
        Object max = IcebergTypes.fromValue(type, summary.max());
        int length = mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE;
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
            return uuidBounds(low, high);
        }
        return new Bounds(min, max);
    }

    /**
     * The specification orders UUIDs as unsigned bytes, and Iceberg's Java library as two signed longs. These bounds
     * hold in both orders: the first halves all have one sign, and a second half whose sign could mislead is stepped over.
     */
    private static Bounds uuidBounds(UUID min, UUID max) {
        UUID lower = min.getLeastSignificantBits() < 0 ? min : new UUID(min.getMostSignificantBits() - 1, -1);
        UUID upper = max.getLeastSignificantBits() >= 0 ? max : new UUID(max.getMostSignificantBits() + 1, 0);
        boolean oneSign = Stream.of(lower, min, max, upper)
                        .map(uuid -> uuid.getMostSignificantBits() < 0)
                        .distinct()
                        .count()
                == 1;
        return oneSign ? new Bounds(lower, upper) : new Bounds(null, null);
    }
}
