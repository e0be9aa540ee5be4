package io.prestolakehouse.core.catalog;

import com.google.common.reflect.Reflection;
import io.prestolakehouse.core.storage.LocalStorage;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Iceberg's JDBC catalog on the file {@code catalog.db} of a warehouse, as Spark and PyIceberg can open it too. */
final class SqliteDatabase extends JdbcCatalog {
    private static final String CATALOG_NAME = "lakehouse";
    private static final String FIND_TABLE = """
            SELECT metadata_location FROM iceberg_tables
            WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?
              AND (iceberg_type = 'TABLE' OR iceberg_type IS NULL)
            """;

    private final JdbcClientPool connections;

    private SqliteDatabase(Storage storage, JdbcClientPool connections) {
        super(properties -> new StorageFileIO(storage), properties -> connections, true);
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
                "1",
                "jdbc.schema-version",
                "V1",
                "jdbc.busy_timeout",
                "30000");
        SqliteDatabase database = new SqliteDatabase(storage, new JdbcClientPool(uri, properties));
        database.initialize(CATALOG_NAME, properties);
        return database;
    }

    /**
     * Reads a table's pointer and nothing else. The library offers only to load the table, and spends a minute and a
     * half on retries if its metadata is damaged.
     */
    Optional<String> metadataLocation(TableIdentifier table) {
        try {
            return connections.run(connection -> {
                try (PreparedStatement statement = connection.prepareStatement(FIND_TABLE)) {
                    statement.setString(1, CATALOG_NAME);
                    statement.setString(2, table.namespace().toString());
                    statement.setString(3, table.name());
                    try (ResultSet rows = statement.executeQuery()) {
                        return rows.next()
                                ? Optional.of(Objects.requireNonNullElse(rows.getString(1), ""))
                                : Optional.empty();
                    }
                }
            });
        } catch (SQLException e) {
            throw new UncheckedSQLException(e, "cannot look up %s", table);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedInterruptedException(e, "interrupted while looking up %s", table);
        }
    }

    @Override
    public boolean tableExists(TableIdentifier table) {
        return metadataLocation(table).isPresent();
    }
}
