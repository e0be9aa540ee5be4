package io.prestolakehouse.sandbox.client;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts text into SQL as text. */
public final class Sql {
    private Sql() {}

    /** A string literal of the value's text. */
    public static String literal(Object value) {
        return "'" + value.toString().replace("'", "''") + "'";
    }

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** The call that registers a table of either format. The location is a path or a URI. */
    public static String registerTable(String schema, String table, Object location) {
        return registerCall(schema, table, location);
    }

    /** The call that registers an Iceberg table by a metadata file, named without its directory. */
    public static String registerTable(String schema, String table, Object location, String metadataFile) {
        return registerCall(schema, table, location, metadataFile);
    }

    private static String registerCall(Object... arguments) {
        return Stream.of(arguments)
                .map(Sql::literal)
                .collect(Collectors.joining(", ", "CALL lakehouse.system.register_table(", ")"));
    }

    /** A call of {@code table_changes}, to stand after FROM. */
    public static String tableChanges(String schema, String table, @Nullable String from, @Nullable String to) {
        return "TABLE(system.table_changes(%s, %s, %s%s))"
                .formatted(
                        literal(schema),
                        literal(table),
                        from == null ? "NULL" : literal(from),
                        to == null ? "" : ", " + literal(to));
    }
}
