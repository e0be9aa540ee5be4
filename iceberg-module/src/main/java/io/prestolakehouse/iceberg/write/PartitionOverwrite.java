package io.prestolakehouse.iceberg.write;

import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.write.CommitGate;
import io.prestolakehouse.spi.format.write.WriteKind;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;

/**
 * Commits an INSERT in the place of the partitions that it has written to. The library's {@code ReplacePartitions} would
 * leave their rows in the files of earlier specs.
 */
final class PartitionOverwrite {
    private final Branch branch;
    private final List<DataFile> added;
    private final List<TableFilter> scans;
    private final WrittenPartitions partitions;

    PartitionOverwrite(Branch branch, List<DataFile> added, List<TableFilter> scans) {
        this.branch = branch;
        this.added = added;
        this.scans = scans;
        this.partitions = new WrittenPartitions(branch.table(), added);
    }

    void run(CommitGate gate) {
        if (added.isEmpty() && !partitions.isWholeTable()) {
            return;
        }
        Commits.run(branch.table(), gate, this::check, latest -> {
            // The library works out the change before it has the check run.
            partitions.requireSameColumns(Commits.metadata(latest));
            try {
                overwrite(latest);
            } catch (ValidationException e) {
                throw Commits.conflict(branch.table().name(), TableErrors.describe(e));
            }
        });
    }

    private void check(TableMetadata latest) {
        RowChangeCommit.checkBranchExists(branch, latest);
        partitions.requireSameColumns(latest);
        new ScanConflicts(branch, WriteKind.INSERT, scans).requireUnchanged(latest);
        ScanConflicts.requireUnchanged(
                branch,
                latest,
                List.of(partitions::files),
                "Rows of the partitions that the statement overwrites were added, changed or deleted");
    }

    /** Takes the files from the latest snapshot, so that a rewrite since the statement began does not fail it. */
    private void overwrite(Table latest) {
        OverwriteFiles overwrite = latest.newOverwrite().toBranch(branch.name());
        // A cherry-pick, here or in Spark, then refuses if others have added rows to these partitions.
        overwrite.set(SnapshotSummary.REPLACE_PARTITIONS_PROP, "true");
        added.forEach(overwrite::addFile);
        Branch now = new Branch(branch.table().at(Commits.metadata(latest)), branch.name());
        if (partitions.isWholeTable()) {
            overwrite.overwriteByRowFilter(Expressions.alwaysTrue());
        } else {
            now.head().ifPresent(head -> removeFiles(now.table(), head, overwrite));
        }
        overwrite.commit();
    }

    private void removeFiles(IcebergTable table, Snapshot head, OverwriteFiles overwrite) {
        try (Stream<FileScanTask> files = partitions.files(table, head)) {
            files.forEach(task -> {
                partitions.requireInside(task);
                overwrite.deleteFile(task.file());
            });
        }
        // This also fails a later attempt if a rewrite has taken one of the files by then.
        overwrite.validateFromSnapshot(head.snapshotId()).validateNoConflictingDeletes();
    }
}
