package io.prestolakehouse.core.catalog;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.table.TableEntry;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * Maps names to tables of any format. It never reads a table's files, so a broken table can be listed and unregistered.
 * Names come and go in lower case; one that another engine stored in mixed case is found too. A failure is a
 * {@link PrestoException}. Safe to call from any thread.
 */
public interface TableCatalog extends AutoCloseable {
    List<String> listSchemas();

    /** The directory for the schema's new tables; empty if there is no such schema. */
    Optional<String> schemaLocation(String schema);

    void createSchema(String schema, Optional<String> location);

    /** Fails unless the schema is empty. */
    void dropSchema(String schema);

    /** Empty if there is no such schema. */
    List<SchemaTableName> listTables(String schema);

    Optional<TableEntry> findTable(SchemaTableName name);

    /** Fails, changing nothing, if the schema is missing or the name is taken. */
    void register(SchemaTableName name, TableEntry table);

    /** Fails, changing nothing, if the new name's schema is missing or the name is taken. */
    void rename(SchemaTableName name, SchemaTableName newName);

    /**
     * Points a table at a new location if it still points at the expected one, atomically among all who use the catalog.
     * If this throws after {@code stillWanted} said true, it may have taken effect.
     *
     * @param stillWanted asked last, when there is no lock left to wait for
     * @return whether the table now points at {@code next}
     */
    boolean swap(SchemaTableName name, String expected, String next, BooleanSupplier stillWanted);

    /** Empty if there is no such schema. */
    List<SchemaTableName> listViews(String schema);

    /** The location of a view's metadata file. */
    Optional<String> findView(SchemaTableName name);

    /** As {@link #swap}, for a view. Without an expected location it makes the view, and fails if the name is taken. */
    boolean swapView(SchemaTableName name, Optional<String> expected, String next);

    /** Fails, changing nothing, if the new name's schema is missing or the name is taken. */
    void renameView(SchemaTableName name, SchemaTableName newName);

    /** Forgets a view and touches none of its files. */
    void dropView(SchemaTableName name);

    /** A directory in the schema's for a new table or view. It is unique, so none is shared with an earlier namesake. */
    default String newLocation(SchemaTableName name) {
        String schema = schemaLocation(name.getSchemaName())
                .orElseThrow(() -> new SchemaNotFoundException(name.getSchemaName()));
        return Locations.child(
                schema,
                Locations.safeName(name.getTableName()) + "-"
                        + UUID.randomUUID().toString().replace("-", ""));
    }

    /** What {@link #storeAnalysis} was last given. It follows a renamed table, and goes with its registration. */
    Optional<String> findAnalysis(SchemaTableName name);

    /** Keeps the results of ANALYZE for a table that cannot hold them itself. */
    void storeAnalysis(SchemaTableName name, String analysis);

    /** Tells this catalog from others, and stays the same across restarts and coordinators. */
    String identity();

    /** Forgets a table and touches none of its files. */
    void unregister(SchemaTableName name);

    @Override
    void close();
}
