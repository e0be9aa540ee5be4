package io.prestolakehouse.testing.catalogs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Closer;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTUtil;

/**
 * Stands for a REST catalog that cannot be run here: a filter before a reference server of its own, which answers as
 * that catalog's source or a recording of it does. A profile is never written from what the connector sends.
 *
 * <p>"The recording" is the requests and answers of 2026-09-03 in github.com/xbill9/lakehouse-iceberg-2026.
 */
abstract class RestProfile implements Closeable {
    /** Ends a request with an answer that is not the reference server's. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Relay.Answer answer;

        Refusal(Relay.Answer answer) {
            this.answer = answer;
        }

        Refusal(int status, String type, String message) {
            this(Relay.Answer.of(status, Map.of("error", Map.of("code", status, "type", type, "message", message))));
        }
    }

    /**
     * Where a catalog is.
     *
     * @param base the path before {@code /v1}
     * @param warehouse the name by which the manual's catalog file asks for it
     */
    record Address(String base, String warehouse, String prefix) {}

    /** A request to create or stage a table. */
    record Creation(CatalogCall call, boolean accepted) {}

    final Closer closer = Closer.create();
    private final Address address;
    private final IdentityProvider tokens = IdentityProvider.plain();
    private final List<Creation> creations = new CopyOnWriteArrayList<>();
    private String root;
    private ReferenceServer reference;
    private Relay front;

    RestProfile(Address address) {
        this.address = address;
    }

    /** The answer to {@code GET /v1/config}. */
    abstract Map<String, Object> config();

    /** Refuses a request that lacks the credentials. Answers one that is outside the catalog's own paths. */
    abstract Optional<Relay.Answer> admit(Relay.Call call) throws IOException;

    abstract Relay.Answer answer(CatalogCall call) throws IOException;

    /** The lines that turn the manual's catalog file towards the storage on loopback. */
    String localSettings() throws IOException {
        return keylessS3(S3Service.shared().endpoint());
    }

    String newRoot(String name) {
        return "s3://" + S3Service.shared().newBucket(name.replace('_', '-'));
    }

    JdbcCatalog newBackend(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(Deployment.librarySettingsForS3());
        JdbcCatalog backend = new JdbcCatalog();
        backend.initialize("lakehouse", all);
        return backend;
    }

    /** Adds what the service has from the start. */
    void fill() {}

    final void start(String name, Path directory) throws Exception {
        root = newRoot(name);
        Map<String, String> settings = new HashMap<>(ReferenceServer.database(directory.resolve(name + ".db")));
        settings.put("warehouse", root);
        JdbcCatalog backend = closer.register(newBackend(settings));
        reference = closer.register(new ReferenceServer(backend, new RESTCatalogAdapter(backend)));
        front = new Relay(this::serve);
        closer.register(front::close);
        fill();
    }

    /** The location below which the server puts its tables. */
    final String root() {
        return root;
    }

    final JdbcCatalog backend() {
        return reference.backend();
    }

    final Relay front() {
        return front;
    }

    /** Also those that the server has refused. */
    final List<Creation> creations(String namespace, String table) {
        return creations.stream()
                .filter(creation -> creation.call().table().equals(namespace + "." + table))
                .toList();
    }

    @Override
    public final void close() throws IOException {
        closer.close();
    }

    static void refuseIf(boolean condition, int status, String type, String message) {
        if (condition) {
            throw new Refusal(status, type, message);
        }
    }

    static void refuseRequestIf(boolean condition, String message) {
        refuseIf(condition, 400, "BadRequestException", message);
    }

    static String keylessS3(URI endpoint) {
        return "hive.s3.endpoint=" + endpoint + "\nhive.s3.path-style-access=true\n";
    }

    static List<String> declared(Stream<Endpoint> endpoints) {
        return endpoints.map(Endpoint::toString).toList();
    }

    /** What every catalog that declares its endpoints has among them. */
    static Stream<Endpoint> commonEndpointsAnd(Endpoint... more) {
        return Stream.concat(
                Stream.of(
                        Endpoint.V1_LIST_NAMESPACES,
                        Endpoint.V1_LOAD_NAMESPACE,
                        Endpoint.V1_NAMESPACE_EXISTS,
                        Endpoint.V1_CREATE_NAMESPACE,
                        Endpoint.V1_UPDATE_NAMESPACE,
                        Endpoint.V1_DELETE_NAMESPACE,
                        Endpoint.V1_LIST_TABLES,
                        Endpoint.V1_LOAD_TABLE,
                        Endpoint.V1_TABLE_EXISTS,
                        Endpoint.V1_CREATE_TABLE,
                        Endpoint.V1_UPDATE_TABLE,
                        Endpoint.V1_DELETE_TABLE,
                        Endpoint.V1_REPORT_METRICS),
                Stream.of(more));
    }

    static Stream<Endpoint> fullEndpointsAnd(Endpoint... more) {
        return Stream.concat(
                commonEndpointsAnd(
                        Endpoint.V1_RENAME_TABLE,
                        Endpoint.V1_REGISTER_TABLE,
                        Endpoint.V1_COMMIT_TRANSACTION,
                        Endpoint.V1_LIST_VIEWS,
                        Endpoint.V1_LOAD_VIEW,
                        Endpoint.V1_VIEW_EXISTS,
                        Endpoint.V1_CREATE_VIEW,
                        Endpoint.V1_UPDATE_VIEW,
                        Endpoint.V1_DELETE_VIEW,
                        Endpoint.V1_RENAME_VIEW),
                Stream.of(more));
    }

    /**
     * OAuth's grant for client credentials, at a path. All other requests need one of its tokens.
     *
     * @param client empty where the request must name none
     */
    final Optional<Relay.Answer> admitByOAuth(Relay.Call call, String path, Optional<String> client, String scope) {
        if (!call.target().equals(path)) {
            refuseIf(
                    tokens.user(call.header("Authorization")).isEmpty(),
                    401,
                    "NotAuthorizedException",
                    "Not authorized");
            return Optional.empty();
        }
        Map<String, String> form = RESTUtil.decodeFormData(call.body());
        boolean valid = "client_credentials".equals(form.get("grant_type"))
                && client.equals(Optional.ofNullable(form.get("client_id")))
                && Deployment.SECRET.equals(form.get("client_secret"))
                && scope.equals(form.get("scope"));
        return Optional.of(
                valid
                        ? Relay.Answer.of(
                                200,
                                Map.of(
                                        "access_token",
                                        tokens.issue("presto"),
                                        "token_type",
                                        "bearer",
                                        "expires_in",
                                        3600))
                        : Relay.Answer.of(401, Map.of("error", "unauthorized_client")));
    }

    /** New keys, which S3 takes for this directory alone, with their end under each of the given names. */
    static Map<String, String> keysFor(String directory, String... expiryNames) {
        URI place = URI.create(directory + "/");
        String key = "vended-" + UUID.randomUUID();
        String secret = "key-" + Deployment.SECRET + "-" + UUID.randomUUID();
        S3Service.shared()
                .addKey(
                        key,
                        secret,
                        (bucket, object) -> bucket.equals(place.getAuthority())
                                && (object.isEmpty() || ("/" + object).startsWith(place.getPath())));
        Map<String, String> keys = new HashMap<>(Map.of(
                "s3.access-key-id", key, "s3.secret-access-key", secret, "s3.session-token", "session-" + secret));
        for (String name : expiryNames) {
            keys.put(name, Long.toString(Instant.now().plus(Duration.ofHours(1)).toEpochMilli()));
        }
        return keys;
    }

    static JsonNode storageCredentials(String prefix, Map<String, String> config) {
        return Relay.JSON.valueToTree(List.of(Map.of("prefix", prefix, "config", config)));
    }

    /** The reference server's answer. It has no endpoint for credentials, so that one gets the table. */
    final Relay.Answer forward(CatalogCall call) throws IOException {
        String target = call.is(Endpoint.V1_TABLE_CREDENTIALS)
                ? call.target().replaceFirst("/credentials$", "")
                : call.target();
        return Relay.forward(
                reference.uri(),
                new Relay.Call(
                        call.http().method(),
                        "/v1/" + target,
                        Map.of("content-type", "application/json"),
                        call.http().body().isEmpty() ? "" : call.body().toString()));
    }

    /** The reference server's answer, changed if it is a success with a body. */
    final Relay.Answer forward(CatalogCall call, Consumer<ObjectNode> change) throws IOException {
        Relay.Answer answer = forward(call);
        if (answer.status() != 200 || answer.body().isEmpty()) {
            return answer;
        }
        ObjectNode body = (ObjectNode) answer.json();
        change.accept(body);
        if (call.is(Endpoint.V1_TABLE_CREDENTIALS)) {
            body.retain("storage-credentials");
        }
        return Relay.Answer.of(200, body);
    }

    /**
     * The answer of Polaris and of what is built on it, which vend keys when asked.
     *
     * @param place where a table goes that the call creates
     */
    final Relay.Answer forwardVending(CatalogCall call, String place, String... expiryNames) throws IOException {
        if (!opensTable(call)) {
            return forward(call);
        }
        return forward(call.is(Endpoint.V1_CREATE_TABLE) ? call.at(place) : call, table -> {
            putAll(table, "config", Map.of("client.region", S3Service.REGION));
            if (call.delegation().contains("vended-credentials") || call.is(Endpoint.V1_TABLE_CREDENTIALS)) {
                Map<String, String> keys = keysFor(location(table), expiryNames);
                putAll(table, "config", keys);
                table.set("storage-credentials", storageCredentials(location(table), keys));
            }
        });
    }

    /** Whether the answer tells a client how to reach a table's files. */
    static boolean opensTable(CatalogCall call) {
        return call.is(
                Endpoint.V1_LOAD_TABLE,
                Endpoint.V1_CREATE_TABLE,
                Endpoint.V1_REGISTER_TABLE,
                Endpoint.V1_TABLE_CREDENTIALS);
    }

    static String location(JsonNode answer) {
        return answer.at("/metadata/location").asText();
    }

    static void putAll(ObjectNode answer, String section, Map<String, String> settings) {
        settings.forEach(answer.withObject("/" + section)::put);
    }

    static String randomHex(int digits) {
        return UUID.randomUUID().toString().replace("-", "").substring(0, digits);
    }

    private Relay.Answer serve(Relay.Call http) throws IOException {
        try {
            Optional<Relay.Answer> aside = admit(http);
            if (aside.isPresent()) {
                return aside.get();
            }
            if (URI.create(http.target()).getRawPath().equals(address.base() + "/v1/config")) {
                refuseIf(
                        !CatalogCall.parameter(http.target(), "warehouse").equals(address.warehouse()),
                        404,
                        "NotFoundException",
                        "Unable to find warehouse");
                return Relay.Answer.of(200, config());
            }
            String start = address.base() + "/v1/" + address.prefix() + "/";
            refuseIf(!http.target().startsWith(start), 400, "BadRequestException", "No such path: " + http.target());
            CatalogCall call = CatalogCall.of(http, http.target().substring(start.length()));
            Relay.Answer answer = answerOrRefusal(call);
            if (call.is(Endpoint.V1_CREATE_TABLE)) {
                creations.add(new Creation(call, answer.status() == 200));
            }
            return answer;
        } catch (Refusal refusal) {
            return refusal.answer;
        }
    }

    private Relay.Answer answerOrRefusal(CatalogCall call) throws IOException {
        try {
            return answer(call);
        } catch (Refusal refusal) {
            return refusal.answer;
        }
    }
}
