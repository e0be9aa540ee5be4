package io.prestolakehouse.core.security;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;

/** Who may do what in one catalog. Names are those of the catalog's own entries. Safe to call from any thread. */
public interface AccessRules {
    boolean allows(String user, TablePrivilege privilege, SchemaTableName table);

    boolean ownsSchema(String user, String schema);

    /** Whether the user owns the schema or could have a privilege on something in it. */
    boolean showsSchema(String user, String schema);

    boolean allowsSessionProperty(String user, String property);

    /** Ends a refusal with what would have been needed. */
    default String explain(String user, String needed) {
        return "user %s needs %s".formatted(user, needed);
    }

    /** The action is worded to stand between "Cannot" and the table's name. */
    default void check(String user, TablePrivilege privilege, String action, SchemaTableName table) {
        if (!allows(user, privilege, table)) {
            throw new AccessDeniedException(
                    "Cannot %s %s: %s".formatted(action, table, explain(user, "the privilege " + privilege)));
        }
    }

    /** The action is worded to follow "Cannot". */
    default void checkOwnsSchema(String user, String action, String schema) {
        if (!ownsSchema(user, schema)) {
            throw new AccessDeniedException(
                    "Cannot %s: %s".formatted(action, explain(user, "to own schema " + schema)));
        }
    }
}
