package io.prestolakehouse.hudi.write;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.Page;
import io.prestolakehouse.files.write.StagedRows;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.WriteServices;
import io.prestolakehouse.hudi.timeline.CreationMarker;
import io.prestolakehouse.hudi.write.files.FileSchema;
import io.prestolakehouse.hudi.write.files.NewGroups;
import io.prestolakehouse.hudi.write.files.WriterFiles;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.RowWriter;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.format.write.WritePlan;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * One worker's share of a write. An INSERT gets whole partitions, and a DELETE or UPDATE a whole slice, so it alone changes
 * their file groups. Presto gives a MERGE's rows to any writer, and an updated key may belong anywhere: those changes
 * are staged for the coordinator.
 */
public final class HudiRowWriter implements RowWriter {
    private static final Logger LOG = Logger.get(HudiRowWriter.class);

    private final HudiWriteDetails details;
    private final HudiWriteContext writeContext;
    private final WritePlan plan;
    private final Optional<OwnTask> ownTask;

    /** Most splits of a DELETE or an UPDATE change nothing, and so need none of this. */
    private Optional<Work> work = Optional.empty();

    private Optional<StagedRows> staged = Optional.empty();
    private final Location stagedLocation;

    private record Work(WriterFiles files, StatementRows rows, NewGroups newGroups, KeyedChanges changes) {}

    public HudiRowWriter(WriteServices services, WritePlan plan, Optional<OwnTask> ownTask, QueryContext context) {
        this.details = Json.read(plan.details(), HudiWriteDetails.class);
        this.writeContext = new HudiWriteContext(services, plan.table(), details.location(), context);
        this.plan = plan;
        this.ownTask = ownTask;

        this.stagedLocation =
                HudiWrite.stagingDirectory(plan).child(UUID.randomUUID().toString());
    }

    @Override
    public void append(Page rows) {
        Work started = work();
        Page entries = started.rows().inserts(rows);
        if (details.keys().keyFields().isEmpty()) {
            started.newGroups().append(KeyEntries.stamped(entries, started.files()));
        } else {
            add(entries, details.kind() == WriteKind.MERGE);
        }
    }

    @Override
    public void delete(Page rowIds) {
        add(work().rows().deletes(rowIds), ownTask.isEmpty());
    }

    @Override
    public void update(Page rowIds, Page rows, Set<Integer> assigned) {
        StatementRows statement = work().rows();
        statement
                .updates(rowIds, rows, assigned)
                .forEach(entries -> add(entries, ownTask.isEmpty() || statement.mayMoveRows(assigned)));
    }

    @Override
    public Written finish() {
        if (work.isEmpty()) {
            return new Written(List.of(), List.of());
        }
        Work started = work.get();
        return writeContext.tableStorage().call(() -> {
            try (KeyedChanges changes = started.changes()) {
                changes.finish(ownTask, started.newGroups());
            }
            List<Location> locations = new ArrayList<>(started.files().locations());
            List<String> fragments = new ArrayList<>();
            started.files().finished().forEach(file -> fragments.add(Json.write(HudiFragment.ofFile(file))));
            started.changes()
                    .winningSlices()
                    .forEach(slice -> fragments.add(Json.write(HudiFragment.ofWinningSlice(slice))));
            if (details.startsPartitionsAnew()) {
                started.changes()
                        .insertPartitions()
                        .forEach(partition -> fragments.add(Json.write(HudiFragment.ofPartition(partition))));
            }
            if (staged.isPresent()) {
                staged.get().finish();
                locations.add(stagedLocation);
                fragments.add(Json.write(HudiFragment.ofStaged(stagedLocation)));
            }
            return new Written(locations, fragments);
        });
    }

    @Override
    public void abort() {
        work.ifPresent(started -> {
            try {
                started.changes().close();
                started.newGroups().abort();
                started.files().deleteAll();
                if (staged.isPresent()) {
                    staged.get().abandon();
                    writeContext.storage().delete(stagedLocation);
                }
                // The coordinator has removed the table that it was creating, and this writer may have made it anew.
                if (details.empty() && !CreationMarker.isClaimed(writeContext.tableStorage())) {
                    writeContext.storage().deleteEmptyDirectories(details.location());
                }
            } catch (IOException | RuntimeException e) {
                LOG.warn("Could not delete the files of a failed write to %s: %s", plan.table(), e.getMessage());
            }
        });
    }

    @Override
    public long retainedBytes() {
        return work.map(started -> started.newGroups().retainedBytes()
                                + started.changes().retainedBytes())
                        .orElse(0L)
                + staged.map(StagedRows::retainedBytes).orElse(0L);
    }

    @Override
    public long writtenBytes() {
        return work.map(started -> started.newGroups().writtenBytes()).orElse(0L);
    }

    private Work work() {
        if (work.isEmpty()) {
            WriterFiles files =
                    new WriterFiles(writeContext, plan.journal(), new FileSchema(details.avro()), Optional.empty());
            work = Optional.of(new Work(
                    files,
                    new StatementRows(files, plan, details),
                    new NewGroups(files),
                    new KeyedChanges(files, details)));
        }
        return work.orElseThrow();
    }

    private void add(Page entries, boolean forCoordinator) {
        if (!forCoordinator) {
            work().changes().add(entries);
            return;
        }
        if (staged.isEmpty()) {
            staged = Optional.of(new StagedRows(
                    HudiWrite.stagedSchema(work().files().schema()), stagedLocation, writeContext.queryContext()));
        }
        try {
            staged.orElseThrow().add(entries);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
