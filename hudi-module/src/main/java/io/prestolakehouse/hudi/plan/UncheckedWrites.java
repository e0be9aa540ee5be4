package io.prestolakehouse.hudi.plan;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.index.IndexedSlice;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.model.HoodieCommitMetadata;

/** The partitions and files that were written since the last {@link StrayGroupSearch}. */
final class UncheckedWrites {
    private final Set<String> touchedPartitions = new HashSet<>();
    private final Set<String> updatedPartitions = new HashSet<>();
    private final SetMultimap<String, String> namesByPartition = HashMultimap.create();
    private final Set<IndexedSlice.Group> wholeGroups = new HashSet<>();

    void add(Commit commit, HoodieCommitMetadata metadata) {
        RecordedFiles.forEachWrite(metadata, (path, write) -> {
            String partition = PartitionPaths.normalize(path);
            touchedPartitions.add(partition);
            // Archived commits may be any number, and their files with them. The groups are few.
            if (commit.archived()) {
                add(new IndexedSlice.Group(partition, write.getFileId()));
            } else {
                namesByPartition.put(partition, Location.of(write.getPath()).name());
            }
            if (StrayCheck.mayUpdateRows(metadata, write) && !Timeline.onlyRewrites(metadata)) {
                updatedPartitions.add(partition);
            }
        });
        RecordedFiles.replacedGroups(metadata)
                .keySet()
                .forEach(path -> touchedPartitions.add(PartitionPaths.normalize(path)));
    }

    /** With all its files. */
    void add(IndexedSlice.Group group) {
        touchedPartitions.add(group.partition());
        wholeGroups.add(group);
    }

    /** Those to look at. Where a partition had stray rows, any commit can carry them into another file or take them away. */
    Set<String> partitions(Set<String> withStrayRows) {
        return Sets.union(updatedPartitions, Sets.intersection(touchedPartitions, withStrayRows))
                .immutableCopy();
    }

    /** The slice with its unchecked files only. Empty if it has none. */
    Optional<IndexedSlice> partOf(IndexedSlice slice) {
        if (wholeGroups.contains(slice.group())) {
            return Optional.of(slice);
        }
        Set<String> names = namesByPartition.get(slice.group().partition());
        return Optional.of(new IndexedSlice(
                        slice.group(),
                        slice.base().filter(file -> names.contains(file.name())),
                        slice.logs().stream()
                                .filter(file -> names.contains(file.name()))
                                .toList()))
                .filter(part -> part.base().isPresent() || !part.logs().isEmpty());
    }
}
