package io.prestolakehouse.connector.security;

import static io.prestolakehouse.runtime.security.TablePrivilege.DELETE;
import static io.prestolakehouse.runtime.security.TablePrivilege.GRANT_SELECT;
import static io.prestolakehouse.runtime.security.TablePrivilege.INSERT;
import static io.prestolakehouse.runtime.security.TablePrivilege.OWNERSHIP;
import static io.prestolakehouse.runtime.security.TablePrivilege.SELECT;
import static io.prestolakehouse.runtime.security.TablePrivilege.UPDATE;

import com.facebook.presto.common.Subfield;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.connector.ConnectorAccessControl;
import com.facebook.presto.spi.connector.ConnectorMetadata;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.security.AccessControlContext;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.facebook.presto.spi.security.ConnectorIdentity;
import com.facebook.presto.spi.security.ViewExpression;
import com.google.inject.Inject;
import com.google.inject.name.Named;
import io.prestolakehouse.connector.rewrite.RewriteCatalogs;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.transaction.Transactions;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.SyncedNames;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.PluginLoader;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.storage.cache.DiskCache;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Answers Presto's access checks from the catalog's {@link AccessRules}. What is not here, such as roles and grants, is
 * denied. Presto does not ask about the table of a procedure or table function, so those go to the rules themselves.
 * The adapter for a later release extends this with the checks that it adds.
 */
public class LakehouseAccessControl implements ConnectorAccessControl {
    private static final String INFORMATION_SCHEMA = "information_schema";

    private final String catalog;
    private final AccessRules catalogRules;
    /** For what Presto asks about. Where that is left to the server, they allow it all. */
    private final AccessRules rules;

    private final Transactions transactions;
    private final QueryContexts contexts;
    private final RewriteCatalogs rewrites;
    private final SyncedNames syncedNames;

    @Inject
    LakehouseAccessControl(
            @Named(DiskCache.CATALOG_NAME) String catalog,
            AccessRules rules,
            Transactions transactions,
            QueryContexts contexts,
            RewriteCatalogs rewrites,
            SyncedNames syncedNames) {
        this.catalog = catalog;
        this.catalogRules = rules;
        this.rules = rules.isLeftToServer() ? UniformRules.ALLOW_ALL : rules;
        this.transactions = transactions;
        this.contexts = contexts;
        this.rewrites = rewrites;
        this.syncedNames = syncedNames;
    }

    protected LakehouseAccessControl(LakehouseAccessControl common) {
        this(
                common.catalog,
                common.catalogRules,
                common.transactions,
                common.contexts,
                common.rewrites,
                common.syncedNames);
    }

    public boolean restrictsAnything() {
        return catalogRules != UniformRules.ALLOW_ALL;
    }

    /** Adds the checks that Presto leaves out to a transaction's metadata. Needless unless this {@link #restrictsAnything}. */
    public ConnectorMetadata guard(ConnectorMetadata metadata, Transaction transaction) {
        return new GuardedMetadata(metadata, catalogRules, transaction, rewrites, syncedNames);
    }

    /** Presto asks for filters before it resolves columns, so a refusal here keeps its errors from telling of them. */
    @Override
    public List<ViewExpression> getRowFilters(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        QueryContext query = contexts.ofAccessCheck(identity, context);
        SchemaTableName subject = subject(transaction, table, query);
        if (!isOpenToAll(table)) {
            rules.checkAnyPrivilege(query, subject);
        }
        return isValuelessUnderServer(table, subject)
                ? List.of(ValuelessTables.needingAccessTo(catalog, subject, identity.getUser()))
                : List.of();
    }

    @Override
    public Map<ColumnMetadata, ViewExpression> getColumnMasks(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            List<ColumnMetadata> columns) {
        return isValuelessUnderServer(table, subject(transaction, table, contexts.ofAccessCheck(identity, context)))
                ? ValuelessTables.masks(columns, identity.getUser())
                : Map.of();
    }

    @Override
    public void checkCanShowSchemas(
            ConnectorTransactionHandle transaction, ConnectorIdentity identity, AccessControlContext context) {}

    @Override
    public Set<String> filterSchemas(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            Set<String> schemas) {
        return schemas.stream()
                .filter(schema -> schema.equals(INFORMATION_SCHEMA) || rules.showsSchema(identity.getUser(), schema))
                .collect(Collectors.toSet());
    }

    @Override
    public void checkCanCreateSchema(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            String schema) {
        rules.checkOwnsSchema(identity.getUser(), "create schema " + schema, schema);
    }

    @Override
    public void checkCanDropSchema(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            String schema) {
        rules.checkOwnsSchema(identity.getUser(), "drop schema " + schema, schema);
    }

    @Override
    public void checkCanRenameSchema(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            String schema,
            String newName) {
        rules.checkOwnsSchema(identity.getUser(), "rename schema " + schema, schema);
        rules.checkOwnsSchema(identity.getUser(), "rename a schema to " + newName, newName);
    }

    @Override
    public void checkCanShowTablesMetadata(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            String schema) {}

    @Override
    public Set<SchemaTableName> filterTables(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            Set<SchemaTableName> tables) {
        QueryContext query = contexts.ofAccessCheck(identity, context);
        return tables.stream()
                .filter(table -> isVisible(transaction, table, query))
                .collect(Collectors.toSet());
    }

    @Override
    public void checkCanShowColumnsMetadata(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, SELECT, "show columns of table", table);
    }

    @Override
    public List<ColumnMetadata> filterColumns(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            List<ColumnMetadata> columns) {
        QueryContext query = contexts.ofAccessCheck(identity, context);
        return isOpenToAll(table) || rules.allows(query, SELECT, subject(transaction, table, query))
                ? columns
                : List.of();
    }

    @Override
    public void checkCanShowCreateTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, SELECT, "show create table for", table);
    }

    @Override
    public void checkCanSelectFromColumns(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            Set<Subfield> columns) {
        check(transaction, identity, context, SELECT, "select from table", table);
    }

    @Override
    public void checkCanCreateViewWithSelectFromColumns(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            Set<String> columns) {
        check(transaction, identity, context, SELECT, "select from table", table);
        check(transaction, identity, context, GRANT_SELECT, "let others read through a view from table", table);
    }

    @Override
    public void checkCanInsertIntoTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, INSERT, "insert into table", table);
    }

    @Override
    public void checkCanDeleteFromTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, DELETE, "delete from table", table);
    }

    @Override
    public void checkCanTruncateTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, DELETE, "truncate table", table);
    }

    @Override
    public void checkCanUpdateTableColumns(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            Set<String> columns) {
        check(transaction, identity, context, UPDATE, "update table", table);
    }

    @Override
    public void checkCanCreateTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        rules.checkOwnsSchema(identity.getUser(), "create table " + table, table.getSchemaName());
    }

    @Override
    public void checkCanDropTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, OWNERSHIP, "drop table", table);
    }

    @Override
    public void checkCanRenameTable(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            SchemaTableName newName) {
        check(transaction, identity, context, OWNERSHIP, "rename table", table);
        rules.check(contexts.ofAccessCheck(identity, context), OWNERSHIP, "rename a table to", newName);
    }

    @Override
    public void checkCanCreateView(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName view) {
        rules.checkOwnsSchema(identity.getUser(), "create view " + view, view.getSchemaName());
    }

    @Override
    public void checkCanDropView(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName view) {
        check(transaction, identity, context, OWNERSHIP, "drop view", view);
    }

    @Override
    public void checkCanRenameView(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName view,
            SchemaTableName newName) {
        check(transaction, identity, context, OWNERSHIP, "rename view", view);
        rules.check(contexts.ofAccessCheck(identity, context), OWNERSHIP, "rename a view to", newName);
    }

    @Override
    public void checkCanSetTableProperties(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table,
            Map<String, Object> properties) {
        check(transaction, identity, context, OWNERSHIP, "set properties of table", table);
    }

    @Override
    public void checkCanAddColumn(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, OWNERSHIP, "add a column to table", table);
    }

    @Override
    public void checkCanDropColumn(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, OWNERSHIP, "drop a column from table", table);
    }

    @Override
    public void checkCanRenameColumn(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, OWNERSHIP, "rename a column in table", table);
    }

    @Override
    public void checkCanAddConstraint(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, OWNERSHIP, "add a constraint to table", table);
    }

    @Override
    public void checkCanDropConstraint(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            SchemaTableName table) {
        check(transaction, identity, context, OWNERSHIP, "drop a constraint from table", table);
    }

    @Override
    public void checkCanSetCatalogSessionProperty(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            String property) {
        if (!rules.allowsSessionProperty(identity.getUser(), property)) {
            AccessDeniedException.denySetCatalogSessionProperty(property);
        }
    }

    protected final Transaction transaction(ConnectorTransactionHandle handle) {
        return transactions.get(handle);
    }

    protected final void checkProcedure(ConnectorIdentity identity, SchemaTableName procedure) {
        rules.checkProcedure(identity.getUser(), procedure);
    }

    /** The action is worded to stand between "Cannot" and the table's name. */
    protected final void check(
            ConnectorTransactionHandle transaction,
            ConnectorIdentity identity,
            AccessControlContext context,
            TablePrivilege privilege,
            String action,
            SchemaTableName table) {
        boolean reads = privilege == SELECT || privilege == GRANT_SELECT;
        if (!(reads && isOpenToAll(table))) {
            QueryContext query = contexts.ofAccessCheck(identity, context);
            rules.check(query, privilege, action, subject(transaction, table, query));
        }
    }

    private boolean isVisible(ConnectorTransactionHandle transaction, SchemaTableName table, QueryContext query) {
        return isOpenToAll(table) || rules.allowsAnything(query, subject(transaction, table, query));
    }

    private boolean isValuelessUnderServer(SchemaTableName name, SchemaTableName subject) {
        return catalogRules.isLeftToServer() && !subject.equals(name) && ValuelessTables.includes(name);
    }

    /** Whose rules hold for a name: those of {@code t} for {@code "t$files"}, if that is how the statement reads it. */
    private SchemaTableName subject(ConnectorTransactionHandle transaction, SchemaTableName name, QueryContext query) {
        return PluginLoader.call(() -> transactions.get(transaction).tables().entryName(name, query));
    }

    /** Their rows are filtered by the other checks. */
    private static boolean isOpenToAll(SchemaTableName table) {
        return table.getSchemaName().equals(INFORMATION_SCHEMA) || table.equals(CatalogListing.TABLES);
    }
}
