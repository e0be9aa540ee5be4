package io.prestolakehouse.connector.upkeep;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.procedures.ExpireSnapshots;
import io.prestolakehouse.procedures.upkeep.UpkeepPolicy;
import io.prestolakehouse.procedures.upkeep.UpkeepTask;
import io.prestolakehouse.runtime.rewrite.FileChoice;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.schema.DataType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What {@code system.tables} shows of a table.
 *
 * @param needs the tasks that background upkeep would find due, whether or not the table asks for them
 */
record TableHealth(long bytes, long files, long changedFiles, Optional<Instant> lastCommit, List<UpkeepTask> needs) {
    /** Reads the table's metadata, and no data file. */
    static TableHealth of(SchemaTableName name, Table table, ExpireSnapshots expiry, QueryContext context) {
        Upkeep upkeep = table.upkeep(name);
        UpkeepPolicy policy = new UpkeepPolicy(name, upkeep.properties());
        DataType.Struct columns = upkeep.snapshot().schema();
        Totals totals = new Totals();
        List<UpkeepTask> needs = new ArrayList<>();
        if (isExpiryDue(name, table, expiry, context)) {
            needs.add(UpkeepTask.CLEAN);
        }
        if ((policy.namesAnOrder() || upkeep.ownOrder().isPresent())
                && FileChoice.takesAny(upkeep, policy.request(UpkeepTask.CLUSTER, columns), context, file -> {})) {
            needs.add(UpkeepTask.CLUSTER);
        }
        if (FileChoice.takesAny(upkeep, policy.request(UpkeepTask.COMPACT, columns), context, totals::add)) {
            needs.add(UpkeepTask.COMPACT);
        }
        return new TableHealth(totals.bytes, totals.files, totals.changedFiles, table.lastCommitTime(), needs);
    }

    private static boolean isExpiryDue(
            SchemaTableName name, Table table, ExpireSnapshots expiry, QueryContext context) {
        try {
            return expiry.isDue(name, table.writable(name, TableSelection.CURRENT), context);
        } catch (PrestoException e) {
            // A table that can only be read here is not a broken one.
            if (e.getErrorCode().equals(StandardErrorCode.NOT_SUPPORTED.toErrorCode())) {
                return false;
            }
            throw e;
        }
    }

    private static final class Totals {
        private long bytes;
        private long files;
        private long changedFiles;

        void add(LiveFile file) {
            bytes += file.task().baseFile().map(DataFile::length).orElse(0L) + file.changeBytes();
            files++;
            changedFiles += file.hasChanges() ? 1 : 0;
        }
    }
}
