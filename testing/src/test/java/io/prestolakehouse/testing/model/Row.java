package io.prestolakehouse.testing.model;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Values by column id. A column that is absent is NULL. */
record Row(Map<Integer, Object> values) {
    static final Row EMPTY = new Row(Map.of());

    @Nullable
    Object get(ModelColumn column) {
        return values.get(column.id());
    }

    Row with(ModelColumn column, @Nullable Object value) {
        Map<Integer, Object> changed = new HashMap<>(values);
        changed.compute(column.id(), (id, old) -> value);
        return new Row(Map.copyOf(changed));
    }

    /** As UPDATE does: a timestamp that is set to the millisecond it had keeps its microseconds. */
    Row updated(List<ModelColumn> columns, Row source) {
        Row row = this;
        for (ModelColumn column : columns) {
            if (!Objects.equals(ColumnType.visible(get(column)), source.get(column))) {
                row = row.with(column, source.get(column));
            }
        }
        return row;
    }

    long serial() {
        return (Long) requireNonNull(get(ModelColumn.SERIAL));
    }

    long ordering() {
        return (Long) requireNonNull(get(ModelColumn.ORDERING));
    }

    Object key() {
        return requireNonNull(values.get(ModelColumn.KEY));
    }

    /** A struct becomes the list of its present fields. */
    List<@Nullable Object> project(List<ModelColumn> columns) {
        return columns.stream()
                .<@Nullable Object>map(
                        column -> get(column) instanceof Row struct ? struct.project(column.fields()) : get(column))
                .toList();
    }

    List<@Nullable Object> shown(List<ModelColumn> columns) {
        return columns.stream()
                .<@Nullable Object>map(column -> get(column) instanceof Row struct
                        ? struct.shown(column.fields())
                        : column.type().shown(get(column)))
                .toList();
    }

    /** At any depth, and in dropped columns too. */
    boolean holds(String text) {
        return values.values().stream()
                .anyMatch(value -> value instanceof Row struct
                        ? struct.holds(text)
                        : value.toString().contains(text));
    }

    /** What {@link Dice} knows it by. */
    @Override
    public String toString() {
        return "row " + get(ModelColumn.SERIAL);
    }
}
