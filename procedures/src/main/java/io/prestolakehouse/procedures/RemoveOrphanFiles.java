package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.TIMESTAMP;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.procedure.Procedure;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.inject.Inject;
import io.prestolakehouse.runtime.procedure.CleanupConfig;
import io.prestolakehouse.runtime.procedure.MinimumAge;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.DeletingProcedure;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Deletes old files in a table's directories that nothing refers to, such as those of a write that crashed. */
final class RemoveOrphanFiles implements DeletingProcedure {
    private static final String NAME = "remove_orphan_files";
    private static final long DEFAULT_AGE_MILLIS = TimeUnit.DAYS.toMillis(3);

    private final WritableTables tables;
    private final TableFormats formats;
    private final MinimumAge minimumAge;

    @Inject
    RemoveOrphanFiles(WritableTables tables, TableFormats formats, CleanupConfig config) {
        this.tables = tables;
        this.formats = formats;
        this.minimumAge = MinimumAge.ofOrphans(config);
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
        return plan(context, arguments).files();
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        plan(context, arguments).run();
    }

    private Expiry plan(QueryContext context, Arguments arguments) {
        return tables.open(arguments.table(), context)
                .planOrphanRemoval(
                        minimumAge.cutoff(context, arguments, DEFAULT_AGE_MILLIS), formats.recognizers(context));
    }
}
