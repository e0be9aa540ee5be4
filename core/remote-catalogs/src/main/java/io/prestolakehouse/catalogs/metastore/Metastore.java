package io.prestolakehouse.catalogs.metastore;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Strings;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.spi.catalog.CatalogLock;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastorePartitions;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hive Metastore or Glue, shared by all queries. It is always asked as the connector: a user is only recorded, as an owner
 * or as the holder of a lock. No call deletes or moves a file. A failure is a {@link PrestoException}.
 */
public interface Metastore extends AutoCloseable {
    /** The parameter that holds an Iceberg table's pointer. */
    String METADATA_LOCATION = "metadata_location";

    /** A database, which need not have a directory. */
    record DatabaseEntry(Optional<Location> location) {
        public static DatabaseEntry at(@Nullable String uri) {
            return new DatabaseEntry(
                    Optional.ofNullable(Strings.emptyToNull(uri)).map(Location::of));
        }
    }

    String description();

    String identity();

    List<String> databases();

    Optional<DatabaseEntry> findDatabase(String database);

    void createDatabase(String database, Optional<Location> location, String owner);

    void dropDatabase(String database);

    List<String> names(String database, NamespaceCatalog.Kind kind);

    Optional<MetastoreEntry> find(SchemaTableName name);

    /** Gives each table's name, with its entry unless that takes a request of its own. It leaves out views. */
    void forEachTable(String database, BiConsumer<String, Optional<MetastoreEntry>> action);

    void create(SchemaTableName name, MetastoreEntry entry);

    /**
     * Changes an entry's type, owner, parameters, location, layout, columns and view text, unless someone else changes it first.
     * Its partitions get the new columns too, at least where a type has changed.
     *
     * @param lock whether the table's properties ask for the metastore's lock, if they say
     * @param change is given the entry when no lock is left to wait for, and may decline
     * @return whether the entry was changed
     */
    boolean update(
            SchemaTableName name,
            String user,
            Optional<Boolean> lock,
            Function<MetastoreEntry, Optional<MetastoreEntry>> change);

    /** Makes no request yet. */
    MetastorePartitions partitions(SchemaTableName name, MetastoreEntry entry);

    /** Takes the table's partitions along, and loses no commit that is made meanwhile. */
    void rename(SchemaTableName name, SchemaTableName newName, String user, Optional<Boolean> lock);

    void drop(SchemaTableName name);

    /** Empty if there are no locks. */
    default Optional<CatalogLock> lock(SchemaTableName name, String user) {
        return Optional.empty();
    }

    @Override
    void close();
}
