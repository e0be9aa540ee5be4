package io.prestolakehouse.benchmarks.measure;

import com.google.common.collect.Streams;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two engines' rows in any order. Sums of doubles depend on the order of adding, so numbers may differ a little. */
final class Answers {
    private static final double TOLERANCE = 1e-9;

    private Answers() {}

    static boolean agree(List<? extends List<?>> left, List<? extends List<?>> right) {
        return left.size() == right.size()
                && Streams.zip(sorted(left), sorted(right), Answers::sameRow).allMatch(same -> same);
    }

    /** Fractions come last in the order, since they may differ. */
    private static Stream<? extends List<?>> sorted(List<? extends List<?>> rows) {
        Comparator<List<?>> byExactValues = Comparator.comparing(row -> row.stream()
                .filter(value -> !isFraction(value))
                .map(String::valueOf)
                .toList()
                .toString());
        return rows.stream()
                .sorted(byExactValues.thenComparingDouble(row -> row.stream()
                        .filter(Answers::isFraction)
                        .mapToDouble(value -> ((Number) value).doubleValue())
                        .sum()));
    }

    private static boolean sameRow(List<?> left, List<?> right) {
        return left.size() == right.size()
                && IntStream.range(0, left.size()).allMatch(column -> same(left.get(column), right.get(column)));
    }

    private static boolean same(@Nullable Object left, @Nullable Object right) {
        if (left instanceof Number one && right instanceof Number other && (isFraction(one) || isFraction(other))) {
            return Math.abs(one.doubleValue() - other.doubleValue()) <= TOLERANCE * Math.abs(one.doubleValue());
        }
        return String.valueOf(left).equals(String.valueOf(right));
    }

    private static boolean isFraction(@Nullable Object value) {
        return value instanceof Double || value instanceof BigDecimal;
    }
}
