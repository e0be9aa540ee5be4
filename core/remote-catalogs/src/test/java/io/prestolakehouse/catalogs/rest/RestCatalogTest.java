package io.prestolakehouse.catalogs.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.SignInFailed;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.QueryContext.TaskTable;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageGrants.Grant;
import io.prestolakehouse.testing.context.TestContext;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.Endpoint;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Listings, drops and storage settings on servers that refuse much. */
class RestCatalogTest {
    private static final SchemaTableName NAME = new SchemaTableName("s", "t");
    private static final Location FILE = Location.of("s3://bucket/s/t/data/file.parquet");
    private static final String DELEGATION = "X-Iceberg-Access-Delegation";

    private final ScriptedServer server = new ScriptedServer("s3://bucket/s");
    private final RestConfig config = new RestConfig().setUri(server.uri());
    private final RestAuthConfig auth = new RestAuthConfig();

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 403, 404, 406})
    void listingsSurviveRefusedViews(int status) {
        server.add("t", Map.of());
        server.on("GET .*/views.*", status, "<UnknownOperationException/>");
        TableCatalog catalog = query().catalog();

        assertThat(catalog.listViews("s")).isEmpty();
        assertThat(catalog.hasView(NAME)).isFalse();
        assertThat(catalog.listTables("s")).containsExactly(NAME);
    }

    @Test
    void butNotAFailedSignIn() {
        server.refuse(call -> call.is(".*(/views|parent=).*"), 401, "Who?");

        assertThatThrownBy(() -> query().catalog().listViews("s")).isInstanceOf(SignInFailed.class);
        assertThatThrownBy(() -> query().catalog().listSchemas()).isInstanceOf(SignInFailed.class);
    }

    @Test
    void aServerWithoutNestedNamespacesIsAskedForThemOnce() {
        server.refuse(call -> call.is(".*(parent=|%1F).*"), 400, "Multipart namespaces are not supported");
        TableCatalog catalog = query().catalog();

        assertThat(catalog.listSchemas()).containsExactly("s");
        assertThat(catalog.listSchemas()).containsExactly("s");
        assertThat(catalog.hasSchema("s.inner")).isFalse();
        assertThat(server.calls(call -> call.is(".*parent=.*"))).hasSize(1);
    }

    @Test
    void aRefusedPageSizeIsLeftOut() {
        server.add("t", Map.of());
        server.refuse(call -> call.is(".*pageSize.*"), 400, "pageSize must be at most 100");

        assertThat(query().catalog().listTables("s")).containsExactly(NAME);
    }

    @Test
    void aForeignTableIsToldFromAnInvalidNameAndFromABrokenTable() {
        server.refuse(call -> call.is(".*/delta"), 400, "Table 'delta' is not an Iceberg compatible table");
        server.refuse(call -> call.is(".*/t%24files"), 400, "The name is not valid");
        server.refuse(call -> call.is(".*/t"), 400, "Not a valid Iceberg metadata file");
        TableCatalog catalog = query().catalog();

        assertThat(catalog.findTable(new SchemaTableName("s", "delta"))).containsInstanceOf(TableEntry.OtherKind.class);
        server.add("delta", Map.of());
        assertThatThrownBy(() -> catalog.drop(new SchemaTableName("s", "delta")))
                .hasMessageContaining("s.delta is a table that");
        assertThatThrownBy(() -> catalog.rename(new SchemaTableName("s", "delta"), new SchemaTableName("s", "u")))
                .hasMessageContaining("s.delta is a table that");
        assertThat(catalog.findTable(new SchemaTableName("s", "t$files"))).isEmpty();
        assertThatThrownBy(() -> catalog.findTable(NAME)).hasMessageContaining("metadata file");
    }

    @Test
    void aTableThatIsListedButNotFoundAsIcebergIsNeitherDroppedNorRenamed() {
        server.add("t", Map.of());
        server.on("(GET|HEAD) .*/tables/(t|unlisted)", 404, """
                {"error": {"type": "NoSuchIcebergTableException", "message": "Input table is not an iceberg table"}}""");
        TableCatalog catalog = query().catalog();

        assertThatThrownBy(() -> catalog.drop(NAME)).hasMessageContainingAll("s.t", "does not offer as Iceberg");
        assertThatThrownBy(() -> catalog.unregister(NAME)).hasMessageContainingAll("s.t", "does not offer as Iceberg");
        assertThatThrownBy(() -> catalog.rename(NAME, new SchemaTableName("s", "u")))
                .hasMessageContainingAll("s.t", "does not offer as Iceberg");
        assertThat(server.calls(call -> call.is("(DELETE|POST) .*"))).isEmpty();
        assertThat(catalog.findTable(new SchemaTableName("s", "unlisted"))).isEmpty();
    }

    @Test
    void whatIsNotOfferedIsSaidAlsoFromXml() {
        server.add("t", Map.of());
        server.on("POST .*/rename", 404, "<Error><Message>No such operation</Message></Error>");
        server.on("POST .*/register", 200, "{\"Output\": {}}");
        TableCatalog catalog = query().catalog();
        SchemaTableName other = new SchemaTableName("s", "u");

        assertThatThrownBy(() -> catalog.rename(NAME, other))
                .hasMessageContainingAll("cannot rename tables", "No such operation");
        assertThatThrownBy(() -> catalog.register(other, new TableEntry.Located("iceberg", FILE)))
                .hasMessageContaining("cannot register tables");
    }

    @Test
    void onlyADropPurgesAndOnlyWhereTheServerInsists() {
        TableCatalog catalog = query().catalog();
        server.add("t", Map.of());
        assertThat(catalog.drop(NAME)).isFalse();

        server.refuse(call -> call.is("DELETE .*=false"), 400, "Only dropping with purge enabled is supported");
        server.add("t", Map.of("gc.enabled", "false"));
        assertThatThrownBy(() -> catalog.drop(NAME)).hasMessageContaining("gc.enabled=false");
        server.add("t", Map.of("schema.name-mapping.default", "[]"));
        assertThatThrownBy(() -> catalog.drop(NAME)).hasMessageContaining("imported files");
        server.add("t", Map.of());
        assertThatThrownBy(() -> catalog.unregister(NAME)).hasMessageContaining("only together with its files");
        assertThat(server.calls(call -> call.is("DELETE .*=true"))).isEmpty();

        assertThat(catalog.drop(NAME)).isTrue();
        server.add("t", Map.of("schema.name-mapping.default", "[]", "gc.enabled", "true"));
        assertThat(catalog.drop(NAME)).isTrue();
        assertThat(server.tables()).isEmpty();
    }

    @Test
    void credentialsAreTakenUnlessTheCatalogFileHasItsOwnOrSaysNo() {
        server.add("t", Map.of());
        server.tableConfig()
                .putAll(Map.of(
                        "s3.access-key-id",
                        "key",
                        "s3.endpoint",
                        "http://127.0.0.1:9",
                        "s3.sse.type",
                        "kms",
                        "gcs.service.host",
                        "http://127.0.0.1:9"));
        assertThat(loaded()).containsKey("s3.access-key-id");
        server.calls().clear();

        assertThat(loaded("hive.s3.aws-access-key")).containsOnlyKeys("s3.endpoint", "s3.sse.type");
        config.setVendedCredentialsEnabled(false);
        assertThat(loaded("hive.s3.endpoint")).containsOnlyKeys("s3.sse.type");
        assertThat(server.calls()).allMatch(call -> call.header(DELEGATION).isEmpty());

        config.setVendedCredentialsEnabled(true);
        assertThat(loaded("hive.s3.aws-access-key")).containsKey("s3.access-key-id");
    }

    @Test
    void aTablePropertyThatTheServerRepeatsSendsNoRequestElsewhere() {
        server.add("t", Map.of("s3.endpoint", "http://127.0.0.1:9"));
        server.tableConfig().putAll(Map.of("s3.endpoint", "http://127.0.0.1:9", "client.region", "eu-west-1"));

        assertThat(loaded()).containsOnlyKeys("client.region");
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 403})
    void aServerThatCannotVendIsAskedWithoutUnlessVendingWasDemanded(int status) {
        server.add("t", Map.of());
        server.refuse(call -> !call.header(DELEGATION).isEmpty(), status, "No credentials are available");
        assertThat(query().catalog().findTable(NAME)).isPresent();

        config.setVendedCredentialsEnabled(true);
        assertThatThrownBy(() -> query().catalog().findTable(NAME)).hasMessageContaining("No credentials");
    }

    @Test
    void aServerThatKnowsNoSigningIsAskedForItOnce() {
        server.add("t", Map.of());
        server.refuse(call -> call.header(DELEGATION).contains("signing"), 400, "Unsupported mode: REMOTE_SIGNING");
        TableCatalog catalog = query().catalog();
        catalog.findTable(NAME);
        catalog.findTable(NAME);

        assertThat(server.calls(call -> call.is(".*/tables/t")))
                .extracting(call -> call.header(DELEGATION))
                .containsExactly("vended-credentials,remote-signing", "vended-credentials", "vended-credentials");
    }

    @Test
    void aWorkerKeepsItsOwnCredentialsOutsideTheTableAndWhereItMayNotAsk() {
        server.add("t", Map.of());
        server.tableConfig().put("s3.access-key-id", "key");
        assertThat(onWorker(FILE)).isPresent();
        assertThat(onWorker(Location.of("s3://bucket/s/t2/file.parquet"))).isEmpty();

        server.refuse(call -> true, 403, "No workers");
        assertThat(onWorker(FILE)).isEmpty();
        config.setVendedCredentialsEnabled(true);
        assertThatThrownBy(() -> onWorker(FILE)).hasMessageContaining("No workers");
    }

    @Test
    void aWorkerAsksAgainForTheSuccessorOfADroppedTable() {
        RestCatalogFactory worker = new RestCatalogFactory(config, auth, Optional.empty(), Set.of());
        Supplier<Grant> ofNextQuery = () -> TestContext.withoutStorage()
                .catalog(worker)
                .build()
                .forTask(new TaskTable(NAME, "iceberg", Optional.empty()))
                .catalog()
                .grants()
                .find(FILE)
                .orElseThrow();
        server.add("t", Map.of());
        server.tableConfig().put("s3.access-key-id", "key");
        Grant dropped = ofNextQuery.get();
        server.tables().clear();
        dropped.refused(dropped.settings());
        assertThat(dropped.settings()).isEmpty();

        server.add("t", Map.of());
        assertThat(ofNextQuery.get().settings()).containsEntry("s3.access-key-id", "key");
    }

    @Test
    void keysThatWereBorrowedByStagingOutlastARefusalWithoutASecondStaging() {
        server.tableConfig().put("s3.access-key-id", "key");
        TableCatalog catalog = query().catalog();
        Map<String, String> afterRefusal = catalog.inspecting(NAME, Location.of("s3://bucket/s/t"), () -> {
            Grant grant = catalog.grants().find(FILE).orElseThrow();
            grant.refused(grant.settings());
            return grant.settings();
        });

        assertThat(afterRefusal).containsEntry("s3.access-key-id", "key");
        assertThat(server.calls(ScriptedServer.Call::isCreation)).hasSize(1);
    }

    @Test
    void theExpiredKeysOfAStagingGiveWayToTheNodesOwn() {
        server.tableConfig().putAll(Map.of("s3.access-key-id", "key", "s3.session-token-expires-at-ms", "1"));
        TableCatalog catalog = query().catalog();
        Map<String, String> afterRefusal = catalog.inspecting(NAME, Location.of("s3://bucket/s/t"), () -> {
            Grant grant = catalog.grants().find(FILE).orElseThrow();
            grant.refused(grant.settings());
            return grant.settings();
        });

        assertThat(afterRefusal).isEmpty();
    }

    @Test
    void theKeysThatSignForACloudsCatalogServeItsStoreWhereNothingElseDoes() {
        server.add("t", Map.of());
        auth.setSigningEnabled(true)
                .setRegion("eu-west-1")
                .setAccessKey("signer")
                .setSecretKey("dummy");
        assertThat(loaded()).isEmpty();

        auth.setSigningName("s3tables");
        assertThat(loaded()).containsEntry("s3.access-key-id", "signer");
        assertThat(loaded("hive.s3.iam-role")).isEmpty();
        server.tableConfig().put("s3.access-key-id", "vended");
        assertThat(loaded()).containsEntry("s3.access-key-id", "vended");
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 405, 501})
    void aRefusedCommitToSeveralTablesIsSureAndRemembered(int status) {
        server.refuse(call -> call.is("POST .*/transactions/commit"), status, "Not here");

        assertThat(afterRefusedJointCommit().commitsTogether()).isFalse();
    }

    @Test
    void butNotIfOneOfTheTablesWasForbidden() {
        server.refuse(call -> call.is("POST .*/transactions/commit"), 400, "There are no changes");
        server.refuse(call -> call.body().contains("\"identifier\""), 403, "Not this table");

        assertThat(afterRefusedJointCommit().commitsTogether()).isTrue();
    }

    private RestCatalog afterRefusedJointCommit() {
        server.on("GET /v1/config.*", 200, """
                {"endpoints": ["%s", "%s", "%s"]}""".formatted(
                        Endpoint.V1_LOAD_TABLE, Endpoint.V1_UPDATE_TABLE, Endpoint.V1_COMMIT_TRANSACTION));
        TableMetadata base = server.add("t", Map.of());
        TableMetadata next =
                TableMetadata.buildFrom(base).setProperties(Map.of("k", "v")).build();
        RestCatalog catalog = (RestCatalog) query().catalog();
        assertThat(catalog.commitsTogether()).isTrue();

        assertThatThrownBy(() ->
                        catalog.sendTogether(Map.of(NAME, catalog.prepare(NAME, Optional.of(base), next)), () -> true))
                .isInstanceOfSatisfying(
                        PrestoException.class,
                        failure -> assertThat(RequestRefused.is(failure)).isTrue())
                .hasMessageContaining("transactions/commit");
        return catalog;
    }

    private Optional<Grant> onWorker(Location file) {
        return query().forTask(new TaskTable(NAME, "iceberg", Optional.empty()))
                .catalog()
                .grants()
                .find(file);
    }

    private Map<String, String> loaded(String... keys) {
        TableCatalog catalog = query(keys).catalog();
        assertThat(catalog.findTable(NAME)).isPresent();
        return catalog.grants().find(FILE).map(Grant::settings).orElse(Map.of());
    }

    /** On a node that has just started with a catalog file of these further keys. */
    private QueryContext query(String... keys) {
        return TestContext.withoutStorage()
                .catalog(new RestCatalogFactory(config, auth, Optional.empty(), Set.of(keys)))
                .build();
    }
}
