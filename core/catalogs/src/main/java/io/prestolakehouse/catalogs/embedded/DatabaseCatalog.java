package io.prestolakehouse.catalogs.embedded;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.prestolakehouse.catalogs.compat.NamespaceLocations;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import io.prestolakehouse.spi.catalog.PointerChange;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.catalog.ViewPointers;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/** Iceberg's JDBC catalog, for one query. */
class DatabaseCatalog extends NamespaceCatalog implements ViewPointers {
    private final DatabaseCatalogFactory factory;
    private final QueryContext context;

    DatabaseCatalog(DatabaseCatalogFactory factory, QueryContext context) {
        super(factory.locks());
        this.factory = factory;
        this.context = context;
    }

    @Override
    public String identity() {
        return call(() -> factory.identity(context));
    }

    @Override
    public boolean isEmbedded() {
        return factory.isEmbedded();
    }

    @Override
    public boolean swap(SchemaTableName name, Location expected, Location next, BooleanSupplier stillWanted) {
        return swapTogether(List.of(new PointerChange(name, expected, next)), stillWanted);
    }

    @Override
    public boolean swapsTogether() {
        return true;
    }

    @Override
    public boolean swapTogether(List<PointerChange> changes, BooleanSupplier stillWanted) {
        return call(() -> database()
                .swap(
                        changes.stream()
                                .map(change -> new JdbcDatabase.Swap(
                                        require(change.name(), Kind.TABLE), change.expected(), change.next()))
                                .toList(),
                        stillWanted));
    }

    @Override
    public Optional<Location> findView(SchemaTableName name) {
        return call(() -> find(name, Kind.VIEW).flatMap(view -> database().pointer(view, Kind.VIEW)));
    }

    @Override
    public boolean swapView(SchemaTableName name, Optional<Location> expected, Location next) {
        if (expected.isPresent()) {
            return call(() -> find(name, Kind.VIEW)
                    .filter(view ->
                            database().swap(List.of(new JdbcDatabase.Swap(view, expected.get(), next)), () -> true))
                    .isPresent());
        }
        change(name, () -> database().add(requireFreeName(name), Kind.VIEW, next));
        return true;
    }

    @Override
    protected String description() {
        return factory.description();
    }

    /** SQLite, unlike a server's database, takes a text of any length. */
    @Override
    protected int maxPropertyLength() {
        return isEmbedded() ? Integer.MAX_VALUE : super.maxPropertyLength();
    }

    @Override
    protected List<Namespace> children(Namespace parent) {
        return database().listNamespaces(parent);
    }

    @Override
    protected Optional<Map<String, String>> properties(Namespace namespace) {
        try {
            return Optional.of(database().loadNamespaceMetadata(namespace));
        } catch (NoSuchNamespaceException e) {
            return Optional.empty();
        }
    }

    @Override
    protected void changeProperties(Namespace namespace, Map<String, String> set, Set<String> removed) {
        database().setProperties(namespace, set);
        database().removeProperties(namespace, removed);
    }

    @Override
    protected Optional<Location> directory(Namespace namespace, Map<String, String> properties) {
        return Optional.of(
                NamespaceLocations.directory(database().warehouse(), namespace, declaredLocation(properties)));
    }

    @Override
    protected void addNamespace(Namespace namespace, Map<String, String> properties) {
        database().createNamespace(namespace, properties);
    }

    @Override
    protected void removeNamespace(Namespace namespace) {
        database().dropNamespace(namespace);
    }

    @Override
    protected List<String> names(Namespace namespace, Kind kind) {
        return Lists.transform(
                kind == Kind.TABLE
                        ? database().listTables(namespace)
                        : database().listViews(namespace),
                TableIdentifier::name);
    }

    @Override
    protected boolean exists(TableIdentifier id, Kind kind) {
        return database().pointer(id, kind).isPresent();
    }

    @Override
    protected Optional<TableEntry> table(TableIdentifier id) {
        return database().pointer(id, Kind.TABLE).map(location -> new TableEntry.Located(nativeFormat(), location));
    }

    @Override
    protected Map<String, Supplier<Optional<TableEntry>>> entries(Namespace namespace) {
        return Maps.transformValues(
                database().tablePointers(namespace),
                location -> () -> Optional.of(new TableEntry.Located(nativeFormat(), location)));
    }

    @Override
    protected void addTable(TableIdentifier id, TableEntry table) {
        database().add(id, Kind.TABLE, table.location());
    }

    @Override
    protected void move(TableIdentifier from, TableIdentifier to, Kind kind) {
        if (kind == Kind.TABLE) {
            database().renameTable(from, to);
        } else {
            database().renameView(from, to);
        }
    }

    @Override
    protected boolean addRegistered(TableIdentifier id, TableEntry table, Set<String> removed) {
        boolean added = database().addRegistered(id, table);
        if (added && !removed.isEmpty()) {
            database().removeProperties(id.namespace(), removed);
        }
        return added;
    }

    @Override
    protected void moveRegistered(TableIdentifier from, TableIdentifier to, TableEntry table) {
        database().moveRegistered(from, to);
    }

    @Override
    protected void remove(TableIdentifier id, Kind kind) {
        database().remove(id, kind);
    }

    private JdbcDatabase database() {
        return factory.database();
    }
}
