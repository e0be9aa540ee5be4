package io.prestolakehouse.procedures;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The values that a procedure was called with, by name. NULL counts as left out. */
public final class Arguments {
    static final String SCHEMA = "schema";
    static final String TABLE_NAME = "table_name";

    private final String procedure;
    private final Map<String, Object> values;

    Arguments(String procedure, Map<String, Object> values) {
        this.procedure = procedure;
        this.values = Map.copyOf(values);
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

    public <T> Optional<T> optional(String name, Class<T> type) {
        return Optional.ofNullable(values.get(name)).map(type::cast);
    }

    public PrestoException invalid(String problem) {
        return new PrestoException(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT, procedure + ": " + problem);
    }
}
