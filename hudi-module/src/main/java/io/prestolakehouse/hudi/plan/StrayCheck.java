package io.prestolakehouse.hudi.plan;

import com.google.common.base.Suppliers;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.hudi.index.RecordKeys;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.merge.ScanDetails;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.merge.WrittenValues;
import io.prestolakehouse.hudi.partition.HudiPartitioning;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;

/**
 * Looks in files for stray rows: those whose partition columns contradict their directory. A writer with a global index
 * and {@code update.partition.path=false} makes them, by updating a row where it lies. No table records that setting.
 * What is read here stays out of the scan's counters. Safe to call from any thread.
 */
public final class StrayCheck {
    public static final Switch ASSUME_NONE = new Switch(
            "hudi_assume_rows_match_directories",
            "Skip Hudi partitions by their directories alone; a row that an update left in its old partition is then lost");

    private static final Counter FILES_CHECKED = Counter.of("hudiFilesCheckedForStrayRows");

    /** The coordinator would hold a log's block whole. A longer log is left to the workers. */
    private static final long MAX_LOG_BYTES = 32L << 20;

    private final HudiTableStorage tableStorage;
    private final HudiPartitioning partitioning;
    private final boolean possible;
    private final Supplier<WrittenValues> values;

    public StrayCheck(Timeline timeline, HudiPartitioning partitioning, DataFiles files, Supplier<ScanDetails> scan) {
        this.tableStorage = timeline.tableStorage();
        this.partitioning = partitioning;
        this.possible = partitioning.canChangeUnderAKey(RecordKeys.fieldNames(timeline.config()));
        this.values = Suppliers.memoize(() -> new WrittenValues(tableStorage, files, scan.get()));
    }

    /** False if directories are taken at their word, by the table's properties or the user's. */
    public boolean isNeeded(QueryContext context) {
        return possible && !context.isOn(ASSUME_NONE);
    }

    /** False for an insert, whose rows go where their values say, and for a delete. A rollback puts old rows where they were. */
    public static boolean mayUpdateRows(HoodieCommitMetadata commit, HoodieWriteStat write) {
        WriteOperationType operation =
                Objects.requireNonNullElse(commit.getOperationType(), WriteOperationType.UNKNOWN);
        // An upsert can count a row as an insert although the index sent it to its key's old partition.
        return write.getNumUpdateWrites() > 0
                || commit.getMetadata(Timeline.ROLLED_BACK_TO) != null
                || (write.getNumWrites() > 0
                        && !WriteOperationType.isInsert(operation)
                        && !WriteOperationType.isDelete(operation));
    }

    /** Whether the task's base file and logs are sure to hold no stray row. */
    public boolean clears(String partition, ScanTask task, QueryContext context) {
        return clearsBaseFile(partition, task, context) && clearsLogs(partition, task, context);
    }

    boolean clearsBaseFile(String partition, ScanTask task, QueryContext context) {
        List<Field> columns = partitioning.columnsLimitedBy(partition);
        if (columns.isEmpty() || task.baseFile().isEmpty()) {
            return true;
        }
        context.count(FILES_CHECKED, 1);
        return tableStorage.call(
                () -> values.get().allInBaseFile(task, columns, belongingTo(partition), context.uncounted()));
    }

    boolean clearsLogs(String partition, ScanTask task, QueryContext context) {
        List<Field> columns = partitioning.columnsLimitedBy(partition);
        List<SliceDetails.Log> logs = SliceDetails.of(task).logs();
        if (columns.isEmpty() || logs.isEmpty()) {
            return true;
        }
        context.count(FILES_CHECKED, logs.size());
        return tableStorage.call(() -> logs.stream().allMatch(log -> log.length(tableStorage) <= MAX_LOG_BYTES)
                && values.get().allInLogs(task, columns, belongingTo(partition), context.uncounted()));
    }

    /** Whether the base file's footer and the logs show that all the task's values of a column pass. */
    boolean shows(ScanTask task, Field column, WrittenValues.Test test, QueryContext context) {
        List<Field> columns = List.of(column);
        return tableStorage.call(() -> task.baseFile()
                        .map(file -> values.get().footerShows(file, columns, test, context.uncounted()))
                        .orElse(true)
                && SliceDetails.of(task).logs().stream().allMatch(log -> log.length(tableStorage) <= MAX_LOG_BYTES)
                && values.get().allInLogs(task, columns, test, context.uncounted()));
    }

    private WrittenValues.Test belongingTo(String partition) {
        return (column, bounds) -> partitioning.allBelong(partition, column, bounds);
    }
}
