package io.prestolakehouse.iceberg.write;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.data.DataSink;
import io.prestolakehouse.iceberg.ddl.FormerPartitions;
import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.iceberg.metadata.NameMappings;
import io.prestolakehouse.iceberg.plan.IcebergTaskFactory;
import io.prestolakehouse.iceberg.protocol.PositionDeletesRefused;
import io.prestolakehouse.iceberg.statistics.SketchCommits;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.runtime.scan.DroppedPositions;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.write.ExistingPartitions;
import io.prestolakehouse.spi.format.write.RowWriter;
import io.prestolakehouse.spi.format.write.TableWrite;
import io.prestolakehouse.spi.format.write.WriteGate;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.format.write.WritePlan;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.statistics.DistinctSketch;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;

/** INSERT, DELETE, UPDATE or MERGE, on the coordinator. */
final class IcebergWrite implements TableWrite {
    private static final Logger LOG = Logger.get(IcebergWrite.class);

    private final Branch branch;
    private final IcebergTable table;
    private final WriteKind kind;
    private final ExistingPartitions existing;
    private final IcebergWriteDetails details;
    private final WritePlan plan;
    private Map<String, DistinctSketch> sketches = Map.of();

    /** {@code leftOut} is empty unless Presto tells which columns an INSERT leaves out. */
    IcebergWrite(Branch branch, WriteKind kind, ExistingPartitions existing, Optional<Set<String>> leftOut) {
        this.existing = existing;
        this.branch = branch;
        this.table = branch.table();
        this.kind = kind;
        IcebergWriteDetails usual =
                IcebergWriteDetails.of(table.metadata(), kind, table.services().config(), table.context());
        IcebergWriteDetails accepted = kind == WriteKind.INSERT
                        || table.services()
                                .protocols()
                                .commitProtocol(table.context())
                                .takesPositionDeletes()
                ? usual
                : usual.withoutPositionDeletes(
                        table.metadata(), kind, table.services().config(), table.context());
        this.details = leftOut.map(
                        columns -> accepted.leavingOut(columns, table.metadata().schema()))
                .orElse(accepted);
        this.plan = details.toPlan(table.name(), table.metadata());
    }

    @Override
    public WritePlan plan() {
        return plan;
    }

    @Override
    public void offer(Map<String, DistinctSketch> offered) {
        sketches = offered;
    }

    @Override
    public void commit(List<String> encoded, List<TableFilter> scans, WriteGate gate) {
        if (encoded.isEmpty() && existing != ExistingPartitions.OVERWRITE) {
            return;
        }
        List<IcebergFragment> fragments = IcebergFragment.decode(encoded);
        WriteDefaults.check(table.metadata().schema(), fragments);
        List<DataFile> added =
                IcebergFragment.addedFiles(fragments, table.metadata().spec());
        IcebergTransaction.stagedOn(branch).ifPresent(staged -> {
            staged.noteSketches(sketches);
            if (existing != ExistingPartitions.APPEND) {
                WrittenPartitions partitions = new WrittenPartitions(table, added);
                if (!added.isEmpty() || partitions.isWholeTable()) {
                    staged.claim(partitions);
                }
            }
        });
        if (kind != WriteKind.INSERT) {
            branch.committing(() -> changeRows(details, fragments, added, scans, gate));
        } else if (existing == ExistingPartitions.OVERWRITE) {
            branch.committing(() -> new PartitionOverwrite(branch, added, scans).run(gate));
        } else if (scans.isEmpty()) {
            append(added, scans, gate);
        } else {
            branch.committing(() -> append(added, scans, gate));
        }
    }

    @Override
    public void cleanUpAfterAbort() {}

    private void append(List<DataFile> added, List<TableFilter> scans, WriteGate gate) {
        Commits.run(
                table,
                gate,
                latest -> {
                    RowChangeCommit.checkBranchExists(branch, latest);
                    new ScanConflicts(branch, kind, scans).requireUnchanged(latest);
                    if (existing == ExistingPartitions.ERROR && !added.isEmpty()) {
                        new WrittenPartitions(table, added).requireEmpty(new Branch(table.at(latest), branch.name()));
                    }
                },
                latest -> {
                    AppendFiles append = newAppend(latest).toBranch(branch.name());
                    added.forEach(append::appendFile);
                    append.commit();
                });
    }

    /** Where the server plans scans, no manifest may be read to be merged, and no statistics to be added to. A transaction
     * does both at COMMIT.
     */
    private AppendFiles newAppend(Table latest) {
        return table.planning().isPresent() || table.staging().isPresent()
                ? latest.newFastAppend()
                : new SketchCommits(table.metadata().schema(), sketches)
                        .appendingTo(latest, branch.name())
                        .newAppend();
    }

    private void changeRows(
            IcebergWriteDetails how,
            List<IcebergFragment> fragments,
            List<DataFile> added,
            List<TableFilter> scans,
            WriteGate gate) {
        Set<Location> touched = new HashSet<>();
        Map<Location, DroppedPositions> deletedRows = new TreeMap<>();
        for (IcebergFragment fragment : fragments) {
            if (fragment.kind() == IcebergFragment.Kind.DELETED_ROWS
                    || fragment.kind() == IcebergFragment.Kind.REWRITTEN) {
                touched.add(fragment.path());
            }
            if (fragment.kind() == IcebergFragment.Kind.DELETED_ROWS) {
                deletedRows
                        .computeIfAbsent(fragment.path(), path -> new DroppedPositions())
                        .addAll(DroppedPositions.decode(fragment.text()));
            }
        }
        RowChangeCommit commit = new RowChangeCommit(branch, kind, scans, RowChangeCommit.find(branch, scans, touched));
        added.forEach(commit::add);
        Map<FileScanTask, DroppedPositions> partlyDeleted = new LinkedHashMap<>();
        commit.touchedFiles().forEach((path, task) -> {
            DroppedPositions positions = deletedRows.get(path);
            if (positions == null || positions.count() == task.file().recordCount()) {
                commit.remove(task.file());
            } else {
                partlyDeleted.put(task, positions);
            }
        });
        if (how.copyOnWrite()) {
            rewrite(how, partlyDeleted, commit, gate);
        } else {
            Map<FileScanTask, DroppedPositions> copied =
                    Maps.filterKeys(partlyDeleted, FormerPartitions::takesNoDeletes);
            if (!copied.isEmpty()) {
                rewrite(
                        IcebergWriteDetails.ofRewrite(
                                table.metadata(), table.services().config(), table.context()),
                        copied,
                        commit,
                        gate);
            }
            new DeleteFileWriter(table, details.id(), gate)
                    .write(Maps.filterKeys(partlyDeleted, task -> !FormerPartitions.takesNoDeletes(task)), commit);
        }
        try {
            commit.run(gate);
        } catch (PrestoException e) {
            if (Throwables.getCausalChain(e).stream().noneMatch(PositionDeletesRefused.class::isInstance)) {
                throw e;
            }
            IcebergWriteDetails copying = how.withoutPositionDeletes(
                    table.metadata(), kind, table.services().config(), table.context());
            if (how.copyOnWrite() || !copying.copyOnWrite()) {
                throw e;
            }
            commit.addedDeletes().forEach(this::deleteQuietly);
            changeRows(copying, fragments, added, scans, gate);
        }
    }

    private void deleteQuietly(DeleteFile file) {
        try {
            table.storage().delete(Location.of(file.location()));
        } catch (PrestoException e) {
            LOG.warn("Left %s behind: %s", file.location(), e.getMessage());
        }
    }

    /** For MERGE, where Presto spreads the rows of one file over any number of its writers, and for refused deletes. */
    private void rewrite(
            IcebergWriteDetails how,
            Map<FileScanTask, DroppedPositions> files,
            RowChangeCommit commit,
            WriteGate gate) {
        if (files.isEmpty()) {
            return;
        }
        CopyOnWrite rewrite = new CopyOnWrite(table.services(), plan.columns(), how.lineage(), table.context());
        IcebergTaskFactory tasks = new IcebergTaskFactory(table, new DataType.Struct(plan.columns()));
        String scanDetails = NameMappings.scanDetails(table.metadata());
        DataSink sink = table.services().sinks().open(how.layout().orElseThrow(), table.context());
        List<DataFile> written;
        try {
            files.forEach((task, positions) -> {
                rewrite.copyOtherRows(new RowWriter.OwnTask(scanDetails, tasks.from(task)), positions, sink);
                commit.remove(task.file());
            });
            written = sink.finish();
        } catch (RuntimeException e) {
            sink.abort();
            throw e;
        }
        gate.adopt(written.stream().map(ContentFiles::location).toList());
        written.forEach(commit::add);
    }
}
