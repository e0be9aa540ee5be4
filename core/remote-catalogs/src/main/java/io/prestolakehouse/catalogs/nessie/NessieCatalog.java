package io.prestolakehouse.catalogs.nessie;

import static com.facebook.presto.spi.StandardErrorCode.ALREADY_EXISTS;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ObjectArrays;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.namespace.ChangeLocks;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.iceberg.view.ViewVersions;
import io.prestolakehouse.spi.catalog.PointerChange;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.catalog.ViewPointers;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;

/** Nessie, where each change of a pointer is a commit to a branch of the whole catalog. */
public final class NessieCatalog extends NamespaceCatalog implements ViewPointers, CommitProtocol {
    private static final String NAMESPACE = "NAMESPACE";
    private static final int NAMESPACE_ATTEMPTS = 10;

    private final NessieClient client;
    private final Location warehouse;
    private final Storage storage;

    NessieCatalog(NessieClient client, Location warehouse, ChangeLocks locks, Storage storage) {
        super(locks);
        this.client = client;
        this.warehouse = warehouse;
        this.storage = storage;
    }

    @Override
    public String identity() {
        return client.server().uri().toString();
    }

    @Override
    public boolean keepsHistory() {
        return true;
    }

    /** Tells other engines, too, that the table's files are not theirs to delete. */
    @Override
    public TableMetadata stage(SchemaTableName name, TableMetadata proposed) {
        client.checkWritable();
        return TableMetadata.buildFrom(proposed)
                .setProperties(Map.of(TableProperties.GC_ENABLED, "false"))
                .build();
    }

    @Override
    public Attempt prepare(SchemaTableName name, Optional<TableMetadata> base, TableMetadata next) {
        client.checkWritable();
        return new PointerSwap(this, storage).prepare(name, base, next);
    }

    @Override
    public boolean swap(SchemaTableName name, Location expected, Location next, BooleanSupplier stillWanted) {
        return swapTogether(List.of(new PointerChange(name, expected, next)), stillWanted);
    }

    @Override
    public boolean swapsTogether() {
        return true;
    }

    @Override
    public boolean swapTogether(List<PointerChange> changes, BooleanSupplier stillWanted) {
        return call(() -> swap(changes, Kind.TABLE, stillWanted));
    }

    @Override
    public boolean commitsTogether() {
        return true;
    }

    @Override
    public boolean sendTogether(Map<SchemaTableName, Attempt> attempts, BooleanSupplier stillWanted) {
        return new PointerSwap(this, storage).sendTogether(attempts, stillWanted);
    }

    @Override
    public Optional<Location> findView(SchemaTableName name) {
        return call(() -> find(name, Kind.VIEW).flatMap(id -> pointer(id, Kind.VIEW)));
    }

    @Override
    public boolean swapView(SchemaTableName name, Optional<Location> expected, Location next) {
        if (expected.isPresent()) {
            return call(() -> swap(List.of(new PointerChange(name, expected.get(), next)), Kind.VIEW, () -> true));
        }
        change(name, () -> {
            TableIdentifier id = requireFreeName(name);
            add(key(id), content(id, Kind.VIEW, next));
        });
        return true;
    }

    @Override
    protected String description() {
        return client.server().name();
    }

    @Override
    protected List<Namespace> children(Namespace parent) {
        return client.list(key(parent), NAMESPACE).stream()
                .map(name -> Namespace.of(ObjectArrays.concat(parent.levels(), name)))
                .toList();
    }

    @Override
    protected Optional<Map<String, String>> properties(Namespace namespace) {
        return key(namespace).contains("")
                ? Optional.empty()
                : load(key(namespace), NAMESPACE).map(content -> Reply.strings(content.path("properties")));
    }

    @Override
    protected void changeProperties(Namespace namespace, Map<String, String> set, Set<String> removed) {
        changeProperties(namespace, set, removed, Set.of());
    }

    @Override
    protected boolean addRegistered(TableIdentifier id, TableEntry table, Set<String> removed) {
        Map<String, String> entry = registryEntry(id, table);
        return changeProperties(id.namespace(), entry, removed, entry.keySet());
    }

    /** Changes nothing, and returns false, if one of the keys that must be absent is there. */
    private boolean changeProperties(
            Namespace namespace, Map<String, String> set, Set<String> removed, Set<String> absent) {
        for (int attempt = 1; ; attempt++) {
            NessieClient.Found found = client.find(key(namespace));
            ObjectNode content = found.content()
                    .orElseThrow(() -> new SchemaNotFoundException(namespace.toString()))
                    .deepCopy();
            ObjectNode properties = content.withObject("/properties");
            if (absent.stream().anyMatch(properties::has)) {
                return false;
            }
            properties.remove(removed);
            set.forEach(properties::put);
            Reply reply = client.commit(
                    found.hash(), "Change " + namespace, List.of(NessieClient.put(key(namespace), content)));
            if (reply.status() != 409 || attempt == NAMESPACE_ATTEMPTS) {
                reply.check();
                return true;
            }
        }
    }

    @Override
    protected Optional<Location> directory(Namespace namespace, Map<String, String> properties) {
        return declaredLocation(properties).or(() -> Optional.of(warehouse.below(namespace.levels())));
    }

    @Override
    protected void addNamespace(Namespace namespace, Map<String, String> properties) {
        add(key(namespace), Map.of("type", NAMESPACE, "elements", key(namespace), "properties", properties));
    }

    @Override
    protected void removeNamespace(Namespace namespace) {
        remove(key(namespace));
    }

    @Override
    protected List<String> names(Namespace namespace, Kind kind) {
        return client.list(key(namespace), type(kind));
    }

    @Override
    protected boolean exists(TableIdentifier id, Kind kind) {
        return pointer(id, kind).isPresent();
    }

    @Override
    protected Optional<TableEntry> table(TableIdentifier id) {
        return pointer(id, Kind.TABLE).map(location -> new TableEntry.Located(nativeFormat(), location));
    }

    @Override
    protected void addTable(TableIdentifier id, TableEntry table) {
        add(key(id), content(id, Kind.TABLE, table.location()));
    }

    @Override
    protected void move(TableIdentifier from, TableIdentifier to, Kind kind) {
        NessieClient.Found found = client.find(key(from));
        JsonNode content = found.content().orElseThrow(() -> new RequestRefused(from + " was dropped meanwhile"));
        client.commit(
                        found.hash(),
                        "Rename %s to %s".formatted(from, to),
                        List.of(NessieClient.delete(key(from)), NessieClient.put(key(to), content)))
                .check();
    }

    @Override
    protected void remove(TableIdentifier id, Kind kind) {
        remove(key(id));
    }

    /** One commit, which Nessie refuses if any of the keys has changed since the first was looked up. */
    private boolean swap(List<PointerChange> changes, Kind kind, BooleanSupplier stillWanted) {
        List<String> names = new ArrayList<>();
        List<String> hashes = new ArrayList<>();
        List<Map<String, Object>> operations = new ArrayList<>();
        for (PointerChange change : changes) {
            TableIdentifier id = require(change.name(), kind);
            Map<String, Object> content = content(id, kind, change.next());
            NessieClient.Found found = client.find(key(id));
            names.add(id.toString());
            hashes.add(found.hash());
            found.content()
                    .filter(current -> location(current).equals(change.expected()))
                    .ifPresent(current -> {
                        content.put("id", current.path("id").asText());
                        operations.add(NessieClient.put(key(id), content));
                    });
        }
        if (!stillWanted.getAsBoolean() || operations.size() < changes.size()) {
            return false;
        }
        Reply reply = client.commit(hashes.get(0), "Change " + String.join(", ", names), operations);
        if (reply.status() == 409) {
            return false;
        }
        reply.json();
        return true;
    }

    private void add(List<String> key, Map<String, Object> content) {
        NessieClient.Found found = client.find(key);
        String name = String.join(".", key);
        if (found.content().isPresent()) {
            throw new PrestoException(
                    ALREADY_EXISTS,
                    "%s already exists in Nessie, as %s"
                            .formatted(name, found.content().get().path("type").asText()));
        }
        client.commit(found.hash(), "Create " + name, List.of(NessieClient.put(key, content)))
                .json();
    }

    private void remove(List<String> key) {
        client.commit(client.find(key).hash(), "Drop " + String.join(".", key), List.of(NessieClient.delete(key)))
                .check();
    }

    /** Nessie keeps some ids of the metadata beside its location, and other engines go by them. */
    private Map<String, Object> content(TableIdentifier id, Kind kind, Location location) {
        Map<String, Object> content =
                new HashMap<>(Map.of("type", type(kind), "metadataLocation", location.toString()));
        if (kind == Kind.VIEW) {
            ViewMetadata view = ViewVersions.read(
                    new SchemaTableName(
                            id.namespace().toString().toLowerCase(Locale.ENGLISH),
                            id.name().toLowerCase(Locale.ENGLISH)),
                    storage,
                    location);
            content.putAll(Map.of("versionId", view.currentVersionId(), "schemaId", view.currentSchemaId()));
        } else {
            TableMetadata table = IcebergTables.readMetadata(storage, location);
            content.putAll(Map.of(
                    "snapshotId",
                            table.currentSnapshot() == null
                                    ? -1
                                    : table.currentSnapshot().snapshotId(),
                    "schemaId", table.currentSchemaId(),
                    "specId", table.defaultSpecId(),
                    "sortOrderId", table.defaultSortOrderId()));
        }
        return content;
    }

    private Optional<Location> pointer(TableIdentifier id, Kind kind) {
        return load(key(id), type(kind)).map(NessieCatalog::location);
    }

    private Optional<JsonNode> load(List<String> key, String type) {
        return client.find(key)
                .content()
                .filter(content -> content.path("type").asText().equals(type));
    }

    private static Location location(JsonNode content) {
        return Location.of(content.path("metadataLocation").asText());
    }

    private static String type(Kind kind) {
        return "ICEBERG_" + kind;
    }

    private static List<String> key(Namespace namespace) {
        return List.of(namespace.levels());
    }

    private static List<String> key(TableIdentifier id) {
        return List.of(ObjectArrays.concat(id.namespace().levels(), id.name()));
    }
}
