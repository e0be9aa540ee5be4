package io.prestolakehouse.sandbox.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs SQL over Presto's HTTP protocol. Immutable, and safe to share between threads. */
public final class Client {
    private static final String SESSION = "X-Presto-Session";
    private static final String TRANSACTION = "X-Presto-Transaction-Id";

    private final URI server;
    private final ImmutableMap<String, String> headers;
    private final ImmutableMap<String, String> session;

    private Client(URI server, ImmutableMap<String, String> headers, ImmutableMap<String, String> session) {
        this.server = server;
        this.headers = headers;
        this.session = session;
    }

    /** A client in the catalog {@code lakehouse} and the time zone UTC, with no schema. */
    public static Client of(URI server) {
        return new Client(server, ImmutableMap.of(), ImmutableMap.of())
                .withUser("sandbox")
                .withCatalog("lakehouse")
                .withTimeZone("UTC");
    }

    public Client withUser(String user) {
        return withHeader("X-Presto-User", user);
    }

    public Client withCatalog(String catalog) {
        return withHeader("X-Presto-Catalog", catalog);
    }

    /** A client that is in no catalog and no schema. */
    public Client withoutCatalog() {
        return new Client(
                server,
                ImmutableMap.copyOf(Maps.filterKeys(headers, name -> !name.matches("X-Presto-(Catalog|Schema)"))),
                session);
    }

    public Client withSchema(String schema) {
        return withHeader("X-Presto-Schema", schema);
    }

    public Client withTimeZone(String zone) {
        return withHeader("X-Presto-Time-Zone", zone);
    }

    /** A catalog's property is named with its catalog, as in {@code lakehouse.file_pruning_enabled}. */
    public Client withSession(String property, Object value) {
        return new Client(server, headers, with(session, property, value.toString()));
    }

    public Client withoutSession(String property) {
        return new Client(
                server, headers, ImmutableMap.copyOf(Maps.filterKeys(session, name -> !name.equals(property))));
    }

    /** Replaces any earlier one. */
    public Client withExtraCredential(String name, String value) {
        return withHeader("X-Presto-Extra-Credential", name + "=" + URLEncoder.encode(value, UTF_8));
    }

    /** Runs START TRANSACTION, and returns a client whose statements are part of it, up to its COMMIT or ROLLBACK. */
    public Client startTransaction() {
        Result start = withHeader(TRANSACTION, "NONE").query("START TRANSACTION");
        return withHeader(
                TRANSACTION,
                Http.get(start.queryInfo()).path("startedTransactionId").asText());
    }

    /** The same client, outside any transaction. */
    public Client withoutTransaction() {
        return withHeader(TRANSACTION, "NONE");
    }

    public String catalog() {
        return requireNonNull(headers.get("X-Presto-Catalog"));
    }

    public URI server() {
        return server;
    }

    public String schema() {
        return requireNonNull(headers.get("X-Presto-Schema"), "the client has no schema");
    }

    /**
     * Runs one statement to its end. Statements that change the session, such as USE, do not change this client.
     *
     * @throws QueryFailure if Presto fails the statement
     */
    public Result query(String sql) {
        List<Column> columns = List.of();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        Set<String> warnings = new LinkedHashSet<>();
        OptionalLong updateCount = OptionalLong.empty();
        JsonNode reply = Http.post(server.resolve("/v1/statement"), requestHeaders(), sql);
        while (true) {
            if (reply.has("error")) {
                throw new QueryFailure(
                        reply.at("/error/errorName").asText(),
                        reply.at("/error/message").asText(),
                        sql,
                        reply.at("/error/failureInfo"));
            }
            if (reply.has("columns")) {
                columns = Streams.stream(reply.path("columns"))
                        .map(column -> new Column(
                                column.path("name").asText(),
                                column.path("type").asText()))
                        .toList();
            }
            for (JsonNode row : reply.path("data")) {
                rows.add(Values.row(reply.path("columns"), row));
            }
            reply.path("warnings")
                    .forEach(warning -> warnings.add(warning.path("message").asText()));
            if (reply.hasNonNull("updateCount")) {
                updateCount = OptionalLong.of(reply.path("updateCount").asLong());
            }
            if (!reply.hasNonNull("nextUri")) {
                return new Result(
                        server.resolve("/v1/query/" + reply.path("id").asText()),
                        columns,
                        Collections.unmodifiableList(rows),
                        updateCount,
                        List.copyOf(warnings));
            }
            reply = Http.get(URI.create(reply.path("nextUri").asText()));
        }
    }

    private Map<String, String> requestHeaders() {
        String properties = session.entrySet().stream()
                .map(property -> property.getKey() + "=" + URLEncoder.encode(property.getValue(), UTF_8))
                .collect(Collectors.joining(","));
        return session.isEmpty() ? headers : with(headers, SESSION, properties);
    }

    private Client withHeader(String name, String value) {
        return new Client(server, with(headers, name, value), session);
    }

    private static ImmutableMap<String, String> with(Map<String, String> map, String key, String value) {
        return ImmutableMap.<String, String>builder()
                .putAll(map)
                .put(key, value)
                .buildKeepingLast();
    }
}
