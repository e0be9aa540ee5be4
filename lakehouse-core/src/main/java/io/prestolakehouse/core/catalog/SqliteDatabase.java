package io.prestolakehouse.core.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.reflect.Reflection;
import io.prestolakehouse.core.storage.LocalStorage;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.ClientPool;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Iceberg's JDBC catalog on the file {@code catalog.db} of a warehouse, as Spark and PyIceberg can open it too. */
final class SqliteDatabase extends JdbcCatalog {
    private static final String CATALOG_NAME = "lakehouse";
    private static final String FIND = """
            SELECT metadata_location FROM iceberg_tables
            WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?
              AND coalesce(iceberg_type, 'TABLE') = ?
            """;

    private static final String SWAP = """
            UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ?
            WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND metadata_location = ?
            """;

    private static final String ADD_VIEW = """
            INSERT INTO iceberg_tables (metadata_location, catalog_name, table_namespace, table_name, iceberg_type)
            VALUES (?, ?, ?, ?, 'VIEW')
            """;
    private static final String REMOVE_VIEW = """
            DELETE FROM iceberg_tables
            WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND iceberg_type = 'VIEW'
            """;

    private final String warehouse;
    private final JdbcClientPool connections;

    private SqliteDatabase(String warehouse, Storage storage, JdbcClientPool connections) {
        super(properties -> new StorageFileIO(storage), properties -> connections, true);
        this.warehouse = warehouse;
        this.connections = connections;
    }

    static SqliteDatabase open(String warehouse, Storage storage) {
        Path directory = LocalStorage.path(warehouse).toAbsolutePath().normalize();
        try {
            Files.createDirectories(directory);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make the directory " + directory, e);
        }
        // DriverManager looks for drivers only in the server's class loader.
        Reflection.initialize(org.sqlite.JDBC.class);
        String uri = "jdbc:sqlite:" + directory.resolve("catalog.db").toUri();
        Map<String, String> properties = Map.of(
                CatalogProperties.URI,
                uri,
                CatalogProperties.WAREHOUSE_LOCATION,
                directory.toString(),
                CatalogProperties.CLIENT_POOL_SIZE,
                "8",
                "jdbc.schema-version",
                "V1",
                "jdbc.busy_timeout",
                "30000");
        SqliteDatabase database =
                new SqliteDatabase(directory.toString(), storage, new JdbcClientPool(uri, properties));
        database.initialize(CATALOG_NAME, properties);
        return database;
    }

    /**
     * Reads a table's pointer and nothing else. The library offers only to load the table, and spends a minute and a
     * half on retries if its metadata is damaged.
     */
    Optional<String> metadataLocation(TableIdentifier table) {
        return pointer(table, "TABLE");
    }

    Optional<String> viewLocation(TableIdentifier view) {
        return pointer(view, "VIEW");
    }

    void addView(TableIdentifier view, String location) {
        update(view, ADD_VIEW, location, CATALOG_NAME, view.namespace().toString(), view.name());
    }

    void removeView(TableIdentifier view) {
        update(view, REMOVE_VIEW, CATALOG_NAME, view.namespace().toString(), view.name());
    }

    private void update(TableIdentifier subject, String sql, String... values) {
        run("change " + subject, connection -> {
            try (PreparedStatement statement = prepare(connection, sql, values)) {
                return statement.executeUpdate();
            }
        });
    }

    private Optional<String> pointer(TableIdentifier table, String type) {
        return run("look up " + table, connection -> {
            try (PreparedStatement statement = prepare(
                            connection, FIND, CATALOG_NAME, table.namespace().toString(), table.name(), type);
                    ResultSet rows = statement.executeQuery()) {
                return rows.next() ? Optional.of(Objects.requireNonNullElse(rows.getString(1), "")) : Optional.empty();
            }
        });
    }

    /** The same compare-and-set by which the library commits, so the two exclude each other. */
    boolean swap(TableIdentifier table, String expected, String next, BooleanSupplier stillWanted) {
        return run("commit to " + table, connection -> {
            try (Statement transaction = connection.createStatement();
                    PreparedStatement swap = prepare(
                            connection,
                            SWAP,
                            next,
                            expected,
                            CATALOG_NAME,
                            table.namespace().toString(),
                            table.name(),
                            expected)) {
                // An exclusive lock leaves nothing to wait for once the caller has said that it still wants this.
                transaction.execute("BEGIN EXCLUSIVE");
                try {
                    boolean swapped = stillWanted.getAsBoolean() && swap.executeUpdate() == 1;
                    transaction.execute("COMMIT");
                    return swapped;
                } catch (SQLException | RuntimeException e) {
                    rollBack(transaction, e);
                    throw e;
                }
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

    private <T> T run(String purpose, ClientPool.Action<T, Connection, SQLException> action) {
        try {
            return connections.run(action, false);
        } catch (SQLException e) {
            throw new UncheckedSQLException(e, "cannot %s", purpose);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedInterruptedException(e, "interrupted while trying to %s", purpose);
        }
    }

    /** The library would make a directory of the namespace's name, whatever slashes and dots it has. */
    String directoryOf(Namespace namespace) {
        String location = loadNamespaceMetadata(namespace).get("location");
        boolean byDefault = location == null || location.equals(warehouse + "/" + String.join("/", namespace.levels()));
        return byDefault
                ? Arrays.stream(namespace.levels()).map(Locations::safeName).reduce(warehouse, Locations::child)
                : requireNonNull(location);
    }

    @Override
    public boolean tableExists(TableIdentifier table) {
        return metadataLocation(table).isPresent();
    }

    @Override
    public boolean viewExists(TableIdentifier view) {
        return viewLocation(view).isPresent();
    }
}
