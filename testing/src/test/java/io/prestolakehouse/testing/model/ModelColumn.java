package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;

import io.prestolakehouse.sandbox.client.Sql;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct. It keeps its id through renames, and no other ever gets it.
 *
 * @param fields those of a struct, whose value is a {@link Row} of them
 */
record ModelColumn(int id, String name, ColumnType type, boolean required, List<ModelColumn> fields) {
    /** Tells a table's rows apart. No statement changes it. */
    static final ModelColumn SERIAL = new ModelColumn(0, "serial", ColumnType.SERIAL);

    /** What MERGE joins on, and Hudi's key or its first part. Never NULL. */
    static final int KEY = 1;

    /** Hudi's ordering field, if the table has one. Never NULL. */
    static final ModelColumn ORDERING = new ModelColumn(2, "ts", ColumnType.ORDERING);

    ModelColumn(int id, String name, ColumnType type) {
        this(
                id,
                name,
                type,
                false,
                type != ColumnType.ROW
                        ? List.of()
                        : List.of(
                                new ModelColumn(10_000 + id, "a", ColumnType.BIGINT),
                                new ModelColumn(20_000 + id, "b", ColumnType.VARCHAR)));
    }

    ModelColumn withName(String newName) {
        return new ModelColumn(id, newName, type, required, fields);
    }

    ModelColumn widened() {
        return new ModelColumn(id, name, type.widened().orElseThrow(), required, fields);
    }

    ModelColumn withRequired(boolean notNull) {
        return new ModelColumn(id, name, type, notNull, fields);
    }

    ModelColumn withFields(List<ModelColumn> newFields) {
        return new ModelColumn(id, name, type, required, List.copyOf(newFields));
    }

    boolean isAmong(Collection<ModelColumn> columns) {
        return columns.stream().anyMatch(column -> column.id == id);
    }

    /** The others can be NULL, renamed and dropped. */
    boolean isFixed() {
        return id <= ORDERING.id;
    }

    String definition() {
        return name + " " + sqlType() + (required ? " NOT NULL" : "");
    }

    String sqlType() {
        return fields.isEmpty()
                ? type.sql
                : fields.stream().map(ModelColumn::definition).collect(joining(", ", "row(", ")"));
    }

    String literal(@Nullable Object value) {
        if (fields.isEmpty()) {
            return type.literal(value);
        }
        return "CAST(%s AS %s)"
                .formatted(
                        value instanceof Row struct
                                ? fields.stream()
                                        .map(field -> field.literal(struct.get(field)))
                                        .collect(joining(", ", "ROW(", ")"))
                                : "NULL",
                        sqlType());
    }

    static String names(List<ModelColumn> columns) {
        return columns.stream().map(ModelColumn::name).collect(joining(", "));
    }

    static String array(List<ModelColumn> columns) {
        return columns.stream().map(column -> Sql.literal(column.name())).collect(joining(", ", "ARRAY[", "]"));
    }

    /** What {@link Dice} knows it by. */
    @Override
    public String toString() {
        return "column " + id;
    }
}
