package io.prestolakehouse.connector.security;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.spi.catalog.SignInFailed;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The tables that a user may see in {@code system.tables}. Anyone may query that, as they may {@code information_schema}. */
public record CatalogListing(AccessRules rules, QueryContext context) {
    public static final SchemaTableName TABLES = new SchemaTableName("system", "tables");

    /** Those that the user may query. It lists one schema at a time, and passes over any that the catalog forbids. */
    public Stream<SchemaTableName> tables(Predicate<String> schemas, Predicate<String> names) {
        if (rules.isLeftToServerPlugin()) {
            // The server's rules may differ from table to table, and cannot be asked.
            rules.check(context, TablePrivilege.SELECT, "list the tables of all users in", TABLES);
        }
        Iterator<String> wanted =
                context.catalog().listSchemas().stream().filter(schemas).iterator();
        return Streams.stream(Iterators.concat(
                        Iterators.transform(wanted, schema -> tablesOf(schema).iterator())))
                .filter(table -> names.test(table.getTableName()))
                .filter(table -> rules.isLeftToServer() || rules.allows(context, TablePrivilege.SELECT, table));
    }

    private List<SchemaTableName> tablesOf(String schema) {
        try {
            return context.catalog().listTables(schema);
        } catch (AccessDeniedException e) {
            if (e instanceof SignInFailed) {
                throw e;
            }
            return List.of();
        }
    }
}
