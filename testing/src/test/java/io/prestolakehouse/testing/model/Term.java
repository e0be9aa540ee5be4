package io.prestolakehouse.testing.model;

import com.google.common.collect.Iterables;
import java.time.LocalDate;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a filter compares with constants: a column, a part of one, or a function that the connector sees through. */
record Term(String sql, ColumnType type, List<Object> constants, Function<Row, @Nullable Object> value) {
    static Term random(ModelColumn column, Dice dice) {
        Term plain = new Term(column.name(), column.type(), column.type().pool, row -> row.get(column));
        boolean wrapped = dice.percent(30);
        boolean first = dice.percent(50);
        return switch (column.type()) {
            case ROW -> {
                ModelColumn field = dice.pick(column.fields());
                yield new Term(
                        column.name() + "." + field.name(),
                        field.type(),
                        field.type().pool,
                        row -> row.get(column) instanceof Row struct ? struct.get(field) : null);
            }
            case MAP -> plain.map("element_at(%s, 'k')", ColumnType.BIGINT, value -> ((Map<?, ?>) value).get("k"));
            case ARRAY ->
                first
                        ? plain.map("cardinality(%s)", ColumnType.BIGINT, value -> (long) ((List<?>) value).size())
                        : plain.map(
                                "element_at(%s, 1)",
                                ColumnType.VARCHAR, value -> Iterables.getFirst((List<?>) value, null));
            case DATE, TIMESTAMP, INSTANT ->
                !wrapped
                        ? plain
                        : first
                                ? plain.map(
                                        "year(%s)",
                                        ColumnType.BIGINT,
                                        value -> (long) day(value).getYear())
                                : plain.map("CAST(%s AS date)", ColumnType.DATE, Term::day);
            case VARCHAR ->
                !wrapped
                        ? plain
                        : first
                                ? plain.map(
                                        "lower(%s)",
                                        ColumnType.VARCHAR, value -> ((String) value).toLowerCase(Locale.ROOT))
                                : plain.map(
                                        "length(%s)",
                                        ColumnType.BIGINT,
                                        value -> ((String) value).codePoints().count());
            case INTEGER -> wrapped ? plain.map("CAST(%s AS bigint)", ColumnType.BIGINT, value -> value) : plain;
            default -> plain;
        };
    }

    private Term map(String format, ColumnType result, Function<Object, @Nullable Object> function) {
        return new Term(
                format.replace("%s", sql),
                result,
                constants.stream()
                        .map(function)
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList(),
                value.andThen(given -> given == null ? null : function.apply(given)));
    }

    private static LocalDate day(Object value) {
        return LocalDate.from((TemporalAccessor) value);
    }
}
