package io.prestolakehouse.procedures;

import com.google.common.collect.Iterables;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds fields by paths such as {@code items.element.price}. The step into a list's element or a map's value may be left
 * out where that is a row. Letter case counts only between names that differ in nothing else.
 */
record FieldPaths(DataType.Struct schema, Arguments arguments) {
    /** A field, and the type that holds it. */
    record Found(DataType parent, Field field) {}

    Found find(String path) {
        return find(schema, path, false)
                .or(() -> find(schema, path, true))
                .orElseThrow(() -> arguments.invalid(
                        "table %s has no column %s. Name a nested field as in a.b, a.element or a.value"
                                .formatted(arguments.table(), path)));
    }

    /** A field of a row inside a column. The clause is the one that does the same to a column. */
    Found nested(String path, String clause) {
        Found found = find(path);
        if (schema.fields().contains(found.field())) {
            throw arguments.invalid(
                    "%s is a column of table %s. Use ALTER TABLE ... %s".formatted(path, arguments.table(), clause));
        }
        if (!(found.parent() instanceof DataType.Struct)) {
            throw arguments.invalid("%s of table %s is part of a list or a map, and no field of a row"
                    .formatted(path, arguments.table()));
        }
        return found;
    }

    /** The row at this path, or in the list or map there. */
    Field row(String path) {
        Field field = find(path).field();
        return field.type() instanceof DataType.Struct
                ? field
                : rowInside(field.type())
                        .orElseThrow(() -> arguments.invalid("%s of table %s has the type %s, which is no row"
                                .formatted(path, arguments.table(), field.type())));
    }

    void requireFree(List<Field> fields, String name) {
        if (fields.stream().anyMatch(field -> field.name().equalsIgnoreCase(name))) {
            throw arguments.invalid("that row of table %s already has a field %s".formatted(arguments.table(), name));
        }
    }

    /** A name may itself hold dots. */
    private static Optional<Found> find(DataType parent, String path, boolean ignoreCase) {
        return parent.children().stream()
                .filter(field -> path.regionMatches(
                        ignoreCase, 0, field.name(), 0, field.name().length()))
                .flatMap(field -> {
                    String rest = path.substring(field.name().length());
                    if (rest.isEmpty()) {
                        return Stream.of(new Found(parent, field));
                    }
                    return rest.startsWith(".")
                            ? find(field.type(), rest.substring(1), ignoreCase).stream()
                            : Stream.empty();
                })
                .findFirst()
                .or(() -> rowInside(parent).flatMap(row -> find(row.type(), path, ignoreCase)));
    }

    private static Optional<Field> rowInside(DataType type) {
        return type instanceof DataType.ListOf || type instanceof DataType.MapOf
                ? Optional.of(Iterables.getLast(type.children()))
                        .filter(inner -> inner.type() instanceof DataType.Struct)
                : Optional.empty();
    }
}
