package io.prestolakehouse.core.catalog;

import static com.facebook.presto.spi.StandardErrorCode.ALREADY_EXISTS;
import static com.facebook.presto.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.prestolakehouse.core.LakehouseErrorCode.LAKEHOUSE_CATALOG_ERROR;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.TableNotFoundException;
import com.facebook.presto.spi.ViewNotFoundException;
import com.google.common.base.Throwables;
import com.google.inject.Inject;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.table.TableEntry;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.jspecify.annotations.Nullable;

/**
 * The catalog that needs no server. Iceberg tables are rows of a {@link SqliteDatabase}; others are in its
 * {@link NamespaceRegistry}. The file is opened on first use, so workers never touch it.
 */
public final class EmbeddedCatalog implements TableCatalog {
    /** The format of the tables that an Iceberg catalog holds itself. */
    public static final String NATIVE_FORMAT = "iceberg";

    private final String warehouse;
    private final Storage storage;
    private final Object changes = new Object();
    private @Nullable SqliteDatabase opened;

    @Inject
    public EmbeddedCatalog(CatalogConfig config, Storage storage) {
        this.warehouse = config.getWarehouse();
        this.storage = storage;
    }

    @Override
    public List<String> listSchemas() {
        return call(database -> namespaces(database, Namespace.empty())
                .map(namespace -> lowerCase(namespace.toString()))
                .distinct()
                .toList());
    }

    @Override
    public Optional<String> schemaLocation(String schema) {
        return call(database -> findNamespace(database, schema).map(database::directoryOf));
    }

    @Override
    public void createSchema(String schema, Optional<String> location) {
        change(database -> {
            if (findNamespace(database, schema).isPresent()) {
                throw new PrestoException(ALREADY_EXISTS, "Schema " + schema + " already exists");
            }
            database.createNamespace(
                    namespace(schema),
                    location.map(directory -> Map.of("location", directory)).orElse(Map.of()));
        });
    }

    @Override
    public void dropSchema(String schema) {
        change(database -> {
            Namespace namespace = requireNamespace(database, schema);
            List<SchemaTableName> tables = listTables(schema);
            if (!tables.isEmpty()) {
                throw new PrestoException(
                        SCHEMA_NOT_EMPTY,
                        "Schema %s is not empty: it holds %d table(s), such as %s. Drop or unregister them first"
                                .formatted(schema, tables.size(), tables.get(0).getTableName()));
            }
            database.dropNamespace(namespace);
        });
    }

    @Override
    public List<SchemaTableName> listTables(String schema) {
        return call(database -> findNamespace(database, schema).stream()
                .flatMap(namespace -> Stream.concat(
                        database.listTables(namespace).stream().map(TableIdentifier::name),
                        new NamespaceRegistry(database).tables(namespace).keySet().stream()))
                .map(table -> new SchemaTableName(schema, lowerCase(table)))
                .distinct()
                .toList());
    }

    @Override
    public Optional<TableEntry> findTable(SchemaTableName name) {
        return call(database -> findNamespace(database, name.getSchemaName()).flatMap(namespace -> {
            Optional<TableEntry> foreign = Optional.ofNullable(
                    new NamespaceRegistry(database).tables(namespace).get(name.getTableName()));
            Optional<TableEntry> own = findNative(database, namespace, name.getTableName())
                    .flatMap(database::metadataLocation)
                    .map(location -> new TableEntry.Located(NATIVE_FORMAT, location));
            if (foreign.isPresent() && own.isPresent()) {
                // Another engine, which does not see the registry, has made a table of the same name.
                throw new PrestoException(
                        LAKEHOUSE_CATALOG_ERROR,
                        "%s names two tables. Call unregister_table to free the name of the %s table at %s"
                                .formatted(
                                        name,
                                        foreign.get().format(),
                                        foreign.get().location()));
            }
            return foreign.or(() -> own);
        }));
    }

    @Override
    public void register(SchemaTableName name, TableEntry table) {
        change(database -> {
            Namespace namespace = requireFreeName(database, name);
            if (table.format().equals(NATIVE_FORMAT)) {
                database.registerTable(TableIdentifier.of(namespace, name.getTableName()), table.location());
            } else {
                new NamespaceRegistry(database).add(namespace, name.getTableName(), table);
            }
        });
    }

    @Override
    public void rename(SchemaTableName name, SchemaTableName newName) {
        change(database -> {
            Namespace from = requireNamespace(database, name.getSchemaName());
            Namespace to = requireFreeName(database, newName);
            NamespaceRegistry registry = new NamespaceRegistry(database);
            TableEntry foreign = registry.tables(from).get(name.getTableName());
            if (foreign == null) {
                database.renameTable(requireNative(database, name), TableIdentifier.of(to, newName.getTableName()));
            } else {
                // In this order, a failure in between leaves two names and not none.
                registry.add(to, newName.getTableName(), foreign);
                registry.analysis(from, name.getTableName())
                        .ifPresent(analysis -> registry.setAnalysis(to, newName.getTableName(), analysis));
                registry.remove(from, name.getTableName());
            }
        });
    }

    @Override
    public boolean swap(SchemaTableName name, String expected, String next, BooleanSupplier stillWanted) {
        return call(database -> database.swap(requireNative(database, name), expected, next, stillWanted));
    }

    @Override
    public List<SchemaTableName> listViews(String schema) {
        return call(database -> findNamespace(database, schema).stream()
                .flatMap(namespace -> database.listViews(namespace).stream())
                .map(view -> new SchemaTableName(schema, lowerCase(view.name())))
                .distinct()
                .toList());
    }

    @Override
    public Optional<String> findView(SchemaTableName name) {
        return call(database -> findView(database, name).flatMap(database::viewLocation));
    }

    @Override
    public boolean swapView(SchemaTableName name, Optional<String> expected, String next) {
        if (expected.isPresent()) {
            return call(database -> findView(database, name)
                    .filter(view -> database.swap(view, expected.get(), next, () -> true))
                    .isPresent());
        }
        change(database ->
                database.addView(TableIdentifier.of(requireFreeName(database, name), name.getTableName()), next));
        return true;
    }

    @Override
    public void renameView(SchemaTableName name, SchemaTableName newName) {
        change(database -> database.renameView(
                requireView(database, name),
                TableIdentifier.of(requireFreeName(database, newName), newName.getTableName())));
    }

    @Override
    public void dropView(SchemaTableName name) {
        change(database -> database.removeView(requireView(database, name)));
    }

    @Override
    public Optional<String> findAnalysis(SchemaTableName name) {
        return call(database -> findNamespace(database, name.getSchemaName())
                .flatMap(namespace -> new NamespaceRegistry(database).analysis(namespace, name.getTableName())));
    }

    @Override
    public void storeAnalysis(SchemaTableName name, String analysis) {
        change(database -> {
            Namespace namespace = requireNamespace(database, name.getSchemaName());
            NamespaceRegistry registry = new NamespaceRegistry(database);
            if (!registry.tables(namespace).containsKey(name.getTableName())) {
                throw new TableNotFoundException(name);
            }
            registry.setAnalysis(namespace, name.getTableName(), analysis);
        });
    }

    @Override
    public String identity() {
        return call(database -> storage.canonical(warehouse));
    }

    @Override
    public void unregister(SchemaTableName name) {
        change(database -> {
            Namespace namespace = requireNamespace(database, name.getSchemaName());
            NamespaceRegistry registry = new NamespaceRegistry(database);
            if (registry.tables(namespace).containsKey(name.getTableName())) {
                registry.remove(namespace, name.getTableName());
            } else {
                database.dropTable(requireNative(database, name), false);
            }
        });
    }

    @Override
    public synchronized void close() {
        if (opened != null) {
            opened.close();
            opened = null;
        }
    }

    private Namespace requireFreeName(SqliteDatabase database, SchemaTableName name) {
        Namespace namespace = requireNamespace(database, name.getSchemaName());
        if (findView(database, name).isPresent()) {
            throw new PrestoException(
                    ALREADY_EXISTS, "View " + name + " already exists. Choose another name, or drop that view first");
        }
        if (findTable(name).isPresent()) {
            throw new PrestoException(
                    ALREADY_EXISTS,
                    "Table " + name + " already exists. Choose another name, or drop or unregister that table first");
        }
        return namespace;
    }

    private static TableIdentifier requireNative(SqliteDatabase database, SchemaTableName name) {
        return findNative(database, requireNamespace(database, name.getSchemaName()), name.getTableName())
                .orElseThrow(() -> new TableNotFoundException(name));
    }

    private static Optional<TableIdentifier> findNative(SqliteDatabase database, Namespace namespace, String table) {
        return Optional.of(TableIdentifier.of(namespace, table))
                .filter(database::tableExists)
                .or(() -> onlyMatch(database.listTables(namespace).stream(), TableIdentifier::name, table));
    }

    private static Optional<TableIdentifier> findView(SqliteDatabase database, SchemaTableName name) {
        return findNamespace(database, name.getSchemaName())
                .flatMap(namespace ->
                        onlyMatch(database.listViews(namespace).stream(), TableIdentifier::name, name.getTableName()));
    }

    private static TableIdentifier requireView(SqliteDatabase database, SchemaTableName name) {
        return findView(database, name).orElseThrow(() -> new ViewNotFoundException(name));
    }

    private static Optional<Namespace> findNamespace(SqliteDatabase database, String schema) {
        return Optional.of(namespace(schema))
                .filter(database::namespaceExists)
                .or(() -> onlyMatch(namespaces(database, Namespace.empty()), Namespace::toString, schema));
    }

    private static Namespace requireNamespace(SqliteDatabase database, String schema) {
        return findNamespace(database, schema).orElseThrow(() -> new SchemaNotFoundException(schema));
    }

    private static <T> Optional<T> onlyMatch(Stream<T> candidates, Function<T, String> name, String wanted) {
        List<T> matches = candidates
                .filter(candidate -> lowerCase(name.apply(candidate)).equals(wanted))
                .toList();
        if (matches.size() > 1) {
            throw new PrestoException(
                    LAKEHOUSE_CATALOG_ERROR,
                    "The names " + matches
                            + " differ only in letter case, which SQL cannot tell apart. Rename all but one");
        }
        return matches.stream().findFirst();
    }

    private static Stream<Namespace> namespaces(SqliteDatabase database, Namespace parent) {
        return database.listNamespaces(parent).stream()
                .flatMap(child -> Stream.concat(Stream.of(child), namespaces(database, child)));
    }

    /** The database joins the levels of a nested namespace with dots, and so does a schema's name. */
    private static Namespace namespace(String schema) {
        return Namespace.of(schema.split("\\.", -1));
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ENGLISH);
    }

    /** One change at a time, since each checks before it acts. */
    private void change(Consumer<SqliteDatabase> change) {
        synchronized (changes) {
            call(database -> {
                change.accept(database);
                return true;
            });
        }
    }

    private <T> T call(Function<SqliteDatabase, T> action) {
        try {
            return action.apply(database());
        } catch (PrestoException e) {
            throw e;
        } catch (AlreadyExistsException e) {
            throw new PrestoException(ALREADY_EXISTS, e.getMessage(), e);
        } catch (NamespaceNotEmptyException e) {
            throw new PrestoException(SCHEMA_NOT_EMPTY, e.getMessage(), e);
        } catch (RuntimeException e) {
            throw new PrestoException(
                    LAKEHOUSE_CATALOG_ERROR,
                    "The catalog in %s failed: %s (%s)"
                            .formatted(warehouse, e.getMessage(), Throwables.getRootCause(e)),
                    e);
        }
    }

    private synchronized SqliteDatabase database() {
        if (opened == null) {
            opened = SqliteDatabase.open(warehouse, storage);
        }
        return opened;
    }
}
