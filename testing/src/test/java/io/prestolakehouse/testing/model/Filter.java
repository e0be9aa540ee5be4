package io.prestolakehouse.testing.model;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A condition in SQL and in the model. Where it is NULL, a row neither passes nor fails. */
record Filter(String sql, Predicate<Row> passes, Predicate<Row> fails) {
    static final Filter ALL = new Filter("true", row -> true, row -> false);

    /** Prefers one that some of the rows pass, and not all. */
    static Filter random(List<ModelColumn> columns, List<Row> rows, Dice dice) {
        Filter filter = ALL;
        for (int attempt = dice.between(1, 6); attempt > 0; attempt--) {
            filter = compound(columns, dice.named(attempt));
            int count = filter.apply(rows).size();
            if (count > 0 && count < rows.size()) {
                break;
            }
        }
        return filter;
    }

    /** For a scalar column. A NULL gives IS NULL. */
    static Filter equal(ModelColumn column, @Nullable Object wanted) {
        return wanted == null
                ? total(column.name() + " IS NULL", row -> row.get(column) == null)
                : strict(
                        new Term(column.name(), column.type(), List.of(wanted), row -> row.get(column)),
                        "= " + column.literal(wanted),
                        value -> column.type().compare(value, wanted) == 0);
    }

    List<Row> apply(List<Row> rows) {
        return rows.stream().filter(passes).toList();
    }

    private static Filter compound(List<ModelColumn> columns, Dice dice) {
        if (dice.percent(55)) {
            return comparison(columns, dice);
        }
        // Presto merges two conditions on one UUID column in a wrong order, before any connector is asked.
        List<ModelColumn> others = columns.stream()
                .filter(column -> column.type() != ColumnType.UUID)
                .toList();
        Filter left = comparison(others, dice.named("left"));
        Filter right = comparison(others, dice.named("right"));
        Filter both = dice.percent(55)
                ? new Filter(
                        "(%s AND %s)".formatted(left.sql, right.sql),
                        left.passes.and(right.passes),
                        left.fails.or(right.fails))
                : new Filter(
                        "(%s OR %s)".formatted(left.sql, right.sql),
                        left.passes.or(right.passes),
                        left.fails.and(right.fails));
        return dice.percent(15) ? new Filter("NOT " + both.sql, both.fails, both.passes) : both;
    }

    private static Filter comparison(List<ModelColumn> columns, Dice dice) {
        ModelColumn column = dice.pick(columns.subList(ModelColumn.KEY, columns.size()));
        Term term = Term.random(column, dice);
        ColumnType type = term.type();
        Object one = dice.pick(term.constants());
        Object two = dice.pick(term.constants());
        String a = type.literal(one);
        String b = type.literal(two);
        ToIntFunction<Object> toA = value -> type.compare(value, one);
        ToIntFunction<Object> toB = value -> type.compare(value, two);
        return switch (dice.below(type == ColumnType.UUID ? 7 : 16)) {
            case 0, 1, 2 -> strict(term, "= " + a, value -> toA.applyAsInt(value) == 0);
            case 3, 4 ->
                strict(
                        term,
                        "IN (%s, %s)".formatted(a, b),
                        value -> toA.applyAsInt(value) == 0 || toB.applyAsInt(value) == 0);
            case 5 -> total(column.name() + " IS NULL", row -> row.get(column) == null);
            case 6 -> total(term.sql() + " IS NOT NULL", row -> term.value().apply(row) != null);
            case 7 -> strict(term, "<> " + a, value -> toA.applyAsInt(value) != 0);
            case 8 -> strict(term, "< " + a, value -> toA.applyAsInt(value) < 0);
            case 9 -> strict(term, "<= " + a, value -> toA.applyAsInt(value) <= 0);
            case 10 -> strict(term, "> " + a, value -> toA.applyAsInt(value) > 0);
            case 11 -> strict(term, ">= " + a, value -> toA.applyAsInt(value) >= 0);
            case 12 ->
                strict(
                        term,
                        "BETWEEN %s AND %s".formatted(a, b),
                        value -> toA.applyAsInt(value) >= 0 && toB.applyAsInt(value) <= 0);
            case 13 ->
                strict(
                        term,
                        "NOT IN (%s, %s)".formatted(a, b),
                        value -> toA.applyAsInt(value) != 0 && toB.applyAsInt(value) != 0);
            case 14 ->
                total(
                        term.sql() + " IS DISTINCT FROM " + a,
                        strict(term, "", value -> toA.applyAsInt(value) == 0)
                                .passes
                                .negate());
            default -> {
                if (!type.sql.equals("varchar")) {
                    yield total(term.sql() + " IS NULL", row -> term.value().apply(row) == null);
                }
                String prefix = dice.either("a", "a long common prefix", "k1", "é");
                yield strict(term, "LIKE '" + prefix + "%'", value -> ((String) value).startsWith(prefix));
            }
        };
    }

    /** NULL for a NULL. */
    private static Filter strict(Term term, String rest, Predicate<Object> test) {
        Function<Row, Optional<Boolean>> result =
                row -> Optional.ofNullable(term.value().apply(row)).map(test::test);
        return new Filter(
                term.sql() + " " + rest,
                row -> result.apply(row).orElse(false),
                row -> !result.apply(row).orElse(true));
    }

    private static Filter total(String sql, Predicate<Row> test) {
        return new Filter(sql, test, test.negate());
    }
}
