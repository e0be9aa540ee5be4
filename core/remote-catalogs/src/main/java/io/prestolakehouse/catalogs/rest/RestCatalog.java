package io.prestolakehouse.catalogs.rest;

import static com.facebook.presto.spi.StandardErrorCode.ALREADY_EXISTS;
import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.http.Request;
import io.prestolakehouse.catalogs.namespace.ChangeLocks;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import io.prestolakehouse.catalogs.rest.Habits.Habit;
import io.prestolakehouse.iceberg.protocol.BegunTable;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.TableProposal;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.catalog.ViewPointers;
import io.prestolakehouse.spi.catalog.Views;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageGrants;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.*;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** A catalog that speaks Iceberg's REST protocol, for one query. With user sessions it is asked as that query's user. */
public final class RestCatalog extends NamespaceCatalog implements CommitProtocol {
    /** Marks a namespace whose location a user chose. Some servers would not put its tables there unasked. A stored format. */
    private static final String LOCATION_GIVEN = "lakehouse.location-given";

    private final RestServer server;
    private final boolean nested;
    private final VendedCredentials vended;
    private final QueryContext context;

    RestCatalog(RestServer server, boolean nested, VendedCredentials vended, ChangeLocks locks, QueryContext context) {
        super(locks);
        this.server = server;
        this.nested = nested;
        this.vended = vended;
        this.context = context;
    }

    @Override
    public String identity() {
        return server.identity();
    }

    @Override
    public boolean asksAsUser() {
        return server.identities().isPerUser();
    }

    @Override
    public boolean forbidsDeletingFiles(SchemaTableName name) {
        return findTable(name).orElse(null) instanceof RestTable table
                ? table.forbidsDeleting()
                : call(() -> RestTable.forbidsDeleting(client().settings()));
    }

    @Override
    public StorageGrants grants() {
        return location -> vended.ofPlans()
                .find(location, tables(), context, this::spelling)
                .or(() -> vended.find(location, tables(), context, this::spelling));
    }

    @Override
    public <T> T inspecting(SchemaTableName name, Location location, Supplier<T> reading) {
        if (!server.delegation().isAsked() || server.habits().has(Habit.NO_STAGING) || !location.isRemoteUri()) {
            return reading.get();
        }
        Location root =
                Location.of(location.toString().replaceFirst("/metadata(/[^/]*\\.metadata\\.json[^/]*)?/*$", ""));
        return vended.borrowing(freeName(name), root, tables(), reading);
    }

    @Override
    public Views views(Function<ViewPointers, Views> metadataFiles) {
        return new RestViews(this);
    }

    @Override
    public boolean placesTables() {
        return true;
    }

    @Override
    public Location newLocation(SchemaTableName name) {
        if (schemaLocation(name.getSchemaName()).isEmpty()) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Schema %s has no directory, and the catalog places only Iceberg tables. Give the table a location"
                            .formatted(name.getSchemaName()));
        }
        return super.newLocation(name);
    }

    @Override
    public boolean takesPositionDeletes() {
        return !server.habits().has(Habit.NO_POSITION_DELETES);
    }

    @Override
    public boolean takesWholeMetadata() {
        return false;
    }

    @Override
    public BegunTable begin(TableProposal proposal) {
        return call(() -> {
            client().require(Endpoint.V1_CREATE_TABLE, "create tables");
            return new RestCreation(this, vended, freeName(proposal.table().name()), proposal).begin();
        });
    }

    @Override
    public boolean drop(SchemaTableName name) {
        try {
            unregister(name);
            return false;
        } catch (TableRemover.PurgeRequired e) {
            change(name, () -> {
                TableIdentifier id = require(name, Kind.TABLE);
                Optional<RestTable> table = tables().find(id);
                if (table.filter(found -> !found.collectsGarbage()).isPresent()) {
                    throw new PrestoException(
                            NOT_SUPPORTED,
                            "Table %s has gc.enabled=false, but the catalog drops a table only together with its files. If no other table uses them, change that with set_table_property"
                                    .formatted(name));
                }
                if (table.filter(RestTable::guardsImportedFiles).isPresent()) {
                    throw new PrestoException(
                            NOT_SUPPORTED,
                            "Table %s may have imported files, and the catalog drops a table only together with its files. If those may go too, set gc.enabled to true with set_table_property"
                                    .formatted(name));
                }
                new TableRemover(client()).purge(id);
            });
            return true;
        }
    }

    @Override
    public Attempt prepare(SchemaTableName name, Optional<TableMetadata> base, TableMetadata next) {
        RestClient client = client();
        return call(() -> {
            client.require(Endpoint.V1_UPDATE_TABLE, "change tables");
            TableIdentifier id = base.isPresent() ? require(name, Kind.TABLE) : freeName(name);
            return new RestCommit(
                    server.tableClients().of(client, id), client.uri(client.path(id, Kind.TABLE)), base, next);
        });
    }

    @Override
    public boolean commitsTogether() {
        return call(() -> new RestTransactions(client()).areOffered());
    }

    @Override
    public boolean sendTogether(Map<SchemaTableName, Attempt> attempts, BooleanSupplier stillWanted) {
        List<UpdateTableRequest> changes = call(() -> attempts.entrySet().stream()
                .map(table -> ((RestCommit) table.getValue()).changeOf(require(table.getKey(), Kind.TABLE)))
                .toList());
        return new RestTransactions(client()).commit(changes, stillWanted);
    }

    /** The session is looked up for each use, which keeps it from expiring while the query runs. */
    RestClient client() {
        return new RestClient(server, server.identities().of(context.identity()));
    }

    QueryContext context() {
        return context;
    }

    PlanCredentials planCredentials() {
        return vended.ofPlans();
    }

    TableRequests tables() {
        return new TableRequests(client());
    }

    static SchemaTableName sqlName(TableIdentifier id) {
        return new SchemaTableName(
                id.namespace().toString().toLowerCase(Locale.ENGLISH), id.name().toLowerCase(Locale.ENGLISH));
    }

    boolean hasGivenLocation(Namespace namespace) {
        return properties(namespace)
                .filter(found -> found.containsKey(LOCATION_GIVEN))
                .isPresent();
    }

    TableIdentifier freeName(SchemaTableName name) {
        return call(() -> requireFreeName(name));
    }

    Optional<TableIdentifier> viewName(SchemaTableName name) {
        return call(() -> find(name, Kind.VIEW));
    }

    @Override
    protected String description() {
        return server.name();
    }

    @Override
    protected Namespace namespace(String schema) {
        return nested ? super.namespace(schema) : Namespace.of(schema);
    }

    @Override
    protected List<Namespace> children(Namespace parent) {
        RestClient client = client();
        if (!parent.isEmpty() && (!nested || server.habits().has(Habit.NO_NESTING))) {
            return List.of();
        }
        return client
                .list(
                        "namespaces",
                        parent.isEmpty() ? Map.of() : Map.of("parent", client.joined(parent)),
                        "namespaces",
                        refusal -> !parent.isEmpty() && (refusal.status() == 403 || refusesNesting(refusal)))
                .stream()
                .map(levels -> Namespace.of(
                        Streams.stream(levels).map(JsonNode::asText).toArray(String[]::new)))
                // Some servers without nested namespaces ignore the parent.
                .filter(child -> child.length() > parent.length()
                        && (parent.isEmpty() || child.toString().startsWith(parent + ".")))
                .toList();
    }

    @Override
    protected Optional<Map<String, String>> properties(Namespace namespace) {
        RestClient client = client();
        if (Arrays.stream(namespace.levels()).anyMatch(level -> level.isEmpty() || level.contains("\u001f"))) {
            return Optional.empty();
        }
        Reply reply = client.send(Request.get(client.uri(client.path(namespace))));
        if (namespace.length() > 1 && refusesNesting(reply)) {
            return Optional.empty();
        }
        // A user may have rights to a table and none to the properties of its namespace.
        return reply.status() == 403
                ? Optional.of(Map.of())
                : reply.ifFound().map(found -> Reply.strings(found.path("properties")));
    }

    @Override
    protected void changeProperties(Namespace namespace, Map<String, String> set, Set<String> removed) {
        RestClient client = client();
        client.require(Endpoint.V1_UPDATE_NAMESPACE, "keep tables of other formats");
        client.check(
                client.send(Request.post(
                        client.uri(client.path(namespace) + "/properties"),
                        Map.of("updates", set, "removals", removed))),
                "keep tables of other formats");
    }

    @Override
    protected Optional<Location> directory(Namespace namespace, Map<String, String> properties) {
        // Some servers fill the property with a word.
        return declaredLocation(properties)
                .filter(location ->
                        location.scheme().isPresent() || location.toString().startsWith("/"));
    }

    @Override
    protected void addNamespace(Namespace namespace, Map<String, String> properties) {
        if (!nested && namespace.toString().contains(".")) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Schema " + namespace + " would be nested, but iceberg.rest.nested.namespace.enabled is false");
        }
        client().require(Endpoint.V1_CREATE_NAMESPACE, "create schemas");
        Map<String, String> all = new HashMap<>(properties);
        declaredLocation(properties).ifPresent(any -> all.put(LOCATION_GIVEN, "true"));
        create("namespaces", Map.of("namespace", namespace.levels(), "properties", all), namespace, "create schemas");
    }

    @Override
    protected void removeNamespace(Namespace namespace) {
        RestClient client = client();
        client.check(client.send(Request.delete(client.uri(client.path(namespace)))), "drop schemas");
    }

    @Override
    protected List<String> names(Namespace namespace, Kind kind) {
        RestClient client = client();
        if (kind == Kind.VIEW && !mayHaveViews(Endpoint.V1_LIST_VIEWS)) {
            return List.of();
        }
        return client
                .list(
                        client.path(namespace, kind),
                        Map.of(),
                        "identifiers",
                        refusal -> kind == Kind.VIEW && hidesViews(refusal))
                .stream()
                .map(id -> id.path("name").asText())
                .filter(name -> !server.unfinished().isHidden(TableIdentifier.of(namespace, name), context.queryId()))
                .toList();
    }

    @Override
    protected boolean exists(TableIdentifier id, Kind kind) {
        RestClient client = client();
        if (kind == Kind.VIEW && !mayHaveViews(Endpoint.V1_LOAD_VIEW)) {
            return false;
        }
        if (kind == Kind.TABLE) {
            server.unfinished().await(id, context.queryId());
        }
        boolean head = client.lists(kind == Kind.TABLE ? Endpoint.V1_TABLE_EXISTS : Endpoint.V1_VIEW_EXISTS);
        Reply reply = client.send(new Request(head ? "HEAD" : "GET", client.uri(client.path(id, kind)), Map.of(), ""));
        if (kind == Kind.TABLE && isListedButNotIceberg(id, reply)) {
            return true;
        }
        if (reply.status() == 404 || (kind == Kind.VIEW && (reply.status() == 403 || RestClient.isNotOffered(reply)))) {
            return false;
        }
        // A server fails like this on what it has but cannot read.
        if (reply.status() == 500 || reply.status() == 400) {
            return names(id.namespace(), kind).contains(id.name());
        }
        reply.check();
        return true;
    }

    @Override
    protected Optional<TableEntry> table(TableIdentifier id) {
        if (server.unfinished().isHidden(id, context.queryId())) {
            return Optional.empty();
        }
        TableRequests tables = tables();
        Reply reply = tables.load(id);
        if (TableRequests.isOfOtherFormat(reply) || isListedButNotIceberg(id, reply)) {
            return Optional.of(otherKind());
        }
        // Presto also asks for names such as t$files, which a server may find invalid.
        if (reply.isBadRequest()
                && !id.name().matches("\\w+")
                && !names(id.namespace(), Kind.TABLE).contains(id.name())) {
            return Optional.empty();
        }
        return reply.ifFound().map(answer -> {
            RestTable table = tables.table(id, answer);
            vended.keep(table, tables);
            return table;
        });
    }

    @Override
    protected void addTable(TableIdentifier id, TableEntry table) {
        RestClient client = client();
        client.require(Endpoint.V1_REGISTER_TABLE, "register tables");
        Reply reply = create(
                client.path(id.namespace()) + "/register",
                Map.of("name", id.name(), "metadata-location", table.location().toString()),
                id,
                "register tables");
        // Some servers answer 200 to whatever they do not know.
        if (reply.status() == 200 && !reply.json().has("metadata")) {
            throw new PrestoException(NOT_SUPPORTED, server.name() + " cannot register tables: its answer holds none");
        }
    }

    @Override
    protected void move(TableIdentifier from, TableIdentifier to, Kind kind) {
        String purpose = "rename " + RestClient.collection(kind);
        if (kind == Kind.TABLE) {
            checkIsIceberg(from);
        }
        client().require(kind == Kind.TABLE ? Endpoint.V1_RENAME_TABLE : Endpoint.V1_RENAME_VIEW, purpose);
        create(
                RestClient.collection(kind) + "/rename",
                Map.of("source", json(from), "destination", json(to)),
                to,
                purpose);
    }

    @Override
    protected void remove(TableIdentifier id, Kind kind) {
        RestClient client = client();
        if (kind == Kind.TABLE) {
            checkIsIceberg(id);
            new TableRemover(client).forget(id);
        } else {
            client.check(client.send(Request.delete(client.uri(client.path(id, kind)))), "drop views");
        }
    }

    /** The name that a table has, or would get. */
    private TableIdentifier spelling(SchemaTableName name) {
        return call(() -> find(name, Kind.TABLE)
                .orElseGet(() -> TableIdentifier.of(requireNamespace(name.getSchemaName()), name.getTableName())));
    }

    /** Any other failure to load is let pass, since a broken table can be dropped and renamed. */
    private void checkIsIceberg(TableIdentifier id) {
        RestClient client = client();
        Reply reply = client.send(Request.get(client.uri(client.path(id, Kind.TABLE))));
        if (TableRequests.isOfOtherFormat(reply) || isListedButNotIceberg(id, reply)) {
            otherKind().requireReadable(sqlName(id));
        }
    }

    private static TableEntry otherKind() {
        return new TableEntry.OtherKind("table that the catalog does not offer as Iceberg", Location.of(""));
    }

    /** A server may give the same answer for a view, which it does not list among the tables. */
    private boolean isListedButNotIceberg(TableIdentifier id, Reply reply) {
        return reply.status() == 404
                && reply.errorType().contains("NoSuchIcebergTable")
                && names(id.namespace(), Kind.TABLE).contains(id.name());
    }

    private boolean mayHaveViews(Endpoint endpoint) {
        return client().mayHave(endpoint) && !server.habits().has(Habit.NO_VIEWS);
    }

    /** The right to list views is apart from that to list tables, and Presto asks for both at once. */
    private boolean hidesViews(Reply refusal) {
        if (RestClient.isNotOffered(refusal)) {
            server.habits().learn(Habit.NO_VIEWS);
        }
        return refusal.status() == 403 || refusal.isBadRequest();
    }

    private boolean refusesNesting(Reply reply) {
        if (reply.isBadRequest() && reply.says("\\b(multi.?(part|level)|nested) namespace")) {
            server.habits().learn(Habit.NO_NESTING);
        }
        return reply.isBadRequest();
    }

    private Reply create(String path, Map<String, ?> body, Object name, String purpose) {
        RestClient client = client();
        Reply reply = client.send(Request.post(client.uri(path), body));
        if (reply.status() == 409 && reply.errorType().contains("AlreadyExists")) {
            throw new PrestoException(ALREADY_EXISTS, name + " already exists");
        }
        client.check(reply, purpose);
        return reply;
    }

    private static Map<String, Object> json(TableIdentifier id) {
        return Map.of("namespace", id.namespace().levels(), "name", id.name());
    }
}
