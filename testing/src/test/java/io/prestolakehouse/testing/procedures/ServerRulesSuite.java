package io.prestolakehouse.testing.procedures;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A catalog that states no rules, on a server with Presto's file-based access control. That gives {@code admin}
 * everything, {@code reader} reading and {@code stranger} nothing. The shared server has the same tables.
 */
abstract class ServerRulesSuite {
    private final Client open = Sandbox.newSchema("unstated");
    private final Client unstated;

    ServerRulesSuite(Client server) {
        this.unstated = server.withCatalog("unstated").withSchema(open.schema());
    }

    @Test
    void proceduresAndFunctionsAreRefusedWithTheWayOut() {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        Fixture t = new Fixture(open);
        List<Path> before = t.files();
        List<String> statements = new ArrayList<>();
        ProceduresIT.callsOnATable()
                .forEach((procedure, arguments) -> statements.add(t.statement(procedure, arguments.toArray())));
        statements.addAll(List.of(
                t.statement("unregister_table"),
                t.statement("create_index", "'i'", "'record_index'"),
                t.statement("drop_index", "'i'"),
                t.statement("repair_statistics"),
                t.statement("cluster_table", "ARRAY['id']"),
                t.statement("compact_table"),
                t.statement("erase_history"),
                t.statement("rewrite_data_files"),
                t.statement("register_table", Sql.literal(t.root())),
                "SELECT * FROM TABLE(system.compact_table('%s', 't'))".formatted(open.schema()),
                "SELECT * FROM TABLE(system.expire_snapshots('%s', 't'))".formatted(open.schema()),
                "SELECT * FROM " + Sql.tableChanges(open.schema(), "t", null, null),
                "SELECT * FROM TABLE(system.files_to_delete('expire_snapshots', '%s', 't'))".formatted(open.schema())));

        for (String statement : statements) {
            assertRefused("reader", statement);
            assertRefused("stranger", statement);
        }
        assertThat(failure(
                        unstated.withUser("admin").withCatalog("stated"),
                        t.statement("compact_table").replace("CALL ", "CALL unstated.")))
                .hasMessageContaining("lakehouse.security");
        assertThat(t.files()).isEqualTo(before);
        assertThat(open.query("SHOW TABLES").column()).containsExactly("t");
    }

    @Test
    void otherNamesThatShowValuesAreRefused() {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        open.query("CREATE TABLE h WITH (type = 'hudi') AS SELECT 1 AS id");
        Fixture t = new Fixture(open);
        t.call("create_branch", "'x'");
        long id = t.table().currentSnapshot().snapshotId();

        for (String name : List.of(
                "t@" + id,
                "t@x",
                "t.branch_x",
                "t$changelog",
                "t$files",
                "t$partitions",
                "t$manifests",
                "t@x$files",
                "h$ro",
                "h$rt",
                "h$files",
                "h$partitions")) {
            assertRefused("admin", "SELECT * FROM " + Sql.identifier(name));
        }
        for (String statement : List.of(
                "INSERT INTO %s VALUES 2",
                "UPDATE %s SET id = 2",
                "DELETE FROM %s",
                "TRUNCATE TABLE %s",
                "ALTER TABLE %s ADD COLUMN c integer",
                "ANALYZE %s",
                "DESCRIBE %s",
                "SHOW STATS FOR %s")) {
            assertRefused("admin", statement.formatted("\"t.branch_x\""));
        }
        assertRefused("admin", "SELECT * FROM \"t$FILES\"");
    }

    @Test
    void aSyncedEntryStaysSinceNoRuleCanTellItFromItsTable() {
        Path root = Sandbox.newDirectory("synced");
        open.query("CREATE TABLE t WITH (type = 'hudi', location = %s) AS SELECT 1 AS id".formatted(Sql.literal(root)));
        Sandbox.register(open, "t_rt", root);

        assertThat(as("reader").query("SELECT id FROM t_rt").value()).isEqualTo(1L);
        assertThat(failure(as("stranger"), "SELECT id FROM t_rt")).hasMessageContaining("Access Denied");
    }

    @Test
    void whatTheServerChecksStays() {
        Client admin = as("admin");
        admin.query("CREATE TABLE \"t@1\" AS SELECT 4 AS id");
        admin.query("CREATE TABLE t AS SELECT 1 AS id");
        long first = new Fixture(open).table().currentSnapshot().snapshotId();
        admin.query("CREATE TABLE h WITH (type = 'hudi') AS SELECT 1 AS id");
        admin.query("INSERT INTO t VALUES 2");
        admin.query("UPDATE t SET id = 3 WHERE id = 2");
        admin.query("ALTER TABLE t ADD COLUMN c integer");
        admin.query("ANALYZE t");
        admin.query("CREATE VIEW v AS SELECT count(*) AS n FROM \"t$history\"");
        admin.query("CALL system.invalidate_manifest_file_cache()");

        Client reader = as("reader");
        assertThat(reader.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(1L, 3L);
        assertThat(reader.query("SELECT id FROM t FOR VERSION AS OF " + first).column())
                .containsExactly(1L);
        assertThat(reader.query("SELECT id FROM \"t@1\"").value()).isEqualTo(4L);
        assertThat(reader.query("SELECT n FROM v").value()).isEqualTo(3L);
        assertThat(reader.query("SHOW TABLES").column()).containsExactlyInAnyOrder("h", "t", "t@1", "v");
        Map.of(
                        "t", List.of("snapshots", "history", "refs", "properties", "metadata_log_entries", "layout"),
                        "h", List.of("snapshots", "timeline", "indexes", "properties"))
                .forEach((table, variants) -> variants.forEach(variant -> {
                    String query = "SELECT * FROM \"%s$%s\"".formatted(table, variant);
                    assertThat(reader.query(query).rows())
                            .containsExactlyInAnyOrderElementsOf(
                                    open.query(query).rows());
                    assertThat(failure(as("stranger"), query)).hasMessageContaining("Access Denied");
                }));
    }

    @Test
    void statisticsAndSummariesShowNoValue() {
        open.query("CREATE TABLE t (id bigint, part varchar) WITH (partitioning = ARRAY['part'])");
        new Fixture(open).setProperty("write.summary.partition-limit", 10);
        open.query("INSERT INTO t VALUES (424242, 'covert')");

        Map.of(
                        "SHOW STATS FOR t", "424242",
                        "EXPLAIN (FORMAT JSON) SELECT id FROM t", "424242",
                        "SELECT summary FROM \"t$snapshots\"", "covert")
                .forEach((statement, value) -> {
                    assertThat(open.query(statement).rows().toString()).contains(value);
                    assertThat(as("reader").query(statement).rows().toString()).doesNotContain(value);
                });
        Result statistics = as("stranger").query("SHOW STATS FOR t");
        assertThat(statistics.rows()).allMatch(row -> row.stream().skip(1).allMatch(cell -> cell == null));
        assertThat(statistics.warnings()).anyMatch(warning -> warning.contains("lakehouse.security"));
    }

    @Test
    void explainEstimatesOnlyWhatTheUserMayQuery() {
        open.query("CREATE TABLE t AS SELECT * FROM UNNEST(sequence(1, 4242)) v (id)");

        assertThat((String) open.query("EXPLAIN SHOW STATS FOR t").value()).contains("4242.0");
        assertThat((String) as("stranger").query("EXPLAIN SHOW STATS FOR t").value())
                .doesNotContain("4242.0");
        assertThat((String) as("reader").query("EXPLAIN SELECT id FROM t").value())
                .contains("rows: 4,242");
    }

    @Test
    void aCatalogThatStatesItsRulesRefusesNothingMore() {
        Client stated = as("admin").withCatalog("stated");
        stated.query("CREATE SCHEMA " + stated.schema());
        stated.query("CREATE TABLE t AS SELECT 1 AS id");
        new Fixture(stated).call("create_tag", "'v'");

        assertThat(stated.query("SELECT id FROM \"t@v\"").value()).isEqualTo(1L);
        assertThat(stated.query("SELECT record_count FROM \"t$files\"").value()).isEqualTo(1L);
        assertThat(stated.query("SELECT id FROM " + Sql.tableChanges(stated.schema(), "t", null, null))
                        .value())
                .isEqualTo(1L);
    }

    private Client as(String user) {
        return unstated.withUser(user);
    }

    private void assertRefused(String user, String statement) {
        assertThat(failure(as(user), statement))
                .as(statement)
                .hasMessageContainingAll("Access Denied", "lakehouse.security");
    }
}
