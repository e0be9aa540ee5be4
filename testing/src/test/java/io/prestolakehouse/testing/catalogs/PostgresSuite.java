package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.Test;

/** The JDBC catalog in PostgreSQL. */
abstract class PostgresSuite extends SharedCatalogContract {
    PostgresSuite() {
        super("postgres");
    }

    @Override
    protected Optional<String> jointCommitRefusal() {
        return Optional.empty();
    }

    @Override
    Catalog openLibrary() {
        return Deployment.library(new JdbcCatalog(), PlainFileSystem.configuration(), "postgres", Map.of("uri", url()));
    }

    @Test
    void connectionsThatTheServerEndedAreReplaced() throws SQLException {
        client().query("CREATE TABLE survivor (id integer)");
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'presto-lakehouse'");
        }

        client().query("INSERT INTO survivor VALUES 1");

        assertThat(client().query("SELECT id FROM survivor").column()).containsExactly(1L);
    }

    @Test
    void aWrongPasswordIsReportedAndNotShown() {
        QueryFailure failure = failure(Deployment.get().client("postgres_wrong"), "SHOW SCHEMAS");

        assertThat(failure).hasMessageContainingAll("jdbc:postgresql://127.0.0.1", "password authentication failed");
        Deployment.expectNoSecret(Throwables.getStackTraceAsString(failure));
    }

    private static String url() {
        return Deployment.get().services().postgres() + "?user=lake&password=" + Deployment.SECRET;
    }
}
