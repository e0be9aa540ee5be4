package io.prestolakehouse.iceberg.maintenance;

import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.function.Predicate;

/** Deletes what an {@link OrphanSearch} has found. */
public final class OrphanRemoval implements Expiry {
    private final IcebergTable table;
    private final OrphanSearch search;
    private final DeletionCandidates orphans;

    private OrphanRemoval(IcebergTable table, OrphanSearch search) {
        this.table = table;
        this.search = search;
        this.orphans = search.run();
    }

    public static Expiry plan(IcebergTable table, Instant cutoff, Map<String, Predicate<Location>> formats) {
        DeletionCandidates.checkAllowed(table);
        return TableErrors.reading(table.name(), () -> {
            try {
                return new OrphanRemoval(table, new OrphanSearch(formats, table, cutoff));
            } catch (StorageRefusedException e) {
                throw new StorageRefusedException(
                        "The orphan files of table %s cannot be found, since its storage allows no listing. Grant that, or leave them to the catalog's own maintenance. (%s)"
                                .formatted(table.name(), e.getMessage()));
            }
        });
    }

    @Override
    public Collection<StorageEntry> files() {
        return orphans.files();
    }

    @Override
    public void run() {
        if (orphans.files().isEmpty()) {
            TableErrors.change(table.name(), search::checkJournalsCanBeClosed);
        }
        orphans.delete(table.name(), table.context());
    }
}
