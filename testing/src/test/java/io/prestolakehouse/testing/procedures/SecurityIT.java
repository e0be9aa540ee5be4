package io.prestolakehouse.testing.procedures;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Guard;
import io.prestolakehouse.testing.Launch;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/**
 * A catalog's own file-based rules, on a second server over the shared warehouse. The shared server, which allows all, sets
 * the stage. The second also has access control of its own, and two more catalogs for the nested suites.
 */
@Guard
class SecurityIT {
    private static final String RULES = """
            {
              "schemas": [{"user": "owner|builder", "schema": "secure_.*", "owner": true}],
              "tables": [
                {"user": "owner", "schema": "secure_.*", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]},
                {"user": "builder", "table": "mine.*", "privileges": ["SELECT", "OWNERSHIP"]},
                {"user": "loader", "table": "t", "privileges": ["SELECT", "INSERT"]},
                {"user": "reader|writer", "table": "secret", "privileges": []},
                {"user": "reader", "schema": "secure_.*", "table": "t|shown|secret.+", "privileges": ["SELECT"]},
                {"user": "writer", "schema": "secure_.*", "table": "t", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE"]}
              ],
              "sessionProperties": [{"user": "owner|loader", "allow": true}]
            }""";

    private static final String SERVER_RULES = """
            {
              "catalogs": [
                {"catalog": "lakehouse|system", "allow": "all"},
                {"user": "admin", "allow": "all"},
                {"user": "reader", "allow": "read-only"}
              ]
            }""";

    private static Path home;
    private static Launch server;
    private static Client secured;

    private final Client open = Sandbox.newSchema("secure");

    @BeforeAll
    static void start() throws IOException {
        home = Sandbox.newDirectory("security");
        Files.writeString(home.resolve("rules.json"), RULES);
        Path etc = Files.createDirectory(home.resolve("etc"));
        Files.writeString(etc.resolve("rules.json"), SERVER_RULES);
        Files.writeString(
                etc.resolve("access-control.properties"),
                "access-control.name=file\nsecurity.config-file=etc/rules.json");
        Path catalogs = Files.createDirectory(home.resolve("catalogs"));
        String shared = "connector.name=lakehouse\niceberg.catalog.warehouse=" + Sandbox.warehouse() + "\n";
        Files.writeString(catalogs.resolve("lakehouse.properties"), shared + """
                iceberg.security=FILE
                security.config-file=rules.json
                lakehouse.expire-snapshots.min-age=2h
                lakehouse.remove-orphan-files.min-age=0s""");
        Files.writeString(catalogs.resolve("unstated.properties"), shared);
        Files.writeString(
                catalogs.resolve("stated.properties"),
                "connector.name=lakehouse\niceberg.catalog.warehouse=stated\nlakehouse.security=allow-all");
        server = new Launch(Launch.command("server", "--port", "0", "--catalog-dir", "catalogs")
                .directory(home.toFile()));
        secured = server.awaitReady();
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.close();
        }
    }

    @Nested
    class UnderTheServersRules extends ServerRulesSuite {
        UnderTheServersRules() {
            super(secured);
        }
    }

    @Nested
    class Cancelled extends CancelSuite {
        Cancelled() {
            super(secured.withCatalog("stated").withUser("admin"), home.resolve("stated"));
        }
    }

    @Test
    void everyFormOfANameHasTheTablesRules() {
        for (String table : List.of("t", "secret")) {
            open.query("CREATE TABLE %s AS SELECT 1 AS id".formatted(table));
            open.query("CALL system.create_branch('%s', '%s', 'x')".formatted(open.schema(), table));
            long id = Library.table(open, table).currentSnapshot().snapshotId();
            for (String suffix : List.of(
                    "",
                    "@" + id,
                    "@x",
                    ".branch_x",
                    "$changelog",
                    "$files",
                    "$snapshots",
                    "@" + id + "$files",
                    "$partitions@x")) {
                String name = Sql.identifier(table + suffix);
                for (String statement : List.of("SELECT * FROM ", "SELECT count(*) FROM ", "DESCRIBE ")) {
                    if (table.equals("t")) {
                        assertThat(as("reader").query(statement + name).rows())
                                .isEqualTo(open.query(statement + name).rows());
                    } else {
                        assertDenied("reader", statement + name);
                    }
                }
            }
        }
        assertDenied("reader", "SELECT * FROM secret FOR VERSION AS OF 'x'");
        assertDenied("reader", "SELECT count(*) FROM " + Sql.tableChanges(open.schema(), "SECRET", null, null));
        assertThat(as("reader")
                        .query("SELECT id FROM " + Sql.tableChanges(open.schema(), "t", null, null))
                        .value())
                .isEqualTo(1L);
        assertDenied("reader", "SHOW CREATE TABLE secret");
        assertDenied("reader", "SHOW STATS FOR secret");
        assertThat(as("reader").query("SHOW STATS FOR t").rows()).isNotEmpty();
        assertDenied("reader", "INSERT INTO \"t.branch_x\" VALUES 2");
        assertThat(as("writer").query("INSERT INTO \"t.branch_x\" VALUES 2").updateCount())
                .hasValue(1);
    }

    @Test
    void errorsTellNothingOfAHiddenTablesColumnsOrVersions() {
        open.query("CREATE TABLE secret AS SELECT 1 AS id");

        assertDenied("builder", "CREATE TABLE mine (LIKE secret)");
        assertDenied("reader", "SELECT missing FROM secret");
        assertDenied("reader", "EXPLAIN SHOW STATS FOR secret");
        assertDenied("reader", "INSERT INTO secret (missing) VALUES 1");
        assertDenied("reader", "SELECT * FROM secret FOR VERSION AS OF BIGINT '7'");
        assertDenied("reader", "SELECT * FROM \"secret@7\"");
        assertDenied("reader", "SELECT * FROM \"secret@7$files\"");
    }

    @Test
    void anOverwriteNeedsDeleteAndACopyNeedsToReadAndToCreate() {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        String behavior = "insert_existing_partitions_behavior";
        assertThat(failure(Sandbox.withCatalogSession(as("loader"), behavior, "OVERWRITE"), "INSERT INTO t VALUES 2"))
                .hasMessageContainingAll("Access Denied", "the privilege DELETE");
        Sandbox.withCatalogSession(as("admin").withCatalog("unstated"), behavior, "OVERWRITE")
                .query("INSERT INTO t VALUES 2");
        Sandbox.withCatalogSession(as("owner"), behavior, "OVERWRITE").query("INSERT INTO t VALUES 3");

        String copy = "CALL system.copy_table('%s', 't', 'mine')".formatted(open.schema());
        assertDenied("reader", copy);
        assertDenied("builder", copy);
        as("owner").query(copy);
        assertThat(open.query("SELECT id FROM mine").column()).containsExactly(3L);
    }

    @Test
    void aSyncedEntryGivesNoMoreThanItsTable() {
        Path root = Sandbox.newDirectory("synced");
        open.query("CREATE TABLE secret WITH (type = 'hudi', location = %s) AS SELECT 1 AS id"
                .formatted(Sql.literal(root)));
        Sandbox.register(open, "secret_rt", root);
        open.query("CREATE TABLE secret_ro AS SELECT 2 AS id");

        assertDenied("reader", "SELECT * FROM secret_rt");
        assertDenied("reader", "SELECT * FROM " + Sql.tableChanges(open.schema(), "secret_rt", null, null));
        assertThat(as("reader").query("SELECT id FROM secret_ro").value()).isEqualTo(2L);
        assertThat(as("owner").query("SELECT id FROM secret_rt").value()).isEqualTo(1L);
        assertDenied("builder", Sql.registerTable(open.schema(), "mine", root.resolve(".hoodie/metadata")));
    }

    @Test
    void aViewOverAFunctionNeedsTheGrant() {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        String changes = " AS SELECT id FROM " + Sql.tableChanges(open.schema(), "t", null, null);
        open.withUser("reader").query("CREATE VIEW secret_without_grant" + changes);
        as("owner").query("CREATE VIEW shown" + changes);

        assertDenied("owner", "SELECT * FROM secret_without_grant");
        assertThat(as("reader").query("SELECT * FROM secret_without_grant").value())
                .isEqualTo(1L);
        assertThat(as("reader").query("SELECT * FROM shown").value()).isEqualTo(1L);
    }

    @Test
    void explainLooksThroughAViewButShowsNoValue() {
        open.query("CREATE TABLE secret AS SELECT 424242 AS id");
        as("owner").query("CREATE VIEW shown AS SELECT id % 2 AS odd FROM secret");
        String explain = "EXPLAIN (FORMAT JSON) SELECT * FROM shown";

        assertThat((String) as("owner").query(explain).value()).contains("424242");
        assertThat((String) as("reader").query(explain).value()).doesNotContain("424242");
    }

    @Test
    void aViewUnderAnotherNameOfATableGivesNothingOnIt() {
        open.query("CREATE TABLE secret AS SELECT 1 AS id");
        open.query("CREATE VIEW \"secret$files\" AS SELECT 2 AS n");

        assertThat(as("reader").query("SELECT * FROM \"secret$files\"").rows()).containsExactly(Sandbox.row(2));
    }

    @Test
    void aHudiTablesReadOptimizedViewHasItsRules() {
        open.query("CREATE TABLE secret WITH (type = 'hudi') AS SELECT 1 AS id");
        assertDenied("reader", "SELECT * FROM \"secret$ro\"");
        open.query("ALTER TABLE secret RENAME TO t");
        assertThat(as("reader").query("SELECT * FROM \"t$ro\"").rows()).isNotEmpty();
    }

    @Test
    void aTableWithASignInItsOwnNameIsItself() {
        for (String table : List.of("t@1", "secret@1", "t", "secret")) {
            open.query("CREATE TABLE %s AS SELECT '%s' AS name".formatted(Sql.identifier(table), table));
        }
        assertDenied("reader", "SELECT * FROM \"t@1\"");
        assertThat(as("reader").query("SELECT * FROM \"secret@1\"").value()).isEqualTo("secret@1");

        assertThat(as("reader").query("SHOW TABLES").column()).containsExactly("secret@1", "t");
        assertThat(as("reader")
                        .query("SELECT table_name FROM information_schema.columns WHERE table_schema = '%s'"
                                .formatted(open.schema()))
                        .column())
                .containsExactlyInAnyOrder("secret@1", "t");
        String listed = "SELECT table_name FROM system.tables WHERE schema_name = '%s'".formatted(open.schema());
        assertThat(as("reader").query(listed).column()).containsExactlyInAnyOrder("secret@1", "t");
        assertThat(as("stranger").query(listed).column()).isEmpty();
        assertThat(as("reader").query("SHOW SCHEMAS").column()).contains(open.schema());
        assertThat(as("stranger").query("SHOW SCHEMAS").column()).containsExactly("information_schema");
    }

    @Test
    void statementsNeedTheirPrivileges() {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        for (String change : List.of(
                "INSERT INTO t VALUES 2",
                "UPDATE t SET id = 3 WHERE id = 2",
                "MERGE INTO t USING (VALUES 4) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id)",
                "DELETE FROM t WHERE id = 1",
                "TRUNCATE TABLE t")) {
            assertDenied("reader", change);
            as("writer").query(change);
        }
        for (String definition : List.of(
                "CREATE TABLE a (id integer)",
                "CREATE TABLE b AS SELECT 1 AS id",
                "ALTER TABLE t ADD COLUMN c integer",
                "ALTER TABLE t RENAME COLUMN c TO d",
                "ALTER TABLE t DROP COLUMN d",
                "ALTER TABLE t SET PROPERTIES (commit_retries = 1)",
                "ALTER TABLE a RENAME TO c",
                "DROP TABLE t",
                "CREATE SCHEMA " + open.schema() + "_2",
                "DROP SCHEMA " + open.schema() + "_2",
                "SET SESSION lakehouse.file_pruning_enabled = false")) {
            assertDenied("writer", definition);
            as("owner").query(definition);
        }
        as("builder").query("CREATE TABLE mine (id integer)");
        assertDenied("builder", "ALTER TABLE mine RENAME TO t");
    }

    @Test
    void viewsHaveRulesOfTheirOwn() {
        open.query("CREATE TABLE secret AS SELECT 1 AS id");
        open.query("CREATE TABLE t AS SELECT 2 AS id");
        assertDenied("reader", "CREATE VIEW shown AS SELECT * FROM t");
        as("owner").query("CREATE VIEW shown AS SELECT record_count FROM \"secret$files\"");
        as("owner").query("CREATE VIEW \"t$view\" AS SELECT * FROM secret");
        as("owner").query("CREATE VIEW secret_invoker SECURITY INVOKER AS SELECT * FROM secret");
        open.withUser("reader").query("CREATE VIEW secret_without_grant AS SELECT * FROM t");

        assertThat(as("reader").query("SELECT * FROM shown").value()).isEqualTo(1L);
        assertDenied("writer", "SELECT * FROM shown");
        assertDenied("reader", "SELECT * FROM \"t$view\"");
        assertDenied("reader", "SELECT * FROM secret_invoker");
        assertDenied("owner", "SELECT * FROM secret_without_grant");
        assertThat(as("writer").query("SHOW TABLES").column()).containsExactly("t");
        for (String change : List.of("ALTER VIEW shown RENAME TO other", "DROP VIEW secret_invoker")) {
            assertDenied("reader", change);
            as("owner").query(change);
        }
    }

    @Test
    void proceduresNeedOwnership() {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        Fixture t = new Fixture(open);
        Path root = t.root();
        List<Path> before = t.files();
        ProceduresIT.callsOnATable()
                .forEach((procedure, arguments) -> assertDenied("writer", t.statement(procedure, arguments.toArray())));
        assertDenied("writer", t.statement("unregister_table"));
        assertDenied("writer", Sql.registerTable(open.schema(), "copy", root));
        assertDenied("builder", Sql.registerTable(open.schema(), "mine", root));
        for (String procedure : List.of("import_table", "relocate_table")) {
            assertDenied(
                    "builder",
                    "CALL system.%s('%s', 'mine', %s)"
                            .formatted(procedure, open.schema(), Sql.literal(root.resolve("data"))));
        }
        assertThat(t.files()).isEqualTo(before);

        String function = "SELECT * FROM TABLE(system.files_to_delete('remove_orphan_files', '%s', 't'))"
                .formatted(open.schema());
        assertDenied("stranger", function);
        assertThat(as("reader").query(function).rows()).isEmpty();

        Fixture owned = new Fixture(as("owner"));
        owned.call("create_tag", "'v'");
        assertThat(t.table().refs()).containsKey("v");
        owned.call("unregister_table");
        Sandbox.register(as("builder"), "mine", root);
        assertThat(as("builder").query("SELECT * FROM mine").value()).isEqualTo(1L);
    }

    @Test
    void minimumAgesComeFromTheCatalogAndOnlyThoseAllowedToCanLowerThem() throws IOException {
        open.query("CREATE TABLE t AS SELECT 1 AS id");
        Fixture owned = new Fixture(as("owner"));
        Path young = Fixture.stray(owned.root().resolve("data/young"), 0);

        assertThat(owned.deletedBy("remove_orphan_files", "older_than => " + Fixture.FUTURE))
                .containsExactly(young);
        assertThat(owned.refusal("expire_snapshots", Fixture.FUTURE)).hasMessageContaining("minimum age of 2.00h");
        assertThat(failure(as("builder").withSession("lakehouse.expire_snapshots_min_age", "0s"), "SELECT 1"))
                .hasMessageContainingAll("Access Denied", "expire_snapshots_min_age");
    }

    private Client as(String user) {
        return secured.withUser(user).withSchema(open.schema());
    }

    private void assertDenied(String user, String statement) {
        assertThat(failure(as(user), statement)).as(statement).hasMessageContaining("Access Denied");
    }
}
