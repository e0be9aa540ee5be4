package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A query, and the rows that the model gives for it. Every probe has the table's present columns, with NULL for those
 * that it does not read, so that several make one UNION.
 */
record Probe(String sql, List<Row> rows) {
    /** A version of the table as FROM names it. */
    record Source(String sql, List<ModelColumn> columns, List<Row> rows) {
        Filter filter(Dice dice) {
            return Filter.random(columns, rows, dice.named("filter"));
        }
    }

    static Probe all(Source source, List<ModelColumn> present) {
        return scan(source, present, Filter.ALL, present);
    }

    /** Some columns of the rows that pass a filter. */
    static Probe filtered(Source source, List<ModelColumn> present, Dice dice) {
        List<ModelColumn> wanted = new ArrayList<>(dice.some(present, dice.between(0, 4)));
        wanted.add(ModelColumn.SERIAL);
        return scan(source, present, source.filter(dice), wanted);
    }

    /** What metadata may answer. */
    static Probe aggregate(Source source, List<ModelColumn> present, Dice dice) {
        Filter filter = dice.percent(50) ? Filter.ALL : source.filter(dice);
        List<Row> rows = filter.apply(source.rows());
        Map<Integer, String> outputs = new HashMap<>(Map.of(ModelColumn.SERIAL.id(), "count(*)"));
        Row result = Row.EMPTY.with(ModelColumn.SERIAL, (long) rows.size());
        ModelColumn column = dice.pick(
                source.columns().subList(ModelColumn.KEY, source.columns().size()));
        List<Object> values = rows.stream()
                .map(row -> row.get(column))
                .filter(Objects::nonNull)
                .toList();
        outputs.put(ModelColumn.ORDERING.id(), "count(%s)".formatted(column.name()));
        result = result.with(ModelColumn.ORDERING, (long) values.size());
        // Which of the two zeros is the least is open.
        if (present.contains(column)
                && column.type().isScalar()
                && !column.type().isFloating()
                && column.type() != ColumnType.UUID) {
            boolean least = dice.percent(50);
            Comparator<Object> order = column.type()::compare;
            outputs.put(column.id(), "%s(%s)".formatted(least ? "min" : "max", column.name()));
            result = result.with(
                    column,
                    values.stream().min(least ? order : order.reversed()).orElse(null));
        }
        return new Probe(select(present, outputs, source, filter.sql()), List.of(result));
    }

    /** The rows whose keys another version has, which gives the scan a dynamic filter. */
    static Probe join(Source source, Source other, List<ModelColumn> present, Dice dice) {
        Filter filter = other.filter(dice);
        List<Row> rows = new ArrayList<>();
        for (Row right : filter.apply(other.rows())) {
            source.rows().stream()
                    .filter(left -> left.key().equals(right.key()))
                    .forEach(left -> rows.add(Row.EMPTY
                            .with(ModelColumn.SERIAL, left.serial())
                            .with(ModelColumn.ORDERING, right.serial())));
        }
        return new Probe(
                select(
                        present,
                        Map.of(ModelColumn.SERIAL.id(), "serial", ModelColumn.ORDERING.id(), "other_serial"),
                        new Source(
                                "%s JOIN (SELECT id AS other_id, serial AS other_serial FROM %s WHERE %s) ON id = other_id"
                                        .formatted(source.sql(), other.sql(), filter.sql()),
                                present,
                                rows),
                        "true"),
                rows);
    }

    private static Probe scan(Source source, List<ModelColumn> present, Filter filter, List<ModelColumn> wanted) {
        Map<Integer, String> outputs = new HashMap<>();
        for (ModelColumn column : source.columns()) {
            if (wanted.stream()
                    .anyMatch(now -> now.id() == column.id() && now.sqlType().equals(column.sqlType()))) {
                outputs.put(column.id(), column.name());
            }
        }
        return new Probe(
                select(present, outputs, source, filter.sql()),
                Lists.transform(
                        filter.apply(source.rows()),
                        row -> new Row(Maps.filterKeys(row.values(), outputs::containsKey))));
    }

    private static String select(
            List<ModelColumn> present, Map<Integer, String> outputs, Source source, String condition) {
        return "%s FROM %s WHERE %s"
                .formatted(
                        present.stream()
                                .map(column -> outputs.getOrDefault(column.id(), column.literal(null)))
                                .collect(joining(", ")),
                        source.sql(),
                        condition);
    }
}
