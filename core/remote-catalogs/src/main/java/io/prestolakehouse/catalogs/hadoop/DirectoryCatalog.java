package io.prestolakehouse.catalogs.hadoop;

import static com.facebook.presto.spi.StandardErrorCode.ALREADY_EXISTS;
import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import io.prestolakehouse.catalogs.namespace.ChangeLocks;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.catalog.ViewPointers;
import io.prestolakehouse.spi.mapping.DirectoryMapping;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Iceberg's hadoop catalog, in which a table's directory is its entry. A {@link Link} names whatever lies elsewhere. */
public final class DirectoryCatalog extends NamespaceCatalog implements ViewPointers, CommitProtocol {
    private final Location warehouse;
    private final Optional<Location> dataRoot;
    private final List<DirectoryMapping> otherFormats;
    private final Storage storage;

    DirectoryCatalog(
            Location warehouse,
            Optional<Location> dataRoot,
            List<DirectoryMapping> otherFormats,
            ChangeLocks locks,
            Storage storage) {
        super(locks);
        this.warehouse = warehouse;
        this.dataRoot = dataRoot;
        this.otherFormats = otherFormats;
        this.storage = storage;
    }

    @Override
    public String identity() {
        return storage.canonical(warehouse).toString();
    }

    /** A hidden directory, or the table would be listed before it is committed. {@link #stage} moves Iceberg's into place. */
    @Override
    public Location newLocation(SchemaTableName name) {
        return call(() -> schema(requireNamespace(name.getSchemaName())).files())
                .child(super.newLocation(name).name());
    }

    @Override
    public TableMetadata stage(SchemaTableName name, TableMetadata proposed) {
        TableIdentifier id = call(() -> requireFreeName(name));
        SchemaDirectory schema = schema(id.namespace());
        Location location = Location.of(proposed.location());
        if (!location.parent().equals(schema.files()) && !isOwnDirectory(id, location)) {
            return proposed;
        }
        checkUsable(id.name());
        if (schema.subdirectory(id.name()).isNamespace()
                && !storage.list(schema.child(id.name())).isEmpty()) {
            throw new PrestoException(
                    ALREADY_EXISTS,
                    "Table %s would lie in %s, which is a schema or holds other files"
                            .formatted(name, schema.child(id.name())));
        }
        TableMetadata.Builder placed = TableMetadata.buildFrom(proposed)
                .setLocation(schema.child(id.name()).toString());
        dataRoot.filter(any -> !proposed.properties().containsKey(TableProperties.WRITE_DATA_LOCATION))
                .ifPresent(root -> placed.setProperties(Map.of(
                        TableProperties.WRITE_DATA_LOCATION,
                        below(root, id.namespace()).child(id.name()).toString())));
        return placed.build();
    }

    @Override
    public Attempt prepare(SchemaTableName name, Optional<TableMetadata> base, TableMetadata next) {
        TableIdentifier id = call(() -> base.isPresent() ? require(name, Kind.TABLE) : requireFreeName(name));
        if (base.isPresent() ? link(id).target().isPresent() : !isOwnDirectory(id, Location.of(next.location()))) {
            return new PointerSwap(this, storage).prepare(name, base, next);
        }
        long number = base.map(metadata -> VersionFiles.number(MetadataFiles.locationOf(metadata)))
                        .orElse(0L)
                + 1;
        return versions(id).prepare(name, number, base, next);
    }

    @Override
    public boolean swap(SchemaTableName name, Location expected, Location next, BooleanSupplier stillWanted) {
        return call(() -> link(require(name, Kind.TABLE))
                .swap(target(nativeFormat(), expected), target(nativeFormat(), next), stillWanted));
    }

    @Override
    public Optional<Location> findView(SchemaTableName name) {
        return call(() -> find(name, Kind.VIEW).flatMap(id -> link(id).target()).map(TableEntry::location));
    }

    @Override
    public boolean swapView(SchemaTableName name, Optional<Location> expected, Location next) {
        return call(() -> link(expected.isPresent() ? require(name, Kind.VIEW) : requireFreeName(name))
                .swap(expected.flatMap(location -> target(Link.VIEW, location)), target(Link.VIEW, next), () -> true));
    }

    @Override
    public boolean drop(SchemaTableName name) {
        // No link to the table's metadata may be made or renamed between the search for one and the deletion.
        changeExclusively(() -> {
            TableIdentifier id = require(name, Kind.TABLE);
            if (link(id).target().isPresent() || versions(id).latest().isEmpty()) {
                unregister(name);
                return;
            }
            Location root = storage.canonical(versions(id).root()).withoutHost();
            for (String other : listSchemas()) {
                SchemaDirectory schema = schema(requireNamespace(other));
                for (String linked : schema.linkNames()) {
                    if (schema.link(linked)
                            .target()
                            .filter(table -> storage.canonical(table.location())
                                    .withoutHost()
                                    .isInside(root))
                            .isPresent()) {
                        throw new PrestoException(
                                NOT_SUPPORTED,
                                "Table %s.%s uses the metadata of table %s. Unregister it first"
                                        .formatted(other, linked, name));
                    }
                }
            }
            versions(id).delete();
        });
        return false;
    }

    @Override
    public boolean isNamedBy(SchemaTableName name, Location directory) {
        return call(() -> isOwnDirectory(
                TableIdentifier.of(requireNamespace(name.getSchemaName()), name.getTableName()), directory));
    }

    @Override
    protected String description() {
        return "The catalog in " + warehouse;
    }

    @Override
    protected boolean holdsEveryFormat() {
        return true;
    }

    @Override
    protected int maxPropertyLength() {
        return Integer.MAX_VALUE;
    }

    @Override
    protected List<Namespace> children(Namespace parent) {
        return schema(parent).directories().stream()
                // SQL would take a dot for a level.
                .filter(name -> !name.contains("."))
                .map(name -> Namespace.of(ObjectArrays.concat(parent.levels(), name)))
                .filter(child -> schema(child).isNamespace())
                .toList();
    }

    @Override
    protected Optional<Map<String, String>> properties(Namespace namespace) {
        return Arrays.stream(namespace.levels()).allMatch(SchemaDirectory::isUsable)
                        && schema(namespace).isNamespace()
                ? Optional.of(schema(namespace).properties())
                : Optional.empty();
    }

    @Override
    protected void changeProperties(Namespace namespace, Map<String, String> set, Set<String> removed) {
        schema(namespace).changeProperties(set, removed);
    }

    @Override
    protected Optional<Location> directory(Namespace namespace, Map<String, String> properties) {
        return Optional.of(schema(namespace).location());
    }

    @Override
    protected void addNamespace(Namespace namespace, Map<String, String> properties) {
        Arrays.stream(namespace.levels()).forEach(DirectoryCatalog::checkUsable);
        SchemaDirectory schema = schema(namespace);
        if (!storage.canonical(declaredLocation(properties).orElse(schema.location()))
                .equals(storage.canonical(schema.location()))) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "In a hadoop catalog, schema %s can only lie in %s".formatted(namespace, schema.location()));
        }
        for (int levels = 1; levels <= namespace.length(); levels++) {
            SchemaDirectory level = schema(Namespace.of(Arrays.copyOf(namespace.levels(), levels)));
            if (storage.stat(level.location()).isPresent() && !level.isNamespace()) {
                throw new PrestoException(
                        ALREADY_EXISTS,
                        "Schema %s would lie in %s, which belongs to a table".formatted(namespace, level.location()));
            }
        }
        schema.create();
    }

    @Override
    protected void removeNamespace(Namespace namespace) {
        schema(namespace).delete();
    }

    @Override
    protected List<String> names(Namespace namespace, Kind kind) {
        return names(namespace, kind, name -> true);
    }

    /** It takes several requests to tell whether a directory is a table. */
    @Override
    protected List<String> names(Namespace namespace, Kind kind, Predicate<String> wanted) {
        SchemaDirectory schema = schema(namespace);
        return Stream.concat(
                        schema.linkNames().stream(),
                        kind == Kind.TABLE ? schema.directories().stream() : Stream.empty())
                .distinct()
                .filter(name -> wanted.test(name) && exists(TableIdentifier.of(namespace, name), kind))
                .toList();
    }

    /** Whether a name is a table's is left to its look-up. */
    @Override
    protected Map<String, Supplier<Optional<TableEntry>>> entries(Namespace namespace) {
        SchemaDirectory schema = schema(namespace);
        return Maps.toMap(
                Iterables.concat(schema.linkNames(), schema.directories()),
                name -> () -> table(TableIdentifier.of(namespace, name)));
    }

    @Override
    protected boolean exists(TableIdentifier id, Kind kind) {
        return kind == Kind.TABLE
                ? table(id).isPresent()
                : link(id).target().filter(DirectoryCatalog::isView).isPresent();
    }

    @Override
    protected Optional<TableEntry> table(TableIdentifier id) {
        return link(id).target()
                .or(() -> schema(id.namespace()).inPlace(id.name()))
                .filter(entry -> !isView(entry));
    }

    @Override
    protected void addTable(TableIdentifier id, TableEntry table) {
        if (!link(id).swap(Optional.empty(), target(table.format(), table.location()), () -> true)) {
            throw new PrestoException(ALREADY_EXISTS, id + " already exists");
        }
    }

    @Override
    protected void move(TableIdentifier from, TableIdentifier to, Kind kind) {
        TableEntry target = linked(from, "renamed. Copy it with copy_table");
        addTable(to, target);
        if (!link(from).swap(Optional.of(target), Optional.empty(), () -> true)) {
            remove(to, kind);
            throw new RequestRefused(from + " was changed by someone else meanwhile. Run the statement again");
        }
    }

    @Override
    protected void remove(TableIdentifier id, Kind kind) {
        TableEntry target = linked(id, "taken out of the catalog with its files in place. Move that directory away");
        if (!link(id).swap(Optional.of(target), Optional.empty(), () -> true)) {
            throw new RequestRefused(id + " was changed by someone else meanwhile. Run the statement again");
        }
    }

    private TableEntry linked(TableIdentifier id, String otherwise) {
        return link(id).target()
                .orElseThrow(() -> new PrestoException(
                        NOT_SUPPORTED,
                        "In a hadoop catalog, table %s is its directory %s, so it cannot be %s"
                                .formatted(id, versions(id).root(), otherwise)));
    }

    private boolean isOwnDirectory(TableIdentifier id, Location directory) {
        return SchemaDirectory.isUsable(id.name())
                && storage.canonical(directory)
                        .equals(storage.canonical(versions(id).root()));
    }

    private VersionFiles versions(TableIdentifier id) {
        return new VersionFiles(storage, schema(id.namespace()).child(id.name()));
    }

    private Link link(TableIdentifier id) {
        return schema(id.namespace()).link(id.name());
    }

    private SchemaDirectory schema(Namespace namespace) {
        return new SchemaDirectory(storage, below(warehouse, namespace), otherFormats);
    }

    private static Location below(Location root, Namespace namespace) {
        Location directory = root;
        for (String level : namespace.levels()) {
            directory = directory.child(level);
        }
        return directory;
    }

    private static Optional<TableEntry> target(String format, Location location) {
        return Optional.of(new TableEntry.Located(format, location));
    }

    private static boolean isView(TableEntry entry) {
        return entry.format().equals(Link.VIEW);
    }

    private static void checkUsable(String name) {
        if (!SchemaDirectory.isUsable(name)) {
            throw new PrestoException(
                    NOT_SUPPORTED, "In a hadoop catalog names are directories, and '" + name + "' cannot be one");
        }
    }
}
