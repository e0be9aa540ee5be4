package io.prestolakehouse.spi.catalog;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageGrants;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Maps names to tables of any format. It never reads a table's files, so a broken table can be listed and unregistered.
 * Names come and go in lower case; one that another engine stored in mixed case is found too. A failure is a
 * {@link PrestoException}. One comes from {@code QueryContext.catalog}, and acts for that query's user. Safe to call from any thread.
 */
public interface TableCatalog {
    /**
     * The name of the format that the catalog's own protocol is made for. The entry of such a table points at its current
     * metadata file, which {@link #swap} replaces.
     */
    String nativeFormat();

    List<String> listSchemas();

    boolean hasSchema(String schema);

    /** The directory for the schema's new tables, if it has one. Fails if there is no such schema. */
    Optional<Location> schemaLocation(String schema);

    void createSchema(String schema, Optional<Location> location);

    /** Fails unless the schema is empty. */
    void dropSchema(String schema);

    /** Empty if there is no such schema. */
    List<SchemaTableName> listTables(String schema);

    Optional<TableEntry> findTable(SchemaTableName name);

    /**
     * For going through all tables of a schema in as few requests as the catalog allows. A name comes twice if two tables
     * have it. Empty if there is no such schema.
     */
    default List<ListedTable> listEntries(String schema) {
        return listTables(schema).stream()
                .map(name -> new ListedTable(name, () -> findTable(name)))
                .toList();
    }

    /** Fails, changing nothing, if the schema is missing or the name is taken. */
    void register(SchemaTableName name, TableEntry table);

    /** Fails, changing nothing, if the new name's schema is missing or the name is taken. */
    void rename(SchemaTableName name, SchemaTableName newName);

    /**
     * Points a table at a new location if it still points at the expected one, atomically among all who use the catalog.
     * If this throws after {@code stillWanted} said true, it may have taken effect. A catalog whose server writes the
     * metadata files has no such operation, so change a table through its format.
     *
     * @param stillWanted asked last, when there is no lock left to wait for
     * @return whether the table now points at {@code next}
     */
    default boolean swap(SchemaTableName name, Location expected, Location next, BooleanSupplier stillWanted) {
        throw new PrestoException(
                NOT_SUPPORTED, "The catalog of table " + name + " lets no client set its metadata file");
    }

    /** Whether the catalog has {@link #swapTogether}. */
    default boolean swapsTogether() {
        return false;
    }

    /** As {@link #swap}, for several tables: all are pointed at their new locations in one step, or none is. */
    default boolean swapTogether(List<PointerChange> changes, BooleanSupplier stillWanted) {
        throw new PrestoException(NOT_SUPPORTED, "The catalog cannot commit to several tables at once");
    }

    /**
     * Brings up to date what the catalog tells other engines of a table, such as its columns and partitions. A format whose
     * commits do not go through the catalog calls this after each, holding no lock. It never fails: a failure is a warning.
     */
    default void sync(SchemaTableName name, TableEntry table) {}

    /** Empty if there is no such schema. */
    List<SchemaTableName> listViews(String schema);

    boolean hasView(SchemaTableName name);

    /**
     * The definitions of this catalog's views.
     *
     * @param metadataFiles keeps definitions in files, for a catalog that only points at them
     */
    Views views(Function<ViewPointers, Views> metadataFiles);

    /** Fails, changing nothing, if the new name's schema is missing or the name is taken. */
    void renameView(SchemaTableName name, SchemaTableName newName);

    /** Forgets a view and touches none of its files. */
    void dropView(SchemaTableName name);

    /** A directory in the schema's for a new table or view. It is unique, so none is shared with an earlier namesake. */
    default Location newLocation(SchemaTableName name) {
        return schemaLocation(name.getSchemaName())
                .orElseThrow(() -> new PrestoException(
                        NOT_SUPPORTED,
                        "Schema %s has no directory for new tables. Give the table a location, or set iceberg.catalog.warehouse"
                                .formatted(name.getSchemaName())))
                .child(Location.safeName(name.getTableName()) + "-"
                        + UUID.randomUUID().toString().replace("-", ""));
    }

    /**
     * Whether the catalog chooses where a new table of its {@link #nativeFormat} lies, unless the user does. The
     * credentials for that place may come only with the table.
     */
    default boolean placesTables() {
        return false;
    }

    /** What {@link #storeAnalysis} was last given. It follows a renamed table, and goes with its registration. */
    Optional<String> findAnalysis(SchemaTableName name);

    /** Keeps the results of ANALYZE for a table that cannot hold them itself. */
    void storeAnalysis(SchemaTableName name, String analysis);

    /** Tells this catalog from others, and stays the same across restarts and coordinators. */
    String identity();

    /** Forgets a table and touches none of its files. */
    void unregister(SchemaTableName name);

    /**
     * Takes a table's name away for DROP TABLE. Where the name is nothing but metadata files, those go.
     *
     * @return whether the catalog insisted on deleting all of the table's files itself
     */
    default boolean drop(SchemaTableName name) {
        unregister(name);
        return false;
    }

    /** Whether a table's directory is by itself the catalog's entry for it, so that it is the catalog's to delete. */
    default boolean isNamedBy(SchemaTableName name, Location directory) {
        return false;
    }

    /** Whether earlier states and other branches of the catalog stay readable, so that no file may be deleted. */
    default boolean keepsHistory() {
        return false;
    }

    /** Whether the catalog tells its clients to delete no file of a table, as one does that can restore dropped tables. */
    default boolean forbidsDeletingFiles(SchemaTableName name) {
        return false;
    }

    /** For a statement that does nothing but delete files. */
    default void checkMayDeleteFiles(SchemaTableName name) {
        if (forbidsDeletingFiles(name)) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "The catalog sets s3.delete-enabled=false for table %s, so none of its files is deleted. Use the catalog's own maintenance"
                            .formatted(name));
        }
    }

    /** Waits for the catalog's own lock on a name, which need not be a table's. Empty if the catalog has no locks. */
    default Optional<CatalogLock> lock(SchemaTableName name) {
        return Optional.empty();
    }

    /** Whether the catalog runs inside the connector, so that looking at all of its tables burdens no server. */
    default boolean isEmbedded() {
        return false;
    }

    /** Whether the answers depend on the user who asks. */
    default boolean asksAsUser() {
        return false;
    }

    /** The credentials that the catalog hands out for its tables' files. */
    default StorageGrants grants() {
        return StorageGrants.NONE;
    }

    /** Runs the reading of a table that is about to be registered, with any credentials that the catalog has for it. */
    default <T> T inspecting(SchemaTableName name, Location location, Supplier<T> reading) {
        return reading.get();
    }
}
