package io.prestolakehouse.catalogs.rest;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.fasterxml.jackson.databind.JsonNode;
import io.prestolakehouse.catalogs.http.Authentication;
import io.prestolakehouse.catalogs.http.PagedListing;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.http.Request;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;

/**
 * A REST catalog as one identity asks it: builds its URIs, knows which endpoints it has, and authenticates each request.
 * It holds nothing of a query, so a lease may keep it.
 */
record RestClient(RestServer server, Authentication identity, Map<String, String> tableConfig) {
    RestClient(RestServer server, Authentication identity) {
        this(server, identity, Map.of());
    }

    /** For the later requests about one table. */
    RestClient forTable(Map<String, String> config, Authentication session) {
        return new RestClient(server, session, config);
    }

    /** The server's, and over them those of the table that this is for. */
    Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>(serverConfig().settings());
        settings.putAll(tableConfig);
        return settings;
    }

    /** A server that lists no endpoints may have any. */
    boolean mayHave(Endpoint endpoint) {
        return serverConfig().endpoints().isEmpty() || lists(endpoint);
    }

    boolean lists(Endpoint endpoint) {
        return serverConfig().endpoints().contains(endpoint.toString());
    }

    void require(Endpoint endpoint, String purpose) {
        if (!mayHave(endpoint)) {
            throw new PrestoException(
                    NOT_SUPPORTED, "%s cannot %s: it does not offer %s".formatted(server.name(), purpose, endpoint));
        }
    }

    /** Fails unless the request succeeded, and tells an endpoint that is missing from other failures. */
    void check(Reply reply, String purpose) {
        if (lacksEndpoint(reply)) {
            throw new PrestoException(
                    NOT_SUPPORTED, "The catalog cannot %s. (%s)".formatted(purpose, reply.describe()));
        }
        reply.check();
    }

    /** The catalog's address, without {@code v1} and the prefix. */
    URI root() {
        return serverConfig().root();
    }

    /** The path lies below the catalog's prefix. */
    URI uri(String path) {
        return uri(path, Map.of());
    }

    URI uri(String path, Map<String, String> query) {
        return Request.uri(serverConfig().base(), path, query);
    }

    String joined(Namespace namespace) {
        return String.join(serverConfig().separator(), namespace.levels());
    }

    String path(Namespace namespace) {
        return "namespaces/" + Request.encode(joined(namespace));
    }

    String path(Namespace namespace, NamespaceCatalog.Kind kind) {
        return path(namespace) + "/" + collection(kind);
    }

    String path(TableIdentifier id, NamespaceCatalog.Kind kind) {
        return path(id.namespace(), kind) + "/" + Request.encode(id.name());
    }

    static String collection(NamespaceCatalog.Kind kind) {
        return kind == NamespaceCatalog.Kind.TABLE ? "tables" : "views";
    }

    Reply send(Request request) {
        return server.send(server.headers().addDeclared(request, settings()), identity);
    }

    /** For a POST that does no harm if it is carried out twice. */
    Reply sendRepeatable(Request request) {
        return server.sendRepeatable(server.headers().addDeclared(request, settings()), identity);
    }

    /**
     * Empty if there is nothing at the path.
     *
     * @param meansNone is asked about a refusal of the first page
     */
    List<JsonNode> list(String path, Map<String, String> query, String items, Predicate<Reply> meansNone) {
        return PagedListing.all(
                token -> {
                    Map<String, String> all = new HashMap<>(query);
                    all.putAll(Map.of("pageToken", token, "pageSize", Integer.toString(server.pageSize())));
                    Reply page = send(Request.get(uri(path, all)));
                    if (page.isBadRequest() && page.says("page.?(size|token)|max.?results")) {
                        all.remove("pageSize");
                        all.remove("pageToken", "");
                        page = send(Request.get(uri(path, all)));
                    }
                    return (token.isEmpty() && !page.isSuccess() && meansNone.test(page)) || isNotOffered(page)
                            ? Optional.empty()
                            : page.ifFound();
                },
                items,
                "next-page-token");
    }

    /** For an endpoint at which a missing table or namespace is an error with a type. */
    static boolean lacksEndpoint(Reply reply) {
        return isNotOffered(reply)
                || (reply.status() == 404 && reply.errorType().isEmpty());
    }

    /** How servers that list no endpoints turn down one that they lack. */
    static boolean isNotOffered(Reply reply) {
        return List.of(405, 406, 501).contains(reply.status());
    }

    /** A table's config may hold secrets. */
    @Override
    public String toString() {
        return server.name();
    }

    private RestServer.ServerConfig serverConfig() {
        return server.serverConfig(identity);
    }
}
