package io.prestolakehouse.connector.upkeep;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.prestolakehouse.procedures.ExpireSnapshots;
import io.prestolakehouse.procedures.upkeep.UpkeepPolicy;
import io.prestolakehouse.procedures.upkeep.UpkeepTask;
import io.prestolakehouse.runtime.rewrite.FileChoice;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.TableErrors;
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
import java.util.function.Supplier;

/**
 * What {@code system.tables} shows of a table.
 *
 * @param needs the tasks that background upkeep would find due, whether or not the table asks for them
 * @param policyError why a task is left out of those, or why background upkeep cannot run one that the table names
 */
record TableHealth(
        long bytes,
        long files,
        long changedFiles,
        Optional<Instant> lastCommit,
        List<UpkeepTask> needs,
        Optional<String> policyError) {
    /** Reads the table's metadata, and no data file. */
    static TableHealth of(SchemaTableName name, Table table, ExpireSnapshots expiry, QueryContext context) {
        Upkeep upkeep = table.upkeep(name);
        UpkeepPolicy policy = new UpkeepPolicy(name, upkeep.properties());
        DataType.Struct columns = upkeep.snapshot().schema();
        Totals totals = new Totals();
        List<UpkeepTask> needs = new ArrayList<>();
        List<String> errors = new ArrayList<>();
        for (String task : policy.taskNames()) {
            usable(() -> policy.task(task), errors);
        }
        if (isExpiryDue(name, table, expiry, context)) {
            needs.add(UpkeepTask.CLEAN);
        }
        boolean ordered = policy.namesAnOrder() || upkeep.ownOrder().isPresent();
        if (ordered || policy.taskNames().contains(UpkeepTask.CLUSTER.sqlName())) {
            usable(() -> policy.request(UpkeepTask.CLUSTER, columns), errors)
                    .filter(request -> ordered && FileChoice.takesAny(upkeep, request, context, file -> {}))
                    .ifPresent(request -> needs.add(UpkeepTask.CLUSTER));
        }
        Optional<RewriteRequest> compaction = usable(() -> policy.request(UpkeepTask.COMPACT, columns), errors);
        if (FileChoice.takesAny(upkeep, compaction.orElse(RewriteRequest.COMPACTION), context, totals::add)
                && compaction.isPresent()) {
            needs.add(UpkeepTask.COMPACT);
        }
        return new TableHealth(
                totals.bytes,
                totals.files,
                totals.changedFiles,
                table.lastCommitTime(),
                needs,
                errors.stream().findFirst());
    }

    /** A property that another engine has misspelt, or that names a column since dropped, does not break the table. */
    @CanIgnoreReturnValue
    private static <T> Optional<T> usable(Supplier<T> setting, List<String> errors) {
        try {
            return Optional.of(setting.get());
        } catch (PrestoException e) {
            errors.add(TableErrors.describe(e));
            return Optional.empty();
        }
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
