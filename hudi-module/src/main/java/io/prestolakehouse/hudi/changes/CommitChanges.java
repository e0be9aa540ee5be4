package io.prestolakehouse.hudi.changes;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.prestolakehouse.hudi.bootstrap.SourceFiles;
import io.prestolakehouse.hudi.index.RecordKeys;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.merge.CapturedChanges.Image;
import io.prestolakehouse.hudi.merge.LogChanges;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.partition.HudiPartitioning;
import io.prestolakehouse.hudi.plan.GroupPlanner;
import io.prestolakehouse.hudi.plan.StrayCheck;
import io.prestolakehouse.hudi.schema.TableSchema;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.runtime.changes.Difference;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.FormatDetails;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.jspecify.annotations.Nullable;

/** Plans what one commit changed, in each file group that it wrote to or replaced. Serves one thread. */
final class CommitChanges {
    private final TableState before;
    private final TableState after;
    private final Timeline timeline;
    private final Commit commit;
    private final TableSchema schema;
    private final HudiPartitioning partitioning;
    private final StrayCheck strays;
    private final QueryContext context;
    private final GroupPlanner planner;
    private final SourceFiles sources;

    /** @param after the state that the commit left */
    CommitChanges(
            TableState after,
            TableSchema schema,
            HudiPartitioning partitioning,
            StrayCheck strays,
            QueryContext context) {
        this.strays = strays;
        this.before = after.previous();
        this.after = after;
        this.timeline = after.timeline();
        this.commit = after.last().orElseThrow();
        this.schema = schema;
        this.partitioning = partitioning;
        this.context = context;
        this.planner = new GroupPlanner(timeline.tableStorage(), partitioning, context);
        this.sources = new SourceFiles(timeline, partitioning);
    }

    Stream<ScanTask> plan(TableFilter filter) {
        return touchedGroups().entrySet().stream()
                .flatMap(partition -> timeline
                        .tableStorage()
                        .call(() -> plan(
                                partition.getKey(),
                                partitioning.mayMatch(partition.getKey(), filter)
                                        ? partition.getValue()
                                        : withStrays(partition.getKey(), partition.getValue())))
                        .stream());
    }

    /** Those of the groups whose changed rows may contradict the directory, as they were before or as they are after. */
    private Map<String, List<HoodieWriteStat>> withStrays(String partition, Map<String, List<HoodieWriteStat>> groups) {
        Map<String, List<HoodieWriteStat>> doubtful =
                new TreeMap<>(Maps.filterValues(groups, writes -> strays.isNeeded(context) && !onlyInsert(writes)));
        // Change data capture logs outlive the slices, and are read without them.
        Set<String> checked = Set.copyOf(Maps.filterValues(
                        doubtful, writes -> captureLogs(partition, writes).isEmpty())
                .keySet());
        if (!checked.isEmpty()) {
            Map<String, ScanTask> earlier = planner.tasks(before, partition, checked);
            Map<String, ScanTask> later = planner.tasks(after, partition, checked);
            checked.stream()
                    .filter(fileId -> Stream.concat(
                                    slice(earlier.get(fileId), before).stream(),
                                    slice(later.get(fileId), after).stream())
                            .allMatch(task -> strays.clears(partition, task, context)))
                    .forEach(doubtful::remove);
        }
        return doubtful;
    }

    private boolean onlyInsert(List<HoodieWriteStat> writes) {
        return !writes.isEmpty()
                && writes.stream()
                        .noneMatch(write -> write.getNumDeletes() > 0
                                || StrayCheck.mayUpdateRows(timeline.metadata(commit), write));
    }

    /** By partition and file id, what the commit wrote. That is nothing for a group that it replaced. */
    private Map<String, Map<String, List<HoodieWriteStat>>> touchedGroups() {
        Map<String, Map<String, List<HoodieWriteStat>>> groups = new TreeMap<>();
        BiFunction<String, String, List<HoodieWriteStat>> group =
                (path, fileId) -> groups.computeIfAbsent(PartitionPaths.normalize(path), absent -> new TreeMap<>())
                        .computeIfAbsent(fileId, absent -> new ArrayList<>());
        HoodieCommitMetadata metadata = timeline.metadata(commit);
        metadata.getPartitionToWriteStats()
                .forEach((path, writes) -> writes.stream()
                        .filter(write -> write.getPath() != null)
                        .forEach(write -> group.apply(path, write.getFileId()).add(write)));
        if (metadata instanceof HoodieReplaceCommitMetadata replace) {
            replace.getPartitionToReplaceFileIds()
                    .forEach((path, fileIds) ->
                            fileIds.forEach(fileId -> group.apply(path, fileId).clear()));
        }
        return groups;
    }

    private List<ScanTask> plan(String partition, Map<String, List<HoodieWriteStat>> groups) {
        List<ScanTask> tasks = new ArrayList<>();
        Map<String, List<SliceDetails.Log>> captured =
                Maps.newHashMap(Maps.transformValues(groups, writes -> captureLogs(partition, writes)));
        captured.values().removeIf(List::isEmpty);
        Set<String> fromSlices = new TreeSet<>(groups.keySet());
        if (loggedImages().size() == Image.values().length) {
            captured.values().forEach(logs -> tasks.add(imagesIn(partition, logs)));
            fromSlices.removeAll(captured.keySet());
        }
        if (fromSlices.isEmpty()) {
            return tasks;
        }
        Map<String, List<HoodieWriteStat>> written = Maps.filterEntries(
                groups,
                group ->
                        fromSlices.contains(group.getKey()) && !group.getValue().isEmpty());
        Iterables.concat(written.values()).forEach(write -> checkExists(partition, write));
        Map<String, ScanTask> earlier = planner.tasks(before, partition, fromSlices);
        Map<String, ScanTask> later = planner.tasks(after, partition, written.keySet());
        for (String fileId : fromSlices) {
            List<ScanTask> old = slice(earlier.get(fileId), before);
            List<ScanTask> fresh = slice(later.get(fileId), after);
            List<SliceDetails.Log> logs = captured.get(fileId);
            if (logs != null && timeline.config().populateMetaFields() && isOneFile(old) && isOneFile(fresh)) {
                tasks.add(
                        loggedImages().isEmpty()
                                ? imagesIn(old.get(0), logs, Image.BEFORE)
                                : imagesIn(partition, logs));
                tasks.add(imagesIn(fresh.get(0), logs, Image.AFTER));
            } else if (context.isOn(LogChanges.NARROW_MERGE) && onlyAddsLogs(old, fresh)) {
                new Difference(focused(fresh, false), focused(fresh, true), key(), compared(fresh))
                        .tasks()
                        .forEach(tasks::add);
            } else {
                new Difference(old, fresh, key(), compared(fresh)).tasks().forEach(tasks::add);
            }
        }
        return tasks;
    }

    /** The state's own check knows nothing of the files of an archived commit. */
    private void checkExists(String partition, HoodieWriteStat write) {
        String name = Location.of(write.getPath()).name();
        if (write.getNumWrites() + write.getNumDeletes() > 0 && !planner.exists(partition, name)) {
            throw after.missing("file " + timeline.tableStorage().location(HudiTableStorage.child(partition, name)));
        }
    }

    /** Empty unless every write has its logs and they all still exist. */
    private List<SliceDetails.Log> captureLogs(String partition, List<HoodieWriteStat> writes) {
        List<SliceDetails.Log> logs = new ArrayList<>();
        for (HoodieWriteStat write : writes) {
            Map<String, Long> lengths = Objects.requireNonNullElse(write.getCdcStats(), Map.of());
            if (!context.isOn(HudiChanges.CDC_LOGS)
                    || lengths.isEmpty()
                    || !lengths.keySet().stream()
                            .allMatch(path ->
                                    planner.exists(partition, Location.of(path).name()))) {
                return List.of();
            }
            lengths.forEach((path, length) -> logs.add(new SliceDetails.Log(
                    HudiTableStorage.child(partition, Location.of(path).name()), length, Set.of(commit.instant()))));
        }
        return logs;
    }

    private List<Image> loggedImages() {
        return switch (timeline.config().cdcSupplementalLoggingMode()) {
            case DATA_BEFORE_AFTER -> List.of(Image.values());
            case DATA_BEFORE -> List.of(Image.BEFORE);
            case OP_KEY_ONLY -> List.of();
        };
    }

    private ScanTask imagesIn(String partition, List<SliceDetails.Log> logs) {
        SliceDetails details = new SliceDetails(commit.instant(), List.of())
                .withCapture(new SliceDetails.Capture(commit.instant(), logs, loggedImages()));
        return new ScanTask(
                Optional.empty(), Map.of(), partitioning.droppedValues(partition), false, FormatDetails.of(details));
    }

    private ScanTask imagesIn(ScanTask baseFile, List<SliceDetails.Log> logs, Image image) {
        return SliceDetails.change(
                baseFile,
                details -> details.withCapture(new SliceDetails.Capture(commit.instant(), logs, List.of(image))));
    }

    private List<ScanTask> slice(@Nullable ScanTask task, TableState state) {
        return Stream.ofNullable(task)
                .map(sources::resolve)
                .map(resolved -> SliceDetails.change(
                        resolved, details -> details.logs().isEmpty() ? details : details.withVisible(state.visible())))
                .toList();
    }

    /** Log records hold their keys in one column only if the table populates it. */
    private boolean onlyAddsLogs(List<ScanTask> old, List<ScanTask> fresh) {
        return timeline.config().populateMetaFields()
                && !old.isEmpty()
                && !fresh.isEmpty()
                && !isOneFile(fresh)
                && old.get(0).baseFile().equals(fresh.get(0).baseFile());
    }

    private List<ScanTask> focused(List<ScanTask> slice, boolean applied) {
        return List.of(SliceDetails.change(
                slice.get(0), details -> details.withFocus(new SliceDetails.Focus(commit.instant(), applied))));
    }

    private static boolean isOneFile(List<ScanTask> slice) {
        return slice.size() == 1 && SliceDetails.of(slice.get(0)).logs().isEmpty();
    }

    private List<Field> key() {
        HoodieTableConfig config = timeline.config();
        List<String> paths = config.populateMetaFields()
                ? List.of(HoodieRecord.RECORD_KEY_METADATA_FIELD)
                : RecordKeys.fieldNames(config);
        return paths.stream().flatMap(path -> schema.cutDownTo(path).stream()).toList();
    }

    /** A writer stamps each row that it changes. But a merge on reading can mix the values of rows under one's stamp. */
    private List<Field> compared(List<ScanTask> fresh) {
        if (!timeline.config().populateMetaFields()) {
            return schema.dataColumns();
        }
        Stream<Field> stamp = Stream.of(
                        HoodieRecord.COMMIT_TIME_METADATA_FIELD, HoodieRecord.COMMIT_SEQNO_METADATA_FIELD)
                .map(schema::column);
        return Stream.concat(stamp, isOneFile(fresh) ? Stream.empty() : schema.dataColumns().stream())
                .toList();
    }
}
