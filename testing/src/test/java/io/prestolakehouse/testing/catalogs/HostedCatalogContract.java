package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.testing.Slow;
import io.prestolakehouse.testing.iceberg.write.Library;
import io.prestolakehouse.testing.stores.GcsStandIn;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a REST catalog does that has rules of its own, with the catalog file that the manual has for it. */
abstract class HostedCatalogContract extends BasicCatalogContract {
    static final String NO_CREDENTIALS = "no credentials for S3";

    private static final int CUSTOMERS = 1500;

    private final Set<String> searchedQueries = new HashSet<>();
    private final String name;

    HostedCatalogContract(String name) {
        this.name = name;
    }

    /** Iceberg's own client of the catalog's tables. */
    abstract Catalog library();

    /** Whether the files of a dropped table must or can only stay. */
    abstract boolean keepsDroppedFiles();

    /** Checks what the server was asked when a table with no properties was created. */
    void checkCreation(String table) {}

    @Override
    protected final Client catalog() {
        return Deployment.get().client(name);
    }

    final TableIdentifier id(String table) {
        return TableIdentifier.of(client().schema(), table);
    }

    /** A query's account has its plan, its handles, its warnings and its error with the stack. */
    @AfterEach
    final void noSecretShowsInAnyQuery() throws IOException {
        for (JsonNode query : Relay.JSON.readTree(fromCoordinator("/v1/query"))) {
            String id = query.path("queryId").asText();
            if (query.at("/session/catalog").asText().equals(name) && searchedQueries.add(id)) {
                Deployment.expectNoSecret(fromCoordinator("/v1/query/" + id));
            }
        }
        assertThat(searchedQueries).isNotEmpty();
    }

    @Test
    void bothWorkersFillATableThatIsMergedCompactedExpiredAndDropped() throws IOException {
        Client client = withoutMinimumAge(client());
        Result creation = client.withSession("redistribute_writes", false)
                .withSession("scale_writers", false)
                .query("CREATE TABLE spread AS SELECT custkey id, 0 n FROM tpch.tiny.customer");
        assertThat(writingNodes(creation)).hasSize(2);
        checkCreation("spread");
        String orphan = plantOrphan(library().loadTable(id("spread")));

        client.query("""
                MERGE INTO spread t USING (VALUES (1, 7), (1500, 7), (1501, 7)) s (id, n) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.n)""");
        client.query(call(client, "compact_table", "spread"));
        client.query(rewriteAll(client, "spread"));
        boolean expired = runIfAllowed(Ability.EXPIRY, client, expireAllButTheLast(client, "spread"));
        boolean swept = runIfAllowed(Ability.ORPHAN_REMOVAL, client, removeAllOrphans(client, "spread"));
        assertThat(exists(orphan)).as("the orphan is there").isEqualTo(!swept);

        Table table = library().loadTable(id("spread"));
        assertThat(Library.rows(IcebergGenerics.read(table)))
                .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, CUSTOMERS + 1)
                        .mapToObj(id -> row(id, id == 1 || id >= CUSTOMERS ? 7 : 0))
                        .toList());
        assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
        assertThat(table.currentSnapshot().summary()).containsEntry("total-delete-files", "0");
        if (expired) {
            assertThat(table.snapshots()).hasSize(1);
        }
        String file = table.currentSnapshot()
                .addedDataFiles(table.io())
                .iterator()
                .next()
                .location();
        assertThat(exists(file)).isTrue();

        client.query("DROP TABLE spread");

        assertThat(library().tableExists(id("spread"))).isFalse();
        assertThat(exists(file)).isEqualTo(keepsDroppedFiles());
    }

    @Test
    void noSecretShowsInAPlanAndPlanningMakesNoTable() {
        client().query("CREATE TABLE explained (id integer)");
        checkCreation("explained");
        for (String sql : List.of(
                "EXPLAIN (FORMAT JSON) CREATE TABLE planned AS SELECT * FROM explained",
                "EXPLAIN ANALYZE VERBOSE INSERT INTO explained SELECT * FROM explained UNION ALL VALUES 1")) {
            Deployment.expectNoSecret(client().query(sql).value().toString());
        }
        assertThat(library().tableExists(id("planned"))).isFalse();
    }

    @Test
    @Slow
    void insertsAtOnceAllArrive() {
        client().query("CREATE TABLE busy (id integer)");
        insertAtOnce(client(), "busy");

        assertThat(Library.rows(IcebergGenerics.read(library().loadTable(id("busy")))))
                .containsExactlyInAnyOrder(row(0), row(1), row(2));
    }

    @Test
    @Slow
    void aHudiTableIsMadeOrRefused() {
        Client client = schemaNamed("hudi");
        if (runIfAllowed(Ability.HUDI, client, "CREATE TABLE trips WITH (type = 'hudi') AS SELECT 1 id")) {
            assertThat(client.query("SELECT id FROM trips").column()).containsExactly(1L);
            client.query("DROP TABLE trips");
        }
        assertThat(client.query("SHOW TABLES").rows()).isEmpty();
    }

    @Test
    void aTableThatTheCatalogHasForgottenIsRegisteredOrRefused() {
        Client client = client();
        client.query("CREATE TABLE forgotten AS SELECT 1 id");
        String location = library().loadTable(id("forgotten")).location();
        library().dropTable(id("forgotten"), false);

        if (runIfAllowed(Ability.REGISTRATION, client, call(client, "register_table", "recalled", location))) {
            assertThat(client.query("SELECT id FROM recalled").column()).containsExactly(1L);
        } else {
            assertThat(library().tableExists(id("recalled"))).isFalse();
        }
    }

    static String removeAllOrphans(Client client, String table) {
        return "CALL system.remove_orphan_files('%s', '%s', TIMESTAMP '2100-01-01 00:00:00')"
                .formatted(client.schema(), table);
    }

    /** As another engine's failed write leaves one. */
    private static String plantOrphan(Table table) throws IOException {
        String file = "%s/data/00000-0-%s-0-00001.parquet".formatted(table.location(), UUID.randomUUID());
        URI uri = URI.create(file);
        if (uri.getScheme().equals("gs")) {
            try (OutputStream output = table.io().newOutputFile(file).create()) {
                output.write(1);
            }
        } else {
            S3Service.shared().put(uri.getAuthority(), uri.getPath().substring(1), new byte[] {1});
        }
        assertThat(exists(file)).isTrue();
        return file;
    }

    private static boolean exists(String file) {
        URI uri = URI.create(file);
        return uri.getScheme().equals("gs")
                ? GcsStandIn.shared().get(file).isPresent()
                : !S3Service.shared()
                        .keys(uri.getAuthority(), uri.getPath().substring(1))
                        .isEmpty();
    }

    private static List<String> writingNodes(Result write) {
        return write.finalInfo().path("outputStage").findValues("tasks").stream()
                .flatMap(Streams::stream)
                .filter(task -> task.at("/stats/physicalWrittenDataSizeInBytes").asLong() > 0)
                .map(task -> task.path("nodeId").asText())
                .distinct()
                .toList();
    }

    private String fromCoordinator(String target) throws IOException {
        return Relay.forward(catalog().server(), new Relay.Call("GET", target, Map.of(), ""))
                .body();
    }
}
