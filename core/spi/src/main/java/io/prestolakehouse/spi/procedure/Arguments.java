package io.prestolakehouse.spi.procedure;

import com.facebook.presto.common.type.StandardTypes;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.spi.format.read.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The values that a procedure was called with, by name. NULL counts as left out, and a timestamp is an {@link Instant}. */
public final class Arguments {
    public static final String SCHEMA = "schema";
    public static final String TABLE_NAME = "table_name";

    private final String procedure;
    private final Map<String, Object> values;

    /** Takes the values as {@link Type#getObjectValue} gives them, but for timestamps. */
    public Arguments(String procedure, Map<String, Object> values) {
        this.procedure = procedure;
        this.values = Map.copyOf(values);
    }

    /** Takes one value for each of the procedure's arguments, in their order. A timestamp comes as milliseconds. */
    public static Arguments inOrder(String procedure, List<Procedure.Argument> declared, @Nullable Object[] values) {
        Map<String, Object> byName = new HashMap<>();
        for (int index = 0; index < values.length; index++) {
            Object value = values[index];
            if (value != null) {
                Procedure.Argument argument = declared.get(index);
                boolean isTime = argument.getType().getBase().equals(StandardTypes.TIMESTAMP);
                byName.put(argument.getName(), isTime ? Instant.ofEpochMilli((Long) value) : value);
            }
        }
        return new Arguments(procedure, byName);
    }

    /** For a call that the connector makes by itself. */
    public static Arguments ofTable(String procedure, SchemaTableName table, Map<String, Object> others) {
        Map<String, Object> all = new HashMap<>(others);
        all.put(SCHEMA, table.getSchemaName());
        all.put(TABLE_NAME, table.getTableName());
        return new Arguments(procedure, all);
    }

    /** In lower case, as SQL reads an identifier. */
    public SchemaTableName table() {
        return new SchemaTableName(
                text(SCHEMA).toLowerCase(Locale.ENGLISH), text(TABLE_NAME).toLowerCase(Locale.ENGLISH));
    }

    public String text(String name) {
        return optional(name, String.class)
                .filter(text -> !text.isEmpty())
                .orElseThrow(() -> invalid(name + " must not be NULL or empty"));
    }

    public <T> T required(String name, Class<T> type) {
        return optional(name, type).orElseThrow(() -> invalid(name + " must not be NULL"));
    }

    public <T> Optional<T> optional(String name, Class<T> type) {
        return Optional.ofNullable(values.get(name)).map(type::cast);
    }

    /** The version that either of two arguments gives, one as a number and one as a string. */
    public Optional<Version> version(String asNumber, String asText) {
        Optional<Version> number = optional(asNumber, Long.class).map(id -> Version.number(id, false));
        Optional<Version> text = optional(asText, String.class).map(name -> Version.name(name, false));
        if (number.isPresent() && text.isPresent()) {
            throw invalid("give %s or %s, not both".formatted(asNumber, asText));
        }
        return number.or(() -> text);
    }

    /** Empty if the array was left out. */
    public <T> List<T> list(String name, Class<T> elementType) {
        List<T> elements = new ArrayList<>();
        for (Object element : (List<?>) values.getOrDefault(name, List.of())) {
            if (element == null) {
                throw invalid(name + " must not hold NULL");
            }
            elements.add(elementType.cast(element));
        }
        return elements;
    }

    /** Empty if the map was left out. */
    public Map<String, String> textMap(String name) {
        Map<String, String> texts = new TreeMap<>();
        ((Map<?, ?>) values.getOrDefault(name, Map.of())).forEach((key, value) -> {
            if (value == null) {
                throw invalid(name + " must not hold NULL");
            }
            texts.put((String) key, (String) value);
        });
        return texts;
    }

    public PrestoException invalid(String problem) {
        return new PrestoException(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT, procedure + ": " + problem);
    }

    @Override
    public String toString() {
        return new TreeMap<>(values).toString();
    }
}
