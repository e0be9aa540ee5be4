package io.prestolakehouse.catalogs.metastore;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.catalogs.namespace.ChangeLocks;
import io.prestolakehouse.catalogs.namespace.LongProperties;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.CatalogLock;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.catalog.ViewPointers;
import io.prestolakehouse.spi.catalog.Views;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.mapping.ConvertibleEntries;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastorePartitions;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Hive Metastore or Glue, which hold tables of every format side by side. The query's user owns what it creates. */
final class MetastoreCatalog extends NamespaceCatalog implements ConvertibleEntries {
    private static final Logger LOG = Logger.get(MetastoreCatalog.class);

    /** The table parameter for what ANALYZE found. A stored format. */
    private static final String ANALYSIS = "lakehouse.statistics";

    private static final int MAX_PARAMETER_LENGTH = 4000;
    private static final String LOCK_PROPERTY = "engine.hive.lock-enabled";

    private final String catalogName;
    private final Metastore metastore;
    private final Optional<Location> warehouse;
    private final TableEntries entries;
    private final QueryContext context;

    MetastoreCatalog(
            String catalogName,
            Metastore metastore,
            Optional<Location> warehouse,
            TableEntries entries,
            ChangeLocks locks,
            QueryContext context) {
        super(locks);
        this.catalogName = catalogName;
        this.metastore = metastore;
        this.warehouse = warehouse;
        this.entries = entries;
        this.context = context;
    }

    @Override
    public String identity() {
        return call(metastore::identity);
    }

    @Override
    public Optional<CatalogLock> lock(SchemaTableName name) {
        return call(() -> metastore.lock(name, context.user()));
    }

    @Override
    public Views views(Function<ViewPointers, Views> metadataFiles) {
        return new MetastoreViews(catalogName, this, metastore, context);
    }

    /** One request is enough, since no table is kept with its schema. */
    @Override
    public Optional<TableEntry> findTable(SchemaTableName name) {
        return entry(name).filter(entry -> !entry.isView()).map(entries::recognize);
    }

    @Override
    public boolean hasView(SchemaTableName name) {
        return entry(name).filter(MetastoreEntry::isView).isPresent();
    }

    @Override
    public boolean swap(SchemaTableName name, Location expected, Location next, BooleanSupplier stillWanted) {
        return call(() -> {
            TableMetadata metadata = IcebergTables.readMetadata(context.storage(), next);
            return metastore.update(
                    name,
                    context.user(),
                    lockSetting(metadata),
                    entry -> stillWanted.getAsBoolean()
                                    && entry.parameter(Metastore.METADATA_LOCATION)
                                            .equals(expected.toString())
                            ? Optional.of(IcebergEntries.pointedAt(entry, metadata))
                            : Optional.empty());
        });
    }

    @Override
    public void register(SchemaTableName name, TableEntry table) {
        super.register(name, table);
        sync(name, table);
    }

    @Override
    public void sync(SchemaTableName name, TableEntry table) {
        try {
            entries.sync(name, table, new UserAccess(metastore, context.user()), context);
        } catch (RuntimeException | LinkageError e) {
            LOG.warn(e, "Could not sync table %s to the metastore", name);
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "The statement succeeded, but Hive and Athena may miss columns or rows of table %s until its next write syncs the metastore. %s"
                                    .formatted(name, TableErrors.describe(e))));
        }
    }

    @Override
    public Optional<String> findAnalysis(SchemaTableName name) {
        return entry(name).flatMap(entry -> LongProperties.join(ANALYSIS, entry.parameters()));
    }

    @Override
    public void storeAnalysis(SchemaTableName name, String analysis) {
        boolean stored = call(() -> metastore.update(
                name,
                context.user(),
                Optional.empty(),
                entry -> Optional.of(entry.withParameters(
                        LongProperties.split(ANALYSIS, analysis, MAX_PARAMETER_LENGTH),
                        LongProperties.keys(ANALYSIS, entry.parameters())))));
        if (!stored) {
            throw Commits.conflict(name, "Its entry in the metastore changed");
        }
    }

    @Override
    public Optional<MetastoreEntry> entry(SchemaTableName name) {
        return call(() -> metastore.find(name));
    }

    @Override
    public List<MetastorePartitions.Partition> partitions(SchemaTableName name, MetastoreEntry entry) {
        return call(() -> metastore.partitions(name, entry).all());
    }

    /** It takes the lock even where that is turned off, since there is no pointer yet for the server to compare. */
    @Override
    public boolean convert(
            SchemaTableName name, MetastoreEntry expected, Location metadataFile, BooleanSupplier stillWanted) {
        return call(() -> {
            TableMetadata metadata = IcebergTables.readMetadata(context.storage(), metadataFile);
            return metastore.update(
                    name,
                    context.user(),
                    Optional.of(true),
                    entry -> stillWanted.getAsBoolean() && entry.equals(expected)
                            ? Optional.of(IcebergEntries.converted(entry, metadata))
                            : Optional.empty());
        });
    }

    @Override
    public void convertPartitions(SchemaTableName name) {
        entry(name)
                .ifPresent(entry -> call(() -> {
                    MetastorePartitions partitions = metastore.partitions(name, entry);
                    partitions.replace(partitions.all());
                    return true;
                }));
    }

    void checkFree(SchemaTableName name) {
        call(() -> requireFreeName(name));
    }

    @Override
    protected String description() {
        return metastore.description();
    }

    @Override
    protected boolean holdsEveryFormat() {
        return true;
    }

    @Override
    protected boolean ignoresLetterCase() {
        return true;
    }

    @Override
    protected Namespace namespace(String schema) {
        return Namespace.of(schema);
    }

    @Override
    protected List<Namespace> children(Namespace parent) {
        return parent.isEmpty()
                ? metastore.databases().stream().map(Namespace::of).toList()
                : List.of();
    }

    @Override
    protected Optional<Map<String, String>> properties(Namespace namespace) {
        return metastore.findDatabase(namespace.toString()).map(database -> declaringLocation(database.location()));
    }

    @Override
    protected void changeProperties(Namespace namespace, Map<String, String> set, Set<String> removed) {
        throw new IllegalStateException("a metastore keeps all about a table in the table's own entry");
    }

    @Override
    protected Optional<Location> directory(Namespace namespace, Map<String, String> properties) {
        return declaredLocation(properties)
                .or(() -> warehouse.map(root -> Location.of(root.below(namespace.levels()) + ".db")));
    }

    @Override
    protected void addNamespace(Namespace namespace, Map<String, String> properties) {
        metastore.createDatabase(namespace.toString(), directory(namespace, properties), context.user());
    }

    @Override
    protected void removeNamespace(Namespace namespace) {
        metastore.dropDatabase(namespace.toString());
    }

    @Override
    protected List<String> names(Namespace namespace, Kind kind) {
        return metastore.names(namespace.toString(), kind);
    }

    @Override
    protected boolean exists(TableIdentifier id, Kind kind) {
        return entry(name(id))
                .filter(entry -> entry.isView() == (kind == Kind.VIEW))
                .isPresent();
    }

    @Override
    protected Optional<TableEntry> table(TableIdentifier id) {
        return findTable(name(id));
    }

    /** It keeps no table's columns. */
    @Override
    protected Map<String, Supplier<Optional<TableEntry>>> entries(Namespace namespace) {
        Map<String, Supplier<Optional<TableEntry>>> tables = new HashMap<>();
        metastore.forEachTable(namespace.toString(), (name, listed) -> {
            Optional<TableEntry> known = listed.map(entries::recognize);
            tables.put(name, () -> known.or(() -> table(TableIdentifier.of(namespace, name))));
        });
        return tables;
    }

    @Override
    protected void addTable(TableIdentifier id, TableEntry table) {
        metastore.create(name(id), entries.describe(name(id), table, context));
    }

    @Override
    protected void move(TableIdentifier from, TableIdentifier to, Kind kind) {
        Optional<TableEntry> table = findReadable(from);
        if (entry(name(from)).filter(MetastoreCatalog::movesWithItsName).isPresent()) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Table %s is managed by the metastore, which would move its files. Unregister it, and register it under the new name"
                            .formatted(from));
        }
        metastore.rename(
                name(from),
                name(to),
                context.user(),
                table.filter(entry -> entry.format().equals(nativeFormat()))
                        .flatMap(
                                entry -> lockSetting(IcebergTables.readMetadata(context.storage(), entry.location()))));
    }

    @Override
    protected void remove(TableIdentifier id, Kind kind) {
        findReadable(id);
        metastore.drop(name(id));
    }

    private Optional<TableEntry> findReadable(TableIdentifier id) {
        return table(id).map(table -> table.requireReadable(name(id)));
    }

    /** Hive 4 also moves a table that it made external by itself, unless that is Iceberg's. */
    private static boolean movesWithItsName(MetastoreEntry entry) {
        return entry.type().equals("MANAGED_TABLE")
                || (entry.parameter("TRANSLATED_TO_EXTERNAL").equalsIgnoreCase("true")
                        && !entry.parameters().containsKey(Metastore.METADATA_LOCATION));
    }

    private static Optional<Boolean> lockSetting(TableMetadata metadata) {
        return Optional.ofNullable(metadata.properties().get(LOCK_PROPERTY)).map(Boolean::parseBoolean);
    }

    private static SchemaTableName name(TableIdentifier id) {
        return new SchemaTableName(id.namespace().toString(), id.name());
    }
}
