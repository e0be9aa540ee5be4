package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.testing.Waiting;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import io.prestolakehouse.testing.iceberg.write.Library;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A REST catalog whose tables lie in S3, with no credentials for S3 in the catalog file. */
abstract class RestSuite extends SharedCatalogContract {
    RestSuite() {
        super("rest");
    }

    @Override
    protected Optional<String> jointCommitRefusal() {
        return Optional.empty();
    }

    @Override
    protected boolean reliesOnVendedCredentials() {
        return true;
    }

    @Override
    Catalog openLibrary() {
        return Deployment.get().rest().backend();
    }

    @Test
    void aCopyReadsOneTableAndWritesAnotherThatIsOnlyStaged() {
        Client client = client();
        client.query("CREATE TABLE source AS SELECT 1 id");

        client.query("CALL system.copy_table('%s', 'source', 'copied')".formatted(client.schema()));

        assertThat(client.query("SELECT id FROM copied").column()).containsExactly(1L);
    }

    @Test
    void filesAreImported() throws IOException {
        checkImporting();
    }

    @Test
    void nestedNamespacesAndOddNamesAreListedPageByPage() {
        Client paged = newSchema(Deployment.get().client("rest_basic"));
        Namespace inner = Namespace.of(paged.schema(), "In ner");
        ((SupportsNamespaces) library()).createNamespace(inner);
        library().createTable(TableIdentifier.of(inner, "Orders"), IcebergTestTable.SIMPLE);
        Client nested = paged.withSchema(paged.schema() + ".in ner");
        List<String> names = List.of("a b+c", "ü?#&", "z");
        names.forEach(name -> nested.query("CREATE TABLE %s AS SELECT 1 id".formatted(Sql.identifier(name))));
        Relay front = Deployment.get().rest().front("rest_basic");
        front.calls().clear();

        assertThat(nested.query("SHOW TABLES").column()).containsExactlyInAnyOrder("a b+c", "ü?#&", "z", "orders");
        assertThat(front.calls()).anyMatch(call -> call.target().matches(".*/tables\\?.*pageToken=[^&].*"));
        assertThat(nested.query("SELECT * FROM \"a b+c\", \"ü?#&\"").rows()).containsExactly(row(1, 1));
        nested.query("INSERT INTO orders VALUES (1, 'a')");
        assertThat(library().loadTable(TableIdentifier.of(inner, "Orders")).snapshots())
                .hasSize(1);
        assertThat(paged.query("SHOW SCHEMAS").column()).contains(nested.schema());
        assertThat(failure(paged, "DROP SCHEMA " + paged.schema()).errorName()).isEqualTo("SCHEMA_NOT_EMPTY");
        assertThat(Deployment.get().client("rest_signed").query("SHOW SCHEMAS").column())
                .contains(paged.schema())
                .doesNotContain(nested.schema());
    }

    @Test
    void aSchemaThatMayNotBeListedFailsOnlyItsOwnListing() {
        SupportsNamespaces namespaces = (SupportsNamespaces) library();
        namespaces.createNamespace(Namespace.of("closed"));
        try {
            assertThat(failure(client(), "SHOW TABLES FROM closed")).hasMessageContaining("may not list");
            assertThat(client().query("SELECT table_name FROM information_schema.tables WHERE table_schema = 'closed'")
                            .rows())
                    .isEmpty();
        } finally {
            namespaces.dropNamespace(Namespace.of("closed"));
        }
    }

    @Test
    void aServerWithoutViewsSaysSo() {
        assertThat(failure(client().withCatalog("rest_basic"), "CREATE VIEW v AS SELECT 1 id"))
                .hasMessageContaining("cannot keep views");
    }

    @Test
    void aLostReplyOrARepeatedRequestCommitsOnce() {
        onCommit("once", (call, server) -> {
            server.apply(call);
            return server.apply(call);
        });
        client().query("CREATE TABLE once AS SELECT 0 id");
        onCommit("once", (call, server) -> {
            server.apply(call);
            return Relay.Answer.of(502, Map.of());
        });
        client().query("INSERT INTO once VALUES 1");
        List<Integer> repeats = new CopyOnWriteArrayList<>();
        for (String sql : List.of("INSERT INTO once VALUES 2", "ALTER TABLE once ADD COLUMN name varchar")) {
            onCommit("once", (call, server) -> {
                server.apply(call);
                Relay.Answer second = server.apply(call);
                repeats.add(second.status());
                return second;
            });
            client().query(sql);
        }

        assertThat(repeats).containsExactly(409, 409);
        assertThat(client().query("SELECT * FROM once").rows())
                .containsExactlyInAnyOrder(row(0, null), row(1, null), row(2, null));
    }

    @Test
    void aConflictThatCannotBeLookedIntoIsUnknown() {
        client().query("CREATE TABLE unsettled (id integer)");
        onCommit("unsettled", (call, server) -> {
            server.apply(call);
            front().once(next -> next.target().endsWith("/unsettled"), (next, same) -> Relay.Answer.of(400, Map.of()));
            return server.apply(call);
        });

        assertThat(failure(client(), "INSERT INTO unsettled VALUES 1").errorName())
                .isEqualTo("LAKEHOUSE_COMMIT_OUTCOME_UNKNOWN");
        assertThat(client().query("SELECT id FROM unsettled").column()).containsExactly(1L);
    }

    @Test
    void aRequestThatMayStillArriveKeepsItsFiles() throws IOException {
        client().query("CREATE TABLE late (id integer)");
        List<Relay.Call> underWay = new CopyOnWriteArrayList<>();
        onCommit("late", (call, server) -> {
            underWay.add(call);
            return Relay.Answer.of(504, Map.of());
        });

        assertThat(failure(client(), "INSERT INTO late VALUES 1").errorName())
                .isEqualTo("LAKEHOUSE_COMMIT_OUTCOME_UNKNOWN");

        assertThat(client().query("SELECT id FROM late").rows()).isEmpty();
        assertThat(front().handler().apply(underWay.get(0)).status()).isEqualTo(200);
        assertThat(client().query("SELECT id FROM late").column()).containsExactly(1L);
    }

    @Test
    void aRefusedCommitLeavesNoFileAndAThrottledOneIsSentAgain() {
        client().query("CREATE TABLE refused (id integer)");
        String location = location(client(), "refused");
        List<String> before = files(location);
        onCommit(
                "refused",
                (call, server) -> Relay.Answer.of(403, Map.of("error", Map.of("message", "read-only today"))));

        assertThat(failure(client(), "INSERT INTO refused VALUES 1"))
                .hasMessageContainingAll("refused", "read-only today");
        Waiting.until("the files are deleted", () -> files(location).equals(before));

        onCommit("refused", (call, server) -> Relay.Answer.of(429, Map.of()));
        client().query("INSERT INTO refused VALUES 2");
        assertThat(client().query("SELECT id FROM refused").column()).containsExactly(2L);
    }

    @Test
    void theServerDoesNotLetAnUpdatePassAChangeOfColumns() {
        client().query("CREATE TABLE widened AS SELECT 1 id, 'a' name");
        onCommit("widened", (call, server) -> {
            library()
                    .loadTable(id("widened"))
                    .updateSchema()
                    .addColumn("more", Types.LongType.get())
                    .commit();
            return server.apply(call);
        });

        assertThat(failure(client(), "UPDATE widened SET name = 'b'")).hasMessageContaining("Its columns changed");
    }

    @ParameterizedTest
    @CsvSource({"rest_soft, soft", "rest, restorable"})
    void noFileIsDeletedWhereTheServerSaysSo(String catalog, String table) {
        Client client = withoutMinimumAge(client().withCatalog(catalog));
        client.query("CREATE TABLE %s AS SELECT 1 id".formatted(table));
        client.query("TRUNCATE TABLE " + table);
        String location = location(client, table);
        List<String> before = files(location);

        assertThat(failure(client, call(client, "remove_orphan_files", table)))
                .hasMessageContainingAll(table, "s3.delete-enabled=false");
        client.query(expireAllButTheLast(client, table));
        assertThat(library().loadTable(id(table)).snapshots()).hasSize(1);
        client.query("DROP TABLE " + table);

        assertThat(library().tableExists(id(table))).isFalse();
        assertThat(files(location)).containsAll(before);
    }

    @Test
    void soItIsForAHudiTable() {
        Client client = withoutMinimumAge(client().withCatalog("rest_soft"));
        client.query("CREATE TABLE soft_hudi WITH (type = 'hudi') AS SELECT 1 id");
        String location = location(client, "soft_hudi");
        List<String> before = files(location);
        assertThat(failure(client, expireAllButTheLast(client, "soft_hudi")))
                .hasMessageContaining("s3.delete-enabled=false");
        client.query("DROP TABLE soft_hudi");
        assertThat(files(location)).isEqualTo(before).anyMatch(file -> file.endsWith(".parquet"));
    }

    @Test
    void oneTableMayBePlannedByTheServer() throws IOException {
        new IcebergTableWriter(library().createTable(id("server_planned"), IcebergTestTable.SIMPLE))
                .append(List.of(List.of(1, "a")));

        Result result = client().query("SELECT * FROM server_planned");

        assertThat(result.rows()).containsExactly(row(1, "a"));
        assertThat(result.metric("lakehouse.planRequests")).isEqualTo(1);
        client().query("DROP TABLE server_planned");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aTagOrBranchThatIsMadeDuringAnExpiryKeepsItsRows(int version) throws IOException {
        String name = "tagged_" + version;
        Client client = withoutMinimumAge(client());
        client.query("CREATE TABLE %s WITH (format_version = '%d') AS SELECT 1 id".formatted(name, version));
        long first = library().loadTable(id(name)).currentSnapshot().snapshotId();
        client.query("TRUNCATE TABLE " + name);
        onCommit(name, (call, server) -> {
            library()
                    .loadTable(id(name))
                    .manageSnapshots()
                    .createTag("late", first)
                    .createBranch("side", first)
                    .commit();
            return server.apply(call);
        });

        client.query(expireAllButTheLast(client, name));

        Table table = library().loadTable(id(name));
        assertThat(table.refs().get("late").isTag()).isTrue();
        assertThat(Library.rows(IcebergGenerics.read(table)
                        .useSnapshot(table.snapshot("late").snapshotId())))
                .containsExactly(row(1));
        client.query("INSERT INTO \"%s.branch_side\" VALUES 2".formatted(name));
        assertThat(client.query("SELECT id FROM %s FOR VERSION AS OF 'side'".formatted(name))
                        .column())
                .containsExactlyInAnyOrder(1L, 2L);
        assertThat(client.query("SELECT id FROM " + name).rows()).isEmpty();
    }

    @Test
    void ofTwoCoordinatorsThatCreateOneHudiTableOneSucceeds() {
        Client first = client().withCatalog("rest_rival");
        Client second = client().withCatalog("rest_soft");
        String create = "CREATE TABLE contested WITH (type = 'hudi') AS SELECT %d id";
        Deployment.get()
                .rest()
                .front("rest_rival")
                .once(call -> call.method().equals("POST") && call.target().endsWith("/properties"), (call, server) -> {
                    second.query(create.formatted(2));
                    return server.apply(call);
                });

        assertThat(failure(first, create.formatted(1)).errorName()).isEqualTo("ALREADY_EXISTS");

        String winner = location(first, "contested");
        URI schema = URI.create(winner).resolve("contested-");
        Waiting.until(
                "only the winner's files are left",
                () -> files(schema.toString()).equals(files(winner)));
        assertThat(first.query("SELECT id FROM contested").column()).containsExactly(2L);
    }

    @Test
    void vendedCredentialsThatEndHalfwayAreRenewedOnWorkers() {
        Vending vending = Deployment.get().rest().vending();
        String sums = "SELECT count(*), sum(orderkey), max(comment) FROM ";
        List<List<Object>> expected = client().query(sums + "tpch.tiny.orders").rows();
        vending.endAllKeysAfterDataRequests(4);
        Result write = client().query(
                        "CREATE TABLE vended WITH (partitioning = ARRAY['bucket(orderkey, 12)']) AS SELECT * FROM tpch.tiny.orders");
        assertThat(vending.takeRefusals())
                .as("requests with a key that had ended")
                .isPositive();
        vending.endAllKeysAfterDataRequests(6);
        Result read = client().query(sums + "vended");

        assertThat(vending.takeRefusals()).isPositive();
        assertThat(read.rows()).isEqualTo(expected);
        Deployment.expectNoSecret(write.finalInfo().toString() + read.finalInfo());
    }

    @Test
    void vendedCredentialsAreRenewedBeforeTheEndThatTheyName() {
        Vending vending = Deployment.get().rest().vending();
        vending.announce(java.time.Duration.ofSeconds(1));
        try {
            client().query("CREATE TABLE brief AS SELECT 1 id");
            client().query("SELECT * FROM brief");
            vending.awaitAnnouncedEnds();
            vending.takeRefusals();
            vending.announce(java.time.Duration.ofHours(1));

            assertThat(client().query("SELECT * FROM brief").column()).containsExactly(1L);
            assertThat(vending.takeRefusals()).isZero();
        } finally {
            vending.announce(java.time.Duration.ofHours(1));
        }
    }

    private static List<String> files(String location) {
        URI uri = URI.create(location);
        return S3Service.shared().keys(uri.getHost(), uri.getPath().substring(1));
    }

    private static Relay front() {
        return Deployment.get().rest().front("rest");
    }

    private static void onCommit(String table, Relay.Fault fault) {
        front().once(call -> call.method().equals("POST") && call.target().endsWith("/tables/" + table), fault);
    }
}
