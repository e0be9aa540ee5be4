package io.prestolakehouse.catalogs.embedded;

import io.prestolakehouse.catalogs.compat.DriverClientPool;
import io.prestolakehouse.catalogs.compat.PointerJdbcCatalog;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import io.prestolakehouse.catalogs.namespace.NamespaceRegistry;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.storage.Location;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.ClientPool;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Iceberg's JDBC catalog in SQLite or PostgreSQL, as Spark and PyIceberg can open it too. */
public final class JdbcDatabase extends PointerJdbcCatalog {
    private static final String ROW = " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";
    private static final String OF_KIND = " AND coalesce(iceberg_type, 'TABLE') = ?";
    private static final String FIND = "SELECT metadata_location FROM iceberg_tables" + ROW + OF_KIND;
    private static final String LIST =
            "SELECT table_name, metadata_location FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ?"
                    + OF_KIND;
    private static final String REMOVE = "DELETE FROM iceberg_tables" + ROW + OF_KIND;
    private static final String SWAP = "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ?"
            + ROW + " AND metadata_location = ?";
    private static final String ADD = """
            INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, iceberg_type, metadata_location)
            SELECT ?, ?, ?, ?, ? WHERE NOT EXISTS
              (SELECT 1 FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ? AND property_key = ?)
            ON CONFLICT DO NOTHING
            """;
    private static final String ADD_PROPERTY = """
            INSERT INTO iceberg_namespace_properties (catalog_name, namespace, property_key, property_value)
            SELECT ?, ?, ?, ? WHERE NOT EXISTS
              (SELECT 1 FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?)
            ON CONFLICT DO NOTHING
            """;

    private static final String MOVE_PROPERTY = """
            UPDATE iceberg_namespace_properties SET namespace = ?, property_key = ?
            WHERE catalog_name = ? AND namespace = ? AND property_key = ?
            """;

    private final Location warehouse;
    private final JdbcClientPool connections;
    private final boolean sqlite;

    private JdbcDatabase(Location warehouse, JdbcClientPool connections, boolean sqlite) {
        super(connections);
        this.warehouse = warehouse.withoutClosingSlash();
        this.connections = connections;
        this.sqlite = sqlite;
    }

    /** Makes the catalog's tables if they are missing. */
    public static JdbcDatabase open(
            Driver driver, String url, Map<String, String> settings, String name, Location warehouse) {
        boolean sqlite = driver instanceof org.sqlite.JDBC;
        Properties all = new Properties();
        all.putAll(settings);
        if (sqlite) {
            all.setProperty("busy_timeout", "30000");
        }
        JdbcDatabase database = new JdbcDatabase(warehouse, new DriverClientPool(driver, url, all), sqlite);
        // The library only logs the URL, which may hold a password.
        database.initialize(
                name,
                Map.of(
                        CatalogProperties.URI,
                        "jdbc",
                        CatalogProperties.WAREHOUSE_LOCATION,
                        warehouse.toString(),
                        "jdbc.schema-version",
                        "V1"));
        return database;
    }

    Location warehouse() {
        return warehouse;
    }

    @Override
    protected Optional<Location> pointer(TableIdentifier id, Kind kind) {
        return run("look up " + id, true, connection -> {
            try (PreparedStatement statement =
                            prepare(connection, FIND, name(), id.namespace().toString(), id.name(), kind.name());
                    ResultSet rows = statement.executeQuery()) {
                return rows.next()
                        ? Optional.of(Location.of(Objects.requireNonNullElse(rows.getString(1), "")))
                        : Optional.empty();
            }
        });
    }

    /** The metadata file of each table, by its name. */
    Map<String, Location> tablePointers(Namespace namespace) {
        return run("list " + namespace, true, connection -> {
            try (PreparedStatement statement =
                            prepare(connection, LIST, name(), namespace.toString(), Kind.TABLE.name());
                    ResultSet rows = statement.executeQuery()) {
                Map<String, Location> pointers = new HashMap<>();
                while (rows.next()) {
                    pointers.put(rows.getString(1), Location.of(Objects.requireNonNullElse(rows.getString(2), "")));
                }
                return pointers;
            }
        });
    }

    void add(TableIdentifier id, Kind kind, Location location) {
        String schema = id.namespace().toString();
        String key = NamespaceRegistry.key(id.name());
        if (update(id, ADD, name(), schema, id.name(), kind.name(), location.toString(), name(), schema, key) == 0) {
            throw new AlreadyExistsException("%s already exists", id);
        }
    }

    /** Adds a table to the {@link NamespaceRegistry}, unless its name is taken. */
    boolean addRegistered(TableIdentifier id, TableEntry table) {
        String schema = id.namespace().toString();
        String key = NamespaceRegistry.key(id.name());
        return update(id, ADD_PROPERTY, name(), schema, key, TableEntry.Located.text(table), name(), schema, id.name())
                == 1;
    }

    void remove(TableIdentifier id, Kind kind) {
        update(id, REMOVE, name(), id.namespace().toString(), id.name(), kind.name());
    }

    /** Renames a table of the {@link NamespaceRegistry} in one step. */
    void moveRegistered(TableIdentifier from, TableIdentifier to) {
        int moved = update(
                from,
                MOVE_PROPERTY,
                to.namespace().toString(),
                NamespaceRegistry.key(to.name()),
                name(),
                from.namespace().toString(),
                NamespaceRegistry.key(from.name()));
        if (moved == 0) {
            throw new NoSuchTableException("%s was dropped or renamed meanwhile", from);
        }
    }

    record Swap(TableIdentifier table, Location expected, Location next) {}

    /** The same compare-and-set by which the library commits, so the two exclude each other. All rows change, or none. */
    boolean swap(List<Swap> swaps, BooleanSupplier stillWanted) {
        // Two that lock the same rows in other orders would wait for each other.
        List<Swap> ordered = swaps.stream()
                .sorted(Comparator.comparing(swap -> swap.table().toString()))
                .toList();
        String tables = ordered.stream().map(swap -> swap.table().toString()).collect(Collectors.joining(", "));
        return run("commit to " + tables, false, connection -> {
            try (Statement transaction = connection.createStatement()) {
                // After the updates no lock is left to wait for, provided that SQLite's is exclusive from the start.
                transaction.execute(sqlite ? "BEGIN EXCLUSIVE" : "BEGIN");
                try {
                    boolean matched = true;
                    for (Swap swap : ordered) {
                        matched = matched && swapRow(connection, swap);
                    }
                    boolean swapped = stillWanted.getAsBoolean() && matched;
                    transaction.execute(swapped ? "COMMIT" : "ROLLBACK");
                    return swapped;
                } catch (SQLException | RuntimeException e) {
                    rollBack(transaction, e);
                    throw e;
                }
            }
        });
    }

    private boolean swapRow(Connection connection, Swap swap) throws SQLException {
        try (PreparedStatement statement = prepare(
                connection,
                SWAP,
                swap.next().toString(),
                swap.expected().toString(),
                name(),
                swap.table().namespace().toString(),
                swap.table().name(),
                swap.expected().toString())) {
            return statement.executeUpdate() == 1;
        }
    }

    private int update(TableIdentifier subject, String sql, String... values) {
        return run("change " + subject, false, connection -> {
            try (PreparedStatement statement = prepare(connection, sql, values)) {
                return statement.executeUpdate();
            }
        });
    }

    private static void rollBack(Statement transaction, Exception cause) {
        try {
            transaction.execute("ROLLBACK");
        } catch (SQLException e) {
            cause.addSuppressed(e);
        }
    }

    private static PreparedStatement prepare(Connection connection, String sql, String... values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < values.length; index++) {
            statement.setString(index + 1, values[index]);
        }
        return statement;
    }

    private <T> T run(String purpose, boolean repeatable, ClientPool.Action<T, Connection, SQLException> action) {
        try {
            return connections.run(action, repeatable);
        } catch (SQLException e) {
            throw new UncheckedSQLException(e, "cannot %s", purpose);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedInterruptedException(e, "interrupted while trying to %s", purpose);
        }
    }
}
