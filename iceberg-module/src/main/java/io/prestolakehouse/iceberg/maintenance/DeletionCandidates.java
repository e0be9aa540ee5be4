package io.prestolakehouse.iceberg.maintenance;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.catalogs.sharing.CandidateFiles;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.TableProperties;

/** Files of one table that are to be deleted, less those that a snapshot or another table still refers to. */
public final class DeletionCandidates {
    /** A store may protect single files. One that refuses so many, and lets none go, is asked no further. */
    private static final int MAX_REFUSALS = 10;

    private final Storage storage;
    private final CandidateFiles<StorageEntry> files;

    DeletionCandidates(Storage storage) {
        this(storage, new CandidateFiles<>(storage));
    }

    DeletionCandidates(Storage storage, CandidateFiles<StorageEntry> files) {
        this.storage = storage;
        this.files = files;
    }

    /** Fails unless the table lets its files be deleted. */
    public static void checkAllowed(IcebergTable table) {
        table.checkWritable();
        table.checkPlannedByClient("deleting its files");
        if (table.catalog().keepsHistory()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Other branches and earlier commits of the catalog may use the files of table %s, so none is deleted. Use the catalog's own garbage collection"
                            .formatted(table.name()));
        }
        if (!table.metadata().propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Table %s has gc.enabled=false, so its files may belong to other tables too and none is deleted. If they do not, change that with set_table_property"
                            .formatted(table.name()));
        }
    }

    /** Visits all that a table refers to, and fails if any of that stays unknown. */
    static void forEachUsed(IcebergTable table, Consumer<Location> action) {
        ReachableFiles.forEach(table, action, failure -> {
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_UNREADABLE_TABLE,
                    "No file of table %s was deleted: a manifest cannot be read, so it is unknown which are in use. Restore it first. (%s)"
                            .formatted(table.name(), TableErrors.describe(failure)),
                    failure);
        });
    }

    void add(Location canonicalLocation, StorageEntry file) {
        files.add(canonicalLocation, file);
    }

    void keepUsedBy(IcebergTable table) {
        forEachUsed(table, files::keep);
    }

    /**
     * Of files that the table has referred to, keeps those that it cannot give up alone: what another table uses, what
     * lay there before it, and all if the catalog deletes files itself.
     */
    void keepUsedByOthersThan(IcebergTable table) {
        boolean leftToCatalog = table.catalog().forbidsDeletingFiles(table.name());
        OwnFiles own = new OwnFiles(table);
        files.keepIf((canonical, file) -> leftToCatalog || !own.wasWritten(canonical, () -> Optional.of(file)));
        new OtherTables(table).keepUsed(files);
    }

    public Collection<StorageEntry> files() {
        return files.files();
    }

    /**
     * Goes on past a file that cannot be deleted, and reports it at the end: with a {@link StorageRefusedException} if the
     * store has refused every one.
     */
    public void delete(SchemaTableName table, QueryContext context) {
        int failures = 0;
        int tried = 0;
        int refusals = 0;
        Optional<PrestoException> first = Optional.empty();
        for (StorageEntry file : files()) {
            Cancellation.check();
            if (refusals == tried && refusals == MAX_REFUSALS) {
                break;
            }
            tried++;
            try {
                if (MetadataFiles.isVersionFile(file.name())) {
                    VersionRemoval.delete(storage, file);
                } else {
                    storage.delete(file.location());
                }
                UpkeepResult.Tally.DELETED.count(context, 1, file.length());
            } catch (PrestoException e) {
                failures++;
                refusals += e instanceof StorageRefusedException ? 1 : 0;
                first = first.or(() -> Optional.of(e));
            }
        }
        if (first.isPresent() && refusals == tried) {
            throw new StorageRefusedException(
                    "The %d file(s) that table %s no longer uses stay, since its storage allows no deleting. Grant that, or leave them to the catalog's own maintenance. (%s)"
                            .formatted(files().size(), table, first.get().getMessage()));
        }
        if (first.isPresent()) {
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR,
                    "%d file(s) that table %s no longer uses could not be deleted; all else is done. remove_orphan_files tries them again. (%s)"
                            .formatted(failures, table, first.get().getMessage()),
                    first.get());
        }
    }
}
