package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.TIMESTAMP;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.procedure.Procedure;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.maintenance.DeletionCandidates;
import io.prestolakehouse.iceberg.maintenance.OrphanSearch;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.runtime.procedure.CleanupConfig;
import io.prestolakehouse.runtime.procedure.MinimumAge;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.DeletingProcedure;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Deletes old files in a table's directories that nothing refers to, such as those of a write that crashed. */
final class RemoveOrphanFiles implements DeletingProcedure {
    private static final String NAME = "remove_orphan_files";
    private static final long DEFAULT_AGE_MILLIS = TimeUnit.DAYS.toMillis(3);

    private final IcebergTables tables;
    private final TableFormats formats;
    private final MinimumAge minimumAge;

    @Inject
    RemoveOrphanFiles(IcebergTables tables, TableFormats formats, CleanupConfig config) {
        this.tables = tables;
        this.formats = formats;
        this.minimumAge = new MinimumAge(NAME, CleanupConfig.ORPHAN_MIN_AGE, config.getOrphanMinAge());
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(optional(MinimumAge.OLDER_THAN, TIMESTAMP));
    }

    @Override
    public List<PropertyMetadata<?>> sessionProperties() {
        return List.of(minimumAge.sessionProperty());
    }

    @Override
    public Collection<StorageEntry> filesToDelete(QueryContext context, Arguments arguments) {
        return find(search(context, arguments), arguments.table()).files();
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        OrphanSearch search = search(context, arguments);
        DeletionCandidates orphans = find(search, arguments.table());
        if (orphans.files().isEmpty()) {
            TableErrors.change(arguments.table(), search::checkJournalsCanBeClosed);
        }
        orphans.delete(arguments.table());
    }

    private OrphanSearch search(QueryContext context, Arguments arguments) {
        IcebergTable table = tables.open(arguments.table(), context);
        DeletionCandidates.checkAllowed(table);
        Instant cutoff = minimumAge.cutoff(context, arguments, DEFAULT_AGE_MILLIS);
        return new OrphanSearch(tables, formats, table, cutoff);
    }

    private static DeletionCandidates find(OrphanSearch search, SchemaTableName table) {
        return TableErrors.reading(table, () -> {
            try {
                return search.run();
            } catch (StorageRefusedException e) {
                throw new StorageRefusedException(
                        "The orphan files of table %s cannot be found, since its storage allows no listing. Grant that, or leave them to the catalog's own maintenance. (%s)"
                                .formatted(table, e.getMessage()));
            }
        });
    }
}
