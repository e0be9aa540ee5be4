package io.prestolakehouse.hudi.undo;

import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.plan.RecordedFiles;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;

/** Finds the file groups that hold other rows now than in an earlier state of their table. */
final class ChangedGroups {
    private ChangedGroups() {}

    /** Their ids by partition. Those that were only compacted, or clustered with unchanged ones, are left out. */
    static Map<String, Set<String>> since(TableState state) {
        Timeline timeline = state.timeline();
        Map<String, Set<String>> changed = new TreeMap<>();
        Map<String, List<Set<String>>> clustered = new HashMap<>();
        for (Commit commit : state.laterCommits().stream()
                .sorted(Comparator.comparing(Commit::instant))
                .toList()) {
            HoodieCommitMetadata metadata = timeline.metadata(commit);
            touchedBy(metadata).forEach((partition, fileIds) -> {
                if (!Timeline.onlyRewrites(metadata)) {
                    changed.computeIfAbsent(partition, absent -> new TreeSet<>())
                            .addAll(fileIds);
                } else if (metadata instanceof HoodieReplaceCommitMetadata) {
                    clustered
                            .computeIfAbsent(partition, absent -> new ArrayList<>())
                            .add(fileIds);
                }
            });
        }
        changed.forEach((partition, fileIds) -> addMixed(fileIds, clustered.getOrDefault(partition, List.of())));
        return changed;
    }

    /** A clustering mixes the rows of all its groups, so if one of them goes back, all must. */
    private static void addMixed(Set<String> changed, List<Set<String>> clusterings) {
        int known;
        do {
            known = changed.size();
            clusterings.stream()
                    .filter(mixed -> !Collections.disjoint(changed, mixed))
                    .forEach(changed::addAll);
        } while (changed.size() > known);
    }

    /** By partition, the ids of those that it wrote or replaced. */
    static Map<String, Set<String>> touchedBy(HoodieCommitMetadata commit) {
        Map<String, Set<String>> groups = new HashMap<>();
        Function<String, Set<String>> in =
                path -> groups.computeIfAbsent(PartitionPaths.normalize(path), absent -> new HashSet<>());
        RecordedFiles.forEachWrite(commit, (path, write) -> in.apply(path).add(write.getFileId()));
        RecordedFiles.replacedGroups(commit)
                .forEach((path, fileIds) -> in.apply(path).addAll(fileIds));
        return groups;
    }
}
