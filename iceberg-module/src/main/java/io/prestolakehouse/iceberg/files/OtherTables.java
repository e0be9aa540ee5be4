package io.prestolakehouse.iceberg.files;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Throwables;
import io.prestolakehouse.core.LakehouseErrorCode;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.iceberg.IcebergServices;
import io.prestolakehouse.iceberg.IcebergTable;
import io.prestolakehouse.iceberg.IcebergTables;
import java.util.Map;
import java.util.Optional;

/**
 * Finds out which files the other tables of the catalog use. Any table can name any file, so this reads the manifests
 * of all of them: slow in a large catalog, but done only before files are deleted.
 */
public final class OtherTables {
    private OtherTables() {}

    /**
     * Removes from {@code files} those that another table uses. Fails if storage or the catalog cannot be asked. What
     * only a missing or corrupt metadata file refers to does not count as used.
     *
     * @param self left out of the search; absent if the table no longer has a name
     * @param files keyed by {@link Storage#canonical} location
     */
    public static void removeUsed(IcebergServices services, Optional<SchemaTableName> self, Map<String, ?> files) {
        TableCatalog catalog = services.catalog();
        for (String schema : catalog.listSchemas()) {
            for (SchemaTableName name : catalog.listTables(schema)) {
                if (!files.isEmpty() && !self.equals(Optional.of(name))) {
                    catalog.findTable(name).ifPresent(entry -> removeUsed(services, name, entry, files));
                }
            }
        }
    }

    private static void removeUsed(
            IcebergServices services, SchemaTableName name, TableEntry entry, Map<String, ?> files) {
        Storage storage = services.storage();
        if (!entry.format().equals(EmbeddedCatalog.NATIVE_FORMAT)) {
            // A table of another format owns all that lies in its directory.
            String directory = storage.canonical(entry.location());
            files.keySet().removeIf(file -> Locations.isInside(file, directory));
            return;
        }
        files.remove(storage.canonical(entry.location()));
        try {
            IcebergTable table =
                    new IcebergTable(name, IcebergTables.readMetadata(storage, entry.location()), services);
            ReachableFiles.forEach(
                    table, file -> files.remove(storage.canonical(file)), OtherTables::rethrowUnlessDamage);
        } catch (RuntimeException e) {
            rethrowUnlessDamage(e);
        }
    }

    /** A missing or corrupt file stays so, whereas storage that failed may answer the next time. */
    public static void rethrowUnlessDamage(RuntimeException failure) {
        boolean passing = Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof PrestoException known
                        && known.getErrorCode().equals(LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR.toErrorCode()));
        if (passing) {
            throw failure;
        }
    }
}
