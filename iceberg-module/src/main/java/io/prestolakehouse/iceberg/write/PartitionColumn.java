package io.prestolakehouse.iceberg.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** One field of a partition spec. It tells which of its values the rows of a file can have that is of another spec. */
final class PartitionColumn {
    private static final ImmutableMap<String, ChronoUnit> PERIODS = ImmutableMap.of(
            "year", ChronoUnit.YEARS, "month", ChronoUnit.MONTHS, "day", ChronoUnit.DAYS, "hour", ChronoUnit.HOURS);

    private static final Span ANY = new Span(Optional.of(ValueRange.all()), true);

    private final PartitionSpec spec;
    private final int position;
    private final PartitionField field;
    private final Type icebergSource;
    private final DataType source;
    private final DataType result;

    /** Some values: those of a range that is closed or has no limits, if there is one, and perhaps NULL. */
    record Span(Optional<ValueRange> range, boolean hasNull) {
        static Span of(Value value) {
            return value instanceof Value.Null
                    ? new Span(Optional.empty(), true)
                    : new Span(Optional.of(ValueRange.closed(value, value)), false);
        }

        boolean contains(Value value) {
            return value instanceof Value.Null
                    ? hasNull
                    : range.filter(values -> !values.startsAfter(value) && !values.endsBefore(value))
                            .isPresent();
        }

        /** At least the number of values. */
        double size() {
            return (hasNull ? 1 : 0) + range.map(Span::sizeOf).orElse(0.0);
        }

        Span intersect(Span other) {
            ColumnFilter common = new ColumnFilter(range.stream().toList(), hasNull)
                    .intersect(new ColumnFilter(other.range.stream().toList(), other.hasNull));
            return new Span(common.ranges().stream().findFirst(), common.nullAllowed());
        }

        private static double sizeOf(ValueRange range) {
            if (range.singleValue().isPresent()) {
                return 1;
            }
            return range.low().orElse(Value.ofNull()) instanceof Value.OfLong low
                            && range.high().orElse(Value.ofNull()) instanceof Value.OfLong high
                            && high.value() - low.value() > 0
                    ? high.value() - low.value() + 1.0
                    : Double.POSITIVE_INFINITY;
        }
    }

    PartitionColumn(PartitionSpec spec, int position) {
        this.spec = spec;
        this.position = position;
        this.field = spec.fields().get(position);
        this.icebergSource = spec.schema().findType(field.sourceId());
        this.source = IcebergTypes.toDataType(icebergSource);
        this.result = IcebergTypes.toDataType(field.transform().getResultType(icebergSource));
    }

    String sourceName() {
        return spec.schema().findColumnName(field.sourceId());
    }

    Optional<Field> topLevelSource() {
        return Optional.ofNullable(spec.schema().asStruct().field(field.sourceId()))
                .map(IcebergTypes::toField);
    }

    /** For a file of this field's own spec. */
    Value valueIn(DataFile file) {
        return IcebergTypes.toValue(result, file.partition().get(position, Object.class));
    }

    /** The values of the source column that give this one, which is not NULL, if they are known to form a range. */
    Optional<ValueRange> sourceRange(Value value) {
        if (field.transform().isIdentity()) {
            return hasPlainOrder() ? Optional.of(ValueRange.closed(value, value)) : Optional.empty();
        }
        return Optional.ofNullable(PERIODS.get(field.transform().toString()))
                .flatMap(period -> periodRange(period, ((Value.OfLong) value).value()));
    }

    /** By the file's own partition values, and by its statistics of the source column. */
    Span spanIn(FileScanTask task) {
        Span values = ofStatistics(task.file());
        for (int index = 0; index < task.spec().fields().size(); index++) {
            PartitionField earlier = task.spec().fields().get(index);
            if (earlier.sourceId() != field.sourceId() || earlier.transform().isVoid()) {
                continue;
            }
            PartitionColumn column = new PartitionColumn(task.spec(), index);
            Value value = column.valueIn(task.file());
            if (value instanceof Value.Null
                    || earlier.transform().toString().equals(field.transform().toString())) {
                return Span.of(value);
            }
            if (earlier.transform().isIdentity()) {
                return Span.of(apply(value));
            }
            values = values.intersect(new Span(column.sourceRange(value).or(ANY::range), false));
        }
        return new Span(values.range().map(this::apply), values.hasNull());
    }

    private Span ofStatistics(DataFile file) {
        Optional<Long> nulls = entry(file.nullValueCounts());
        if (nulls.isPresent() && nulls.equals(entry(file.valueCounts()))) {
            return Span.of(Value.ofNull());
        }
        Optional<Value> low = entry(file.lowerBounds()).map(this::bound);
        Optional<Value> high = entry(file.upperBounds()).map(this::bound);
        return new Span(
                hasPlainOrder() && low.isPresent() && high.isPresent()
                        ? Optional.of(ValueRange.closed(low.get(), high.get()))
                        : ANY.range(),
                nulls.orElse(1L) > 0);
    }

    private ValueRange apply(ValueRange values) {
        if (values.low().isEmpty() || values.high().isEmpty()) {
            return ValueRange.all();
        }
        Value low = apply(values.low().get());
        Value high = apply(values.high().get());
        // Truncating one of the least integers wraps around.
        boolean wraps = result.equals(source) && Value.compare(low, values.low().get()) > 0;
        return values.singleValue().isPresent() || (field.transform().preservesOrder() && !wraps)
                ? ValueRange.closed(low, high)
                : ValueRange.all();
    }

    @SuppressWarnings("unchecked") // A transform takes the internal form of the type that it is bound to
    private Value apply(Value value) {
        Function<Object, ?> transform = ((Transform<Object, ?>) field.transform()).bind(icebergSource);
        return IcebergTypes.toValue(result, transform.apply(requireNonNull(IcebergTypes.fromValue(source, value))));
    }

    private Optional<ValueRange> periodRange(ChronoUnit period, long count) {
        try {
            LocalDateTime start = LocalDate.EPOCH.atStartOfDay().plus(count, period);
            return Optional.of(ValueRange.closed(Value.of(stored(start)), Value.of(stored(start.plus(1, period)) - 1)));
        } catch (ArithmeticException | java.time.DateTimeException e) {
            return Optional.empty();
        }
    }

    private long stored(LocalDateTime time) {
        return source instanceof DataType.Temporal temporal
                ? Math.multiplyExact(
                        time.toInstant(ZoneOffset.UTC).toEpochMilli(),
                        temporal.unit().perMillisecond())
                : time.toLocalDate().toEpochDay();
    }

    /** Bounds leave out NaN, and writers disagree about the order of UUIDs. */
    private boolean hasPlainOrder() {
        return !source.equals(DataType.FLOAT) && !source.equals(DataType.DOUBLE) && !source.equals(DataType.UUID);
    }

    private Value bound(ByteBuffer bytes) {
        return IcebergTypes.toValue(source, Conversions.<Object>fromByteBuffer(icebergSource, bytes));
    }

    private <T> Optional<T> entry(@Nullable Map<Integer, T> byColumn) {
        return Optional.ofNullable(byColumn).map(known -> known.get(field.sourceId()));
    }
}
