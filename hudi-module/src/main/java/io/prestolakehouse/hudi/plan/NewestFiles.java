package io.prestolakehouse.hudi.plan;

import com.google.common.collect.ImmutableSetMultimap;
import io.prestolakehouse.hudi.index.IndexedSlice;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.common.model.HoodieCommitMetadata;

/** Collects the files that some commits left as the newest of their groups. The commits may come in any order. */
final class NewestFiles {
    private final Map<IndexedSlice.Group, Slice> slices = new HashMap<>();
    private final Set<IndexedSlice.Group> replaced = new HashSet<>();

    private static final class Slice {
        /** By name, a base file's instant, or when a log's commit completed. */
        final Map<String, String> times = new HashMap<>();

        String baseInstant = "";
    }

    void add(Commit commit, HoodieCommitMetadata metadata) {
        RecordedFiles.forEachWrite(
                metadata,
                (path, write) -> GroupFile.parse(Location.of(write.getPath()).name())
                        .filter(file -> RecordedFiles.isNeeded(file, write))
                        .ifPresent(file -> add(PartitionPaths.normalize(path), file, commit.completion())));
        RecordedFiles.replacedGroups(metadata)
                .forEach((path, fileIds) -> fileIds.forEach(fileId -> {
                    IndexedSlice.Group group = new IndexedSlice.Group(PartitionPaths.normalize(path), fileId);
                    replaced.add(group);
                    slices.remove(group);
                }));
    }

    void add(String partition, GroupFile file, String completion) {
        IndexedSlice.Group group = new IndexedSlice.Group(partition, file.fileId());
        if (replaced.contains(group)) {
            return;
        }
        Slice slice = slices.computeIfAbsent(group, absent -> new Slice());
        String time = file.isLog() ? completion : file.instant();
        if (time.compareTo(slice.baseInstant) >= 0) {
            slice.times.put(file.name(), time);
            if (!file.isLog()) {
                slice.baseInstant = time;
                slice.times.values().removeIf(other -> other.compareTo(time) < 0);
            }
        }
    }

    /** By partition. */
    ImmutableSetMultimap<String, String> names() {
        ImmutableSetMultimap.Builder<String, String> names = ImmutableSetMultimap.builder();
        slices.forEach((group, slice) -> names.putAll(group.partition(), slice.times.keySet()));
        return names.build();
    }
}
