package io.prestolakehouse.benchmarks.engines;

import io.prestolakehouse.benchmarks.measure.Contender;
import io.prestolakehouse.sandbox.client.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DuckDB in this process, on the tables' Parquet files. It knows nothing of table formats, and shows what the machine can do. */
public final class DuckDb {
    public static final String NAME = "DuckDB";

    private final Connection connection;

    public DuckDb() {
        try {
            connection = DriverManager.getConnection("jdbc:duckdb:");
        } catch (SQLException e) {
            throw new IllegalStateException("DuckDB did not start", e);
        }
        query("SET autoinstall_known_extensions = false");
        query("SET enable_external_file_cache = false");
    }

    /** Makes a table of all Parquet files at or below a directory. */
    public void define(String table, Path directory) {
        query("CREATE VIEW %s AS SELECT * FROM read_parquet(%s)"
                .formatted(table, Sql.literal(directory + "/**/*.parquet")));
    }

    public Contender running(String sql) {
        return Contender.inProcess(NAME, () -> query(sql));
    }

    private List<? extends List<?>> query(String sql) {
        List<List<?>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    List<@Nullable Object> row = new ArrayList<>();
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(result.getObject(column));
                    }
                    rows.add(row);
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException("DuckDB failed in " + sql, e);
        }
        return rows;
    }
}
