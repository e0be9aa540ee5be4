package io.prestolakehouse.hudi.plan;

import com.google.common.base.Suppliers;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.hudi.timeline.TimelineVersions;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieCommitMetadata;

/**
 * Tells which commits of the active timeline still have all their files. A cleaner deletes only slices that a later one
 * has superseded, so just the partitions with such a slice are listed, each once.
 */
public final class ReadableVersions {
    private final Timeline timeline;
    private final List<Commit> commits;
    private final BitSet lost = new BitSet();

    /**
     * What a commit, by its place in the timeline, did to a file group.
     *
     * @param file empty if it replaced the group
     * @param previous the instant of the slice that it built on, if it names one
     */
    private record Step(int commit, String fileId, Optional<GroupFile> file, String previous) {}

    public ReadableVersions(Timeline timeline) {
        this.timeline = timeline;
        this.commits = timeline.activeCommits();
        stepsByPartition().forEach(this::check);
    }

    /** By its place among the active commits. One that was left behind by archiving has a savepoint. */
    public boolean contains(int commit) {
        return !lost.get(commit) || commits.get(commit).instant().compareTo(timeline.start()) < 0;
    }

    private Map<String, List<Step>> stepsByPartition() {
        Map<String, List<Step>> steps = new HashMap<>();
        for (int index = 0; index < commits.size(); index++) {
            int commit = index;
            HoodieCommitMetadata metadata = timeline.metadata(commits.get(index));
            RecordedFiles.forEachWrite(
                    metadata,
                    (path, write) -> GroupFile.parse(
                                    Location.of(write.getPath()).name())
                            .filter(file -> RecordedFiles.isNeeded(file, write))
                            .ifPresent(file -> steps.computeIfAbsent(
                                            PartitionPaths.normalize(path), absent -> new ArrayList<>())
                                    .add(new Step(
                                            commit,
                                            file.fileId(),
                                            Optional.of(file),
                                            Objects.toString(write.getPrevCommit(), "")))));
            RecordedFiles.replacedGroups(metadata)
                    .forEach((path, fileIds) -> fileIds.forEach(
                            fileId -> steps.computeIfAbsent(PartitionPaths.normalize(path), absent -> new ArrayList<>())
                                    .add(new Step(commit, fileId, Optional.empty(), ""))));
        }
        return steps;
    }

    private void check(String partition, List<Step> steps) {
        Supplier<Map<String, List<GroupFile>>> stored =
                Suppliers.memoize(() -> timeline.tableStorage().list(partition).stream()
                        .map(StorageEntry::name)
                        .flatMap(name -> GroupFile.parse(name).stream())
                        .collect(Collectors.groupingBy(GroupFile::fileId)));
        steps.stream()
                .collect(Collectors.groupingBy(Step::fileId))
                .forEach((fileId, own) -> checkGroup(own, () -> stored.get().getOrDefault(fileId, List.of())));
    }

    private void checkGroup(List<Step> steps, Supplier<List<GroupFile>> stored) {
        int sliceStart = 0;
        boolean firstSlice = true;
        for (int index = 0; index < steps.size(); index++) {
            Step step = steps.get(index);
            if (step.file().filter(GroupFile::isLog).isPresent()) {
                continue;
            }
            if (firstSlice && lacksArchivedSlice(steps.get(0), stored)) {
                lost.set(0, step.commit());
            }
            for (Step earlier : steps.subList(sliceStart, index)) {
                if (earlier.file().filter(file -> !stored.get().contains(file)).isPresent()) {
                    lost.set(earlier.commit(), step.commit());
                }
            }
            sliceStart = index;
            firstSlice = false;
        }
    }

    /** The slice that a group had before its first step in the active timeline. */
    private boolean lacksArchivedSlice(Step first, Supplier<List<GroupFile>> stored) {
        if (first.file().isEmpty()) {
            return stored.get().isEmpty();
        }
        return TimelineVersions.isInstant(first.previous())
                && first.previous().compareTo(timeline.start()) < 0
                && stored.get().stream().noneMatch(file -> file.instant().equals(first.previous()));
    }
}
