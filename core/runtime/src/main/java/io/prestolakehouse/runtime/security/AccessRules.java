package io.prestolakehouse.runtime.security;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.Arrays;

/** Who may do what in one catalog. Names are those of the catalog's own entries. Safe to call from any thread. */
public interface AccessRules {
    /**
     * For the context's user. A table's further entries in a metastore give nobody more than its own does, so this may ask
     * the context's catalog.
     */
    boolean allows(QueryContext context, TablePrivilege privilege, SchemaTableName table);

    boolean ownsSchema(String user, String schema);

    /** Whether the user owns the schema or could have a privilege on something in it. */
    boolean showsSchema(String user, String schema);

    boolean allowsSessionProperty(String user, String property);

    /** By the name alone. A procedure then asks for what it needs on its table. */
    default boolean allowsProcedure(String user, SchemaTableName procedure) {
        return true;
    }

    /**
     * Whether the server has access control and the catalog states none. Presto then checks plain SQL by itself, and these
     * rules are asked only about what it does not check, all of which they refuse.
     */
    default boolean isLeftToServer() {
        return false;
    }

    /**
     * Whether these rules are {@linkplain #isLeftToServer left to} access control from a plugin. Unlike the kinds built into
     * Presto, that can treat the tables of a schema differently, filter their rows and mask their columns.
     */
    default boolean isLeftToServerPlugin() {
        return false;
    }

    default boolean allowsAnything(QueryContext context, SchemaTableName table) {
        return Arrays.stream(TablePrivilege.values()).anyMatch(privilege -> allows(context, privilege, table));
    }

    /** Ends a refusal with what would have been needed. */
    default String explain(String user, String needed) {
        return "user %s needs %s".formatted(user, needed);
    }

    /** The action is worded to stand between "Cannot" and the table's name. */
    default void check(QueryContext context, TablePrivilege privilege, String action, SchemaTableName table) {
        if (!allows(context, privilege, table)) {
            throw new AccessDeniedException(
                    "Cannot %s %s: %s".formatted(action, table, explain(context.user(), "the privilege " + privilege)));
        }
    }

    /** Presto checks only INSERT for it. The kinds of access control built into Presto allow DELETE wherever they allow that. */
    default void checkOverwrite(QueryContext context, SchemaTableName table) {
        if (!isLeftToServer() || isLeftToServerPlugin()) {
            check(context, TablePrivilege.DELETE, "overwrite rows of table", table);
        }
    }

    default void checkAnyPrivilege(QueryContext context, SchemaTableName table) {
        if (!allowsAnything(context, table)) {
            throw new AccessDeniedException("Cannot use table %s: %s"
                    .formatted(table, explain(context.user(), "a privilege on it, such as SELECT")));
        }
    }

    default void checkProcedure(String user, SchemaTableName procedure) {
        if (!allowsProcedure(user, procedure)) {
            throw new AccessDeniedException(
                    "Cannot call %s: %s".formatted(procedure, explain(user, "the privilege EXECUTE on it")));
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
