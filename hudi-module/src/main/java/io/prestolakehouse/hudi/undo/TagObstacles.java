package io.prestolakehouse.hudi.undo;

import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.plan.RecordedFiles;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.LaterCleans;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.Timeline;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** Finds what would keep a new savepoint from preserving its version, or make it harm the table. The caller holds the lock. */
final class TagObstacles {
    private static final Set<String> REPLACING =
            Set.of(HoodieTimeline.REPLACE_COMMIT_ACTION, HoodieTimeline.CLUSTERING_ACTION);

    private final TableState state;
    private final Map<String, List<String>> files;
    private final Timeline now;
    private final String instant;
    /** By instant, the commits that have completed since the version. */
    private final Map<String, HoodieCommitMetadata> later = new LinkedHashMap<>();

    /** @param files the names of the version's, by partition */
    TagObstacles(TableState state, Map<String, List<String>> files, Timeline now) {
        this.state = state;
        this.files = files;
        this.now = now;
        this.instant = state.last().orElseThrow().instant();
        state.laterCommits()
                .forEach(commit -> later.put(commit.instant(), state.timeline().metadata(commit)));
        Set<String> known =
                state.timeline().activeCommits().stream().map(Commit::instant).collect(Collectors.toSet());
        now.activeCommits().stream()
                .filter(commit -> !known.contains(commit.instant()))
                .forEach(commit -> later.put(commit.instant(), now.metadata(commit)));
    }

    /** With the way out. */
    Optional<String> first() {
        return plannedClean().or(this::overtakenCommit).or(this::emptiedPartition);
    }

    /** A clean that has been planned heeds no later savepoint. */
    private Optional<String> plannedClean() {
        return LaterCleans.plannedFiles(state.timeline()).entrySet().stream()
                .filter(doomed ->
                        files.getOrDefault(doomed.getKey(), List.of()).stream().anyMatch(doomed.getValue()::contains))
                .findFirst()
                .map(doomed -> "version %s is being cleaned away. Choose a later one".formatted(instant));
    }

    /**
     * A savepoint stops the archiving only of commits that began after it. Once an earlier replacement is archived, the rows
     * that the savepoint has kept of its file groups are back in the table. And before table version 8, any earlier commit
     * becomes part of the version when it completes, with files that the savepoint does not name.
     */
    private Optional<String> overtakenCommit() {
        Set<String> overtaken = new TreeSet<>();
        now.unfinishedWrites().forEach(overtaken::add);
        if (now.hasCompletionTimes()) {
            HoodieTimeline replacing =
                    now.metaClient().getActiveTimeline().filter(write -> REPLACING.contains(write.getAction()));
            overtaken.removeIf(write -> !replacing.containsInstant(write));
        }
        later.forEach((write, metadata) -> {
            if (!now.hasCompletionTimes() || metadata instanceof HoodieReplaceCommitMetadata) {
                overtaken.add(write);
            }
        });
        return overtaken.stream()
                .filter(write -> write.compareTo(instant) < 0)
                .findFirst()
                .map(write ->
                        "commit %s began before %s and had not completed by then, which a savepoint does not allow for. Tag a version from after its end, or one from before it began"
                                .formatted(write, instant));
    }

    /** Hudi's cleaner deletes the directory of a partition without file groups, with the files of savepoints. */
    private Optional<String> emptiedPartition() {
        if (!now.config().isTablePartitioned()) {
            return Optional.empty();
        }
        Map<String, Set<String>> replaced = new HashMap<>();
        Map<String, Set<String>> groups = new HashMap<>();
        for (HoodieCommitMetadata commit : later.values()) {
            ChangedGroups.touchedBy(commit)
                    .forEach((partition, fileIds) -> in(groups, partition).addAll(fileIds));
            RecordedFiles.replacedGroups(commit)
                    .forEach((path, fileIds) ->
                            in(replaced, PartitionPaths.normalize(path)).addAll(fileIds));
        }
        for (String partition : new TreeSet<>(Sets.intersection(files.keySet(), replaced.keySet()))) {
            files.getOrDefault(partition, List.of())
                    .forEach(name -> in(groups, partition).add(FSUtils.getFileIdFromFileName(name)));
            if (in(replaced, partition).containsAll(in(groups, partition))) {
                return Optional.of(
                        "its partition %s has been dropped since version %s, and Hudi's cleaner deletes such a partition whatever savepoints there are. Roll back to that version and tag the result, or write to the partition first"
                                .formatted(partition, instant));
            }
        }
        return Optional.empty();
    }

    private static Set<String> in(Map<String, Set<String>> groups, String partition) {
        return groups.computeIfAbsent(partition, absent -> new HashSet<>());
    }
}
