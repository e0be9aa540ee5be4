package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes up rows. */
final class Rows {
    private Rows() {}

    /**
     * With different keys, and in each column a narrow range of values, so that statistics tell files apart. Timestamps
     * have microseconds.
     */
    static List<Row> random(List<ModelColumn> columns, Step step) {
        Dice dice = step.dice("rows");
        ModelColumn key = columns.get(ModelColumn.KEY);
        int count = step.number() == 0 ? dice.between(6, 14) : dice.between(1, 8);
        List<Row> rows = new ArrayList<>();
        for (Object id : dice.some(key.type().pool, count)) {
            Row row = Row.EMPTY
                    .with(ModelColumn.SERIAL, step.firstSerial() + rows.size())
                    .with(key, id)
                    .with(ModelColumn.ORDERING, Math.max(1, latestOrdering(step) - dice.below(8)));
            for (ModelColumn column : columns) {
                if (!column.isFixed()) {
                    row = row.with(column, value(column, dice.named(column), rows.size()));
                }
            }
            rows.add(row);
        }
        return rows;
    }

    /** The same as SQL can write them. */
    static List<Row> visible(List<ModelColumn> columns, Step step) {
        return random(columns, step).stream()
                .map(row -> new Row(Map.copyOf(Maps.transformValues(row.values(), ColumnType::visible))))
                .toList();
    }

    /** No row has a greater ordering value up to this step. */
    static long latestOrdering(Step step) {
        return 8 + 2L * step.number();
    }

    static String sql(List<ModelColumn> columns, List<Row> rows) {
        return rows.stream()
                .map(row -> columns.stream()
                        .map(column -> column.literal(row.get(column)))
                        .collect(joining(", ", "(", ")")))
                .collect(joining(", ", "VALUES ", ""));
    }

    static String text(List<ModelColumn> columns, List<Row> rows) {
        return "(" + ModelColumn.names(columns) + ") " + Lists.transform(rows, row -> row.project(columns));
    }

    private static @Nullable Object value(ModelColumn column, Dice batch, int row) {
        ColumnType type = column.type();
        int first = batch.below(type.pool.size());
        int width = batch.between(1, 4);
        int nulls = batch.pick(List.of(0, 1, 20, 40, 90));
        Dice dice = batch.named(row);
        if (dice.percent(nulls) && !column.required()) {
            return null;
        }
        Row struct = Row.EMPTY;
        for (ModelColumn field : column.fields()) {
            struct = struct.with(field, value(field, batch.named(field), row));
        }
        return type == ColumnType.ROW ? struct : type.pool.get((first + dice.below(width)) % type.pool.size());
    }
}
