package io.prestolakehouse.hudi.undo;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.Tags;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.hudi.timeline.TimelineVersions;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.write.NewRef;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieSavepointMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineMetadataUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.storage.StoragePath;

/**
 * Makes and drops {@link Tags}. A name counts only while its savepoint exists. So it is stored before its savepoint is
 * made and removed after that is deleted, and one step decides the outcome.
 */
public record Tagging(HudiWriteContext writeContext) {
    private static final Logger LOG = Logger.get(Tagging.class);

    /** Tells the savepoints that go with their last name from those that another engine relies on. */
    private static final String OWN_COMMENT = "A tag of Presto Lakehouse";

    /** Tags the snapshot's last commit. */
    public void create(NewRef tag, HudiSnapshot snapshot) {
        if (tag.name().equals(Tags.MAIN) || TimelineVersions.isInstant(tag.name())) {
            throw invalid("%s would be taken for a commit. Give the tag another name".formatted(tag.name()));
        }
        if (tag.lifetime().days().isPresent()) {
            throw writeContext.tableStorage().unsupported("its tags stay until they are dropped. Leave out RETAIN");
        }
        TableState state = snapshot.state();
        Commit commit = state.last().orElseThrow(() -> invalid("it has no current snapshot to tag. Write to it first"));
        if (commit.archived()) {
            throw invalid("commit %s has been archived, and so can have no savepoint. Choose one in $snapshots"
                    .formatted(commit.instant()));
        }
        // This may list the whole table, for which no writer should wait.
        Map<String, List<String>> files = filesOf(snapshot);
        writeContext.locked(lock -> {
            HoodieTableMetaClient table = writeContext.metaClient();
            Tags before = Tags.of(writeContext.tableStorage(), table);
            Optional<String> earlier = Optional.ofNullable(before.instants().get(tag.name()));
            if (earlier.isPresent() && tag.ifExists() == NewRef.IfExists.KEEP) {
                return false;
            }
            if (earlier.isPresent() && tag.ifExists() == NewRef.IfExists.FAIL) {
                throw invalid("tag %s already exists. Drop it first".formatted(tag.name()));
            }
            Tags after = before.with(tag.name(), commit.instant());
            Runnable saveName = () -> after.save(writeContext.tableStorage());
            Runnable lastStep = saveName;
            if (!Tags.savepoints(table).contains(commit.instant())) {
                requireKeepable(table, state, files);
                writeContext.requireHeld(lock);
                Runnable addSavepoint = () -> addSavepoint(table, commit.instant(), files);
                if (earlier.isPresent()) {
                    // The name must lead to its earlier commit until it can lead to this one.
                    addSavepoint.run();
                } else {
                    saveName.run();
                    lastStep = addSavepoint;
                }
            }
            writeContext.requireHeld(lock);
            decide(tag.name(), Optional.of(commit.instant()), lastStep);
            if (earlier.isPresent()) {
                tidy(() -> {
                    if (isSpare(table, earlier.get(), after)) {
                        deleteSavepoint(table, earlier.get());
                    }
                });
            }
            return true;
        });
    }

    /** The name may also be the instant of a savepoint that has no other. */
    public void drop(String name, boolean ifExists) {
        writeContext.locked(lock -> {
            HoodieTableMetaClient table = writeContext.metaClient();
            Map<String, String> all = Tags.all(writeContext.tableStorage(), table);
            String instant = all.get(name);
            if (instant == null) {
                if (ifExists) {
                    return false;
                }
                throw invalid("tag %s does not exist. Its tags are %s".formatted(name, all.keySet()));
            }
            Tags after = Tags.of(writeContext.tableStorage(), table).without(name);
            Runnable removeName = () -> after.save(writeContext.tableStorage());
            boolean withSavepoint = instant.equals(name) || isSpare(table, instant, after);
            writeContext.requireHeld(lock);
            decide(name, Optional.empty(), withSavepoint ? () -> deleteSavepoint(table, instant) : removeName);
            if (withSavepoint && !instant.equals(name)) {
                tidy(removeName);
            }
            return true;
        });
    }

    /** By partition. Fails if one has been cleaned away. */
    private Map<String, List<String>> filesOf(HudiSnapshot snapshot) {
        Map<String, List<String>> files = new HashMap<>();
        try (Stream<ScanTask> slices = writeContext.allSlices(snapshot)) {
            slices.forEach(slice -> {
                List<String> names =
                        files.computeIfAbsent(writeContext.partitionOf(slice), absent -> new ArrayList<>());
                slice.baseFile().ifPresent(base -> names.add(base.location().name()));
                names.addAll(SliceFiles.logs(slice));
            });
        }
        // Hudi's own readers go back by when commits began, and so also need those that this one overtook.
        TableState state = snapshot.state();
        state.laterCommits().stream()
                .filter(later ->
                        later.instant().compareTo(state.last().orElseThrow().instant()) < 0)
                .flatMap(later -> state.timeline().metadata(later).getWriteStats().stream())
                .filter(write -> write.getPath() != null)
                .forEach(write -> files.computeIfAbsent(
                                PartitionPaths.normalize(write.getPartitionPath()), absent -> new ArrayList<>())
                        .add(Location.of(write.getPath()).name()));
        return files;
    }

    private void requireKeepable(HoodieTableMetaClient table, TableState state, Map<String, List<String>> files) {
        String instant = state.last().orElseThrow().instant();
        if (!table.getCommitsTimeline().filterCompletedInstants().containsInstant(instant)) {
            throw writeContext.conflict("commit %s has been archived or rolled back meanwhile".formatted(instant));
        }
        new TagObstacles(state, files, new Timeline(writeContext.tableStorage(), table))
                .first()
                .ifPresent(obstacle -> {
                    throw invalid(obstacle);
                });
    }

    /** Takes the step after which the name leads to that instant, or to none. Storage may fail a call that it has obeyed. */
    private void decide(String name, Optional<String> instant, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            if (!leadsTo(name, instant)) {
                throw writeContext
                        .tableStorage()
                        .failure(
                                LakehouseErrorCode.LAKEHOUSE_COMMIT_OUTCOME_UNKNOWN,
                                "the change of tag %s cannot be seen but may still arrive, so look in $refs before running the statement again: %s"
                                        .formatted(name, TableErrors.describe(e)));
            }
        }
    }

    private boolean leadsTo(String name, Optional<String> instant) {
        try {
            Map<String, String> all =
                    Cancellation.callRegardless(() -> Tags.all(writeContext.tableStorage(), writeContext.metaClient()));
            return Optional.ofNullable(all.get(name)).equals(instant);
        } catch (RuntimeException e) {
            return false;
        }
    }

    /** For after the deciding step, when nothing may fail the statement. */
    private void tidy(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            LOG.warn(e, "A tag of %s has changed, but tidying up after it failed", writeContext.name());
        }
    }

    /** Hudi's own way starts with the inflight file, which a crash would leave as an unfinished instant. */
    private void addSavepoint(HoodieTableMetaClient table, String instant, Map<String, List<String>> files) {
        HoodieSavepointMetadata metadata = TimelineMetadataUtils.convertSavepointMetadata(
                writeContext.queryContext().user(), OWN_COMMENT, files);
        HoodieInstant inflight = savepoint(table, HoodieInstant.State.INFLIGHT, instant);
        HoodieActiveTimeline timeline = table.getActiveTimeline();
        timeline.deleteInstantFileIfExists(inflight);
        String file = table.getInstantFileNameGenerator()
                .getFileName(
                        table.createNewInstantTime(false), savepoint(table, HoodieInstant.State.COMPLETED, instant));
        table.getStorage()
                .createImmutableFileInPath(
                        new StoragePath(table.getTimelinePath(), file), timeline.getInstantWriter(Option.of(metadata)));
        tidy(() -> timeline.createNewInstant(inflight));
    }

    /** Whether the savepoint is ours, and has no name left. */
    private static boolean isSpare(HoodieTableMetaClient table, String instant, Tags left) {
        try {
            return !left.instants().containsValue(instant)
                    && OWN_COMMENT.equals(table.getActiveTimeline()
                            .readSavepointMetadata(completed(table, instant))
                            .getComments());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The completed file goes last, so that no unfinished instant is ever left to hold up archiving. */
    private static void deleteSavepoint(HoodieTableMetaClient table, String instant) {
        HoodieActiveTimeline timeline = table.getActiveTimeline();
        timeline.deleteInstantFileIfExists(savepoint(table, HoodieInstant.State.INFLIGHT, instant));
        timeline.deleteInstantFileIfExists(completed(table, instant));
    }

    private static HoodieInstant completed(HoodieTableMetaClient table, String instant) {
        return table.getActiveTimeline()
                .getSavePointTimeline()
                .filter(savepoint -> savepoint.requestedTime().equals(instant))
                .firstInstant()
                .get();
    }

    private static HoodieInstant savepoint(HoodieTableMetaClient table, HoodieInstant.State state, String instant) {
        return table.createNewInstant(state, HoodieTimeline.SAVEPOINT_ACTION, instant);
    }

    private PrestoException invalid(String problem) {
        return writeContext.tableStorage().failure(StandardErrorCode.INVALID_ARGUMENTS, problem);
    }
}
