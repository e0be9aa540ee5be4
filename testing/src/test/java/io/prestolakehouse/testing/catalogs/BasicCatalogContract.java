package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Suppliers;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.Waiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What every catalog does, or refuses with a clear error. A subclass supplies a client whose catalog is the one to test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class BasicCatalogContract {
    /** What a catalog may not allow. */
    protected enum Ability {
        VIEWS,
        RENAME,
        REGISTRATION,
        TIME_TRAVEL,
        ROLLBACK,
        EXPIRY,
        ORPHAN_REMOVAL,
        HUDI
    }

    private final Supplier<Client> inSchema = Suppliers.memoize(() -> schemaNamed("s"));

    /** A client in the catalog to test, with no schema. */
    protected abstract Client catalog();

    /** What the catalog does not allow, each with words that its error must have. */
    protected abstract Map<Ability, String> refusals();

    /** The words with which a transaction on two tables fails, unless they commit together. */
    protected Optional<String> jointCommitRefusal() {
        return Optional.of("cannot commit together");
    }

    /** What follows the name in {@code CREATE SCHEMA}. */
    protected String schemaProperties(String schema) {
        return "";
    }

    /** Runs a statement, or checks its error if the catalog does not allow it. Returns whether it ran. */
    protected final boolean runIfAllowed(Ability ability, Client client, String sql) {
        if (refusals().containsKey(ability)) {
            expectRefusal(ability, client, sql);
            return false;
        }
        client.query(sql);
        return true;
    }

    /** In a new schema whose name starts so. */
    protected final Client schemaNamed(String prefix) {
        String schema = Sandbox.uniqueName(prefix);
        catalog().query("CREATE SCHEMA " + schema + schemaProperties(schema));
        return catalog().withSchema(schema);
    }

    /** In a schema that the tests of one catalog share. */
    protected final Client client() {
        return inSchema.get();
    }

    protected static Client newSchema(Client catalog) {
        String schema = Sandbox.uniqueName("s");
        catalog.query("CREATE SCHEMA " + schema);
        return catalog.withSchema(schema);
    }

    protected static String location(Client client, String table) {
        Matcher location = Pattern.compile("location = '([^']*)'")
                .matcher((String) client.query("SHOW CREATE TABLE " + table).value());
        assertThat(location.find()).isTrue();
        return location.group(1);
    }

    /** A procedure whose first arguments are the client's schema and a table. */
    protected static String call(Client client, String procedure, Object... arguments) {
        return Stream.concat(Stream.of(client.schema()), Stream.of(arguments))
                .map(argument -> argument instanceof Number ? argument.toString() : Sql.literal(argument))
                .collect(Collectors.joining(", ", "CALL system." + procedure + "(", ")"));
    }

    protected static String expireAllButTheLast(Client client, String table) {
        return "CALL system.expire_snapshots(%s, %s, TIMESTAMP '2100-01-01 00:00:00', 1)"
                .formatted(Sql.literal(client.schema()), Sql.literal(table));
    }

    protected static String rewriteAll(Client client, String table) {
        return "CALL system.rewrite_data_files(schema => %s, table_name => %s, options => MAP(ARRAY['rewrite-all'], ARRAY['true']))"
                .formatted(Sql.literal(client.schema()), Sql.literal(table));
    }

    /** The rows 0, 1 and 2, each by a statement of its own. */
    protected static void insertAtOnce(Client client, String table) {
        IntStream.range(0, 3)
                .mapToObj(id ->
                        CompletableFuture.runAsync(() -> client.query("INSERT INTO %s VALUES %d".formatted(table, id))))
                .toList()
                .forEach(CompletableFuture::join);
    }

    protected static Client withoutMinimumAge(Client client) {
        return client.withSession(client.catalog() + ".expire_snapshots_min_age", "0s")
                .withSession(client.catalog() + ".remove_orphan_files_min_age", "0s");
    }

    @Test
    void twoTablesCommitTogetherOrNotAtAll() {
        client().query("CREATE TABLE debits (id integer)");
        client().query("CREATE TABLE credits (id integer)");
        String both = "SELECT id FROM debits UNION ALL SELECT id FROM credits";
        Client transaction = client().startTransaction();
        transaction.query("INSERT INTO debits VALUES 1");
        Runnable rest = () -> {
            transaction.query("INSERT INTO credits SELECT -id FROM debits");
            client().query("INSERT INTO credits VALUES 7");
            assertThat(client().query(both).column()).containsExactly(7L);
            transaction.query("COMMIT");
        };

        if (jointCommitRefusal().isEmpty()) {
            rest.run();
        } else {
            assertThatThrownBy(rest::run)
                    .hasMessageContaining(jointCommitRefusal().orElseThrow());
            Client alone = client().startTransaction();
            alone.query("INSERT INTO debits VALUES 1");
            alone.query("INSERT INTO debits SELECT -id FROM debits");
            alone.query("COMMIT");
        }

        assertThat(client().query(both).column())
                .filteredOn(id -> !id.equals(7L))
                .containsExactlyInAnyOrder(1L, -1L);
    }

    @Test
    void schemasAreMadeListedAndDroppedWhenEmpty() {
        Client client = schemaNamed("s");
        String drop = "DROP SCHEMA " + client.schema();
        assertThat(client.query("SHOW SCHEMAS").column()).contains(client.schema());
        assertThat(failure(client, "CREATE SCHEMA " + client.schema())).hasMessageContaining("already exists");
        if (!refusals().containsKey(Ability.VIEWS)) {
            client.query("CREATE VIEW v AS SELECT 1 id");
            assertThat(failure(client, drop).errorName()).isEqualTo("SCHEMA_NOT_EMPTY");
            client.query("DROP VIEW v");
        }
        client.query("CREATE TABLE t (id integer)");
        assertThat(failure(client, drop).errorName()).isEqualTo("SCHEMA_NOT_EMPTY");
        client.query("DROP TABLE t");
        assertThat(failure(client, "SELECT * FROM t").errorName()).isEqualTo("SYNTAX_ERROR");

        client.query(drop);

        assertThat(client.query("SHOW SCHEMAS").column()).doesNotContain(client.schema());
        assertThat(failure(client, "CREATE TABLE t (id integer)")).hasMessageContaining(client.schema());
    }

    @Test
    void rowsAreWrittenChangedAndReadAsTheyWere() {
        Client client = client();
        client.query(
                "CREATE TABLE history WITH (partitioning = ARRAY['part']) AS SELECT * FROM (VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 1)) t (id, name, part)");
        Object first =
                client.query("SELECT snapshot_id FROM \"history$snapshots\"").value();
        client.query("INSERT INTO history VALUES (4, 'd', 2)");
        client.query("DELETE FROM history WHERE id = 1");
        client.query("UPDATE history SET name = 'x' WHERE id = 3");

        assertThat(client.query("SELECT id, name FROM history").rows())
                .containsExactlyInAnyOrder(row(2, "b"), row(3, "x"), row(4, "d"));
        String earlier = "SELECT id, name FROM history FOR VERSION AS OF BIGINT '%s'".formatted(first);
        if (refusals().containsKey(Ability.TIME_TRAVEL)) {
            expectRefusal(Ability.TIME_TRAVEL, client, earlier);
            return;
        }
        assertThat(client.query(earlier).rows()).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"), row(3, "c"));

        if (runIfAllowed(Ability.ROLLBACK, client, call(client, "rollback_to_snapshot", "history", first))) {
            assertThat(client.query("SELECT id FROM history FOR TIMESTAMP AS OF TIMESTAMP '2100-01-01 00:00:00'")
                            .column())
                    .containsExactlyInAnyOrder(1L, 2L, 3L);
        }
    }

    @Test
    void columnsAndNamesChange() {
        Client client = client();
        client.query("CREATE TABLE altered AS SELECT 1 id, ARRAY['gone'] middle, DATE '2024-02-29' day");
        client.query("ALTER TABLE altered DROP COLUMN middle");
        client.query("ALTER TABLE altered RENAME COLUMN day TO since");
        assertThat(failure(client, "CREATE TABLE altered (id integer)")).hasMessageContaining("already exists");

        String name =
                runIfAllowed(Ability.RENAME, client, "ALTER TABLE altered RENAME TO renamed") ? "renamed" : "altered";
        client.query("INSERT INTO %s VALUES (2, NULL)".formatted(name));

        assertThat(client.query("SELECT id, since FROM " + name).rows())
                .containsExactlyInAnyOrder(row(1, "2024-02-29"), row(2, null));
        assertThat(client.query("SHOW TABLES").column())
                .filteredOn(List.of("altered", "renamed")::contains)
                .containsExactly(name);
    }

    @Test
    void viewsAreMadeReplacedAndRenamed() {
        Client client = client();
        if (!runIfAllowed(Ability.VIEWS, client, "CREATE VIEW first_view AS SELECT 1 id")) {
            return;
        }
        client.query("CREATE TABLE viewed AS SELECT 1 id");
        client.query("CREATE OR REPLACE VIEW first_view AS SELECT CAST('x' AS char(2)) mark, id + 1 id FROM viewed");
        client.query("ALTER VIEW first_view RENAME TO later_view");

        Result result = client.query("SELECT * FROM later_view");
        assertThat(result.rows()).containsExactly(row("x ", 2));
        assertThat(result.columnTypes()).containsExactly("char(2)", "integer");
        assertThat(client.query(
                                "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = '%s' AND table_name LIKE '%%view%%'"
                                        .formatted(client.schema()))
                        .rows())
                .containsExactlyInAnyOrder(row("viewed", "BASE TABLE"), row("later_view", "VIEW"));
        assertThat(failure(client, "CREATE TABLE later_view (id integer)")).hasMessageContaining("already exists");
        assertThat(failure(client, "CREATE OR REPLACE VIEW viewed AS SELECT 1 id"))
                .hasMessageContaining("already exists");
    }

    @Test
    void aCreationThatFailsLeavesNoTable() {
        assertThat(failure(client(), "CREATE TABLE failed AS SELECT 1 / (id - 2) id FROM UNNEST(ARRAY[1, 2]) t (id)")
                        .errorName())
                .isEqualTo("DIVISION_BY_ZERO");
        Waiting.until(
                "the name is free",
                () -> !client().query("SHOW TABLES").column().contains("failed"));

        client().query("CREATE TABLE failed AS SELECT 5 id");

        assertThat(client().query("SELECT id FROM failed").column()).containsExactly(5L);
    }

    private void expectRefusal(Ability ability, Client client, String sql) {
        QueryFailure failure = failure(client, sql);
        assertThat(failure).hasMessageContaining(refusals().get(ability));
        assertThat(failure.errorName()).as(sql).doesNotContain("INTERNAL").doesNotContain("UNKNOWN");
    }
}
