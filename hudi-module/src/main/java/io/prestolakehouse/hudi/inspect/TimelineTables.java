package io.prestolakehouse.hudi.inspect;

import static io.prestolakehouse.spi.format.read.MetadataTable.INSTANT_MILLIS;
import static io.prestolakehouse.spi.schema.DataType.BOOLEAN;
import static io.prestolakehouse.spi.schema.DataType.STRING;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.plan.ReadableVersions;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.Tags;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.hudi.timeline.TimelineVersions;
import io.prestolakehouse.runtime.inspect.CommonTables;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.write.RefKind;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.jspecify.annotations.Nullable;

/** {@code $timeline}, {@code $snapshots} and {@code $refs}. */
public record TimelineTables(Timeline timeline, TimelineVersions clock) {
    private record Entry(HoodieInstant instant, boolean archived) {}

    /** Every action in its latest state, the archived ones too. */
    public MetadataTable instants() {
        return MetadataTable.of(() -> timeline.tableStorage().call(this::entries).stream())
                .column("instant", STRING, entry -> entry.instant().requestedTime())
                .column("action", STRING, entry -> entry.instant().getAction())
                .column("state", STRING, entry -> entry.instant().getState().name())
                .column(
                        "requested_at",
                        INSTANT_MILLIS,
                        entry -> millis(entry.instant().requestedTime()))
                .column(
                        "completed_at",
                        INSTANT_MILLIS,
                        entry -> entry.instant().isCompleted()
                                ? millis(Timeline.completionOf(timeline.metaClient(), entry.instant()))
                                : null)
                .column("archived", BOOLEAN, Entry::archived)
                .build();
    }

    /** The commits of the active timeline, in the words of Iceberg's snapshots. */
    public MetadataTable snapshots() {
        List<Commit> commits = timeline.activeCommits();
        Supplier<ReadableVersions> readable =
                Suppliers.memoize(() -> timeline.tableStorage().call(() -> new ReadableVersions(timeline)));
        return CommonTables.snapshots(() -> IntStream.range(0, commits.size()).mapToObj(index -> {
            Commit commit = commits.get(index);
            HoodieCommitMetadata metadata = timeline.metadata(commit);
            // Between a savepointed commit and the next active one lie archived ones.
            boolean hasParent = index > 0 && commits.get(index - 1).instant().compareTo(timeline.start()) >= 0;
            return new CommonTables.SnapshotRow(
                    millis(commit.completion()),
                    Long.parseLong(commit.instant()),
                    hasParent ? Long.valueOf(commits.get(index - 1).instant()) : null,
                    operation(commit, metadata),
                    timeline.location(commit),
                    summary(commit, metadata),
                    readable.get().contains(index));
        }));
    }

    /** The savepoints, and the last commit as the only branch. */
    public MetadataTable refs() {
        return CommonTables.refs(() -> Stream.concat(
                TableState.present(timeline)
                        .last()
                        .map(last -> ref(Tags.MAIN, RefKind.BRANCH, last.instant()))
                        .stream(),
                timeline
                        .tableStorage()
                        .call(() -> Tags.all(timeline.tableStorage(), timeline.metaClient()))
                        .entrySet()
                        .stream()
                        .map(tag -> ref(tag.getKey(), RefKind.TAG, tag.getValue()))));
    }

    private static CommonTables.RefRow ref(String name, RefKind kind, String instant) {
        return new CommonTables.RefRow(name, kind, Long.parseLong(instant), null, null, null);
    }

    private Collection<Entry> entries() {
        // An instant is in both places while it is being archived, and a savepoint has the time of its commit.
        Map<String, Entry> entries = new TreeMap<>();
        Function<HoodieInstant, String> key = instant -> instant.requestedTime() + " " + instant.getAction();
        timeline.metaClient()
                .getArchivedTimeline("", false)
                .getInstantsAsStream()
                .filter(HoodieInstant::isCompleted)
                .forEach(instant -> entries.put(key.apply(instant), new Entry(instant, true)));
        timeline.metaClient()
                .getActiveTimeline()
                .getInstantsAsStream()
                .forEach(instant -> entries.put(key.apply(instant), new Entry(instant, false)));
        return entries.values();
    }

    private String operation(Commit commit, HoodieCommitMetadata metadata) {
        if (timeline.onlyRewrites(commit)) {
            return "replace";
        }
        boolean adds = sum(metadata, write -> write.getNumInserts() + write.getNumUpdateWrites()) > 0;
        boolean removes =
                replacedGroups(metadata) + sum(metadata, write -> write.getNumDeletes() + write.getNumUpdateWrites())
                        > 0;
        if (!removes) {
            return "append";
        }
        return adds ? "overwrite" : "delete";
    }

    private Map<String, String> summary(Commit commit, HoodieCommitMetadata metadata) {
        Map<String, Object> summary = new TreeMap<>();
        summary.put("added-data-files", sum(metadata, write -> 1));
        summary.put("added-records", sum(metadata, HoodieWriteStat::getNumWrites));
        summary.put("added-files-size", sum(metadata, HoodieWriteStat::getTotalWriteBytes));
        summary.put(
                "changed-partition-count",
                Sets.union(
                                metadata.getPartitionToWriteStats().keySet(),
                                replaced(metadata).keySet())
                        .size());
        summary.put("hudi.action", commit.source().getAction());
        summary.put(
                "hudi.operation",
                Objects.requireNonNullElse(metadata.getOperationType(), WriteOperationType.UNKNOWN)
                        .value());
        summary.put("hudi.inserted-records", sum(metadata, HoodieWriteStat::getNumInserts));
        summary.put("hudi.updated-records", sum(metadata, HoodieWriteStat::getNumUpdateWrites));
        summary.put("hudi.deleted-records", sum(metadata, HoodieWriteStat::getNumDeletes));
        summary.put("hudi.replaced-file-groups", replacedGroups(metadata));
        Optional.ofNullable(metadata.getMetadata(Timeline.ROLLED_BACK_TO))
                .ifPresent(target -> summary.put(Timeline.ROLLED_BACK_TO, target));
        return Maps.transformValues(summary, String::valueOf);
    }

    private static long sum(HoodieCommitMetadata metadata, ToLongFunction<HoodieWriteStat> count) {
        return metadata.getWriteStats().stream().mapToLong(count).sum();
    }

    private static long replacedGroups(HoodieCommitMetadata metadata) {
        return replaced(metadata).values().stream().mapToLong(List::size).sum();
    }

    private static Map<String, List<String>> replaced(HoodieCommitMetadata metadata) {
        return metadata instanceof HoodieReplaceCommitMetadata replace
                ? replace.getPartitionToReplaceFileIds()
                : Map.of();
    }

    private @Nullable Long millis(String time) {
        OptionalLong millis = clock.millisOf(time);
        return millis.isPresent() ? millis.getAsLong() : null;
    }
}
