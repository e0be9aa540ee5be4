package io.prestolakehouse.hudi.write;

import com.facebook.presto.spi.ConnectorSession;
import com.google.common.collect.Maps;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.rewrite.LiveFile;
import io.prestolakehouse.core.rewrite.Rewrite;
import io.prestolakehouse.core.rewrite.RewriteKind;
import io.prestolakehouse.core.rewrite.Upkeep;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.StorageEntry;
import io.prestolakehouse.core.table.Snapshot;
import io.prestolakehouse.hudi.commit.Target;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The file slices of a Hudi table's present. */
public final class HudiUpkeep implements Upkeep {
    private final Target target;
    private final Timeline timeline;
    private final Snapshot snapshot;

    public HudiUpkeep(Target target, Timeline timeline, Snapshot snapshot) {
        this.target = target;
        this.timeline = timeline;
        this.snapshot = snapshot;
    }

    @Override
    public Snapshot snapshot() {
        return snapshot;
    }

    @Override
    public Stream<LiveFile> files(TableFilter partitions, List<Field> boundsOf, QueryContext context) {
        return snapshot.planWithBounds(
                        partitions,
                        boundsOf,
                        partitions.conditions().isEmpty() ? context : Target.withoutIndexes(context))
                .map(this::describe);
    }

    @Override
    public long targetFileBytes() {
        return NewGroups.TARGET_FILE_BYTES;
    }

    @Override
    public Optional<String> ownOrder() {
        return Optional.empty();
    }

    @Override
    public Map<String, String> properties() {
        return Maps.fromProperties(timeline.config().getProps());
    }

    @Override
    public Rewrite rewrite(RewriteKind kind, ConnectorSession session) {
        return new WritableHudiTable(target, timeline, snapshot).rewrite();
    }

    private LiveFile describe(ScanTask task) {
        List<SliceDetails.Log> logs =
                Json.read(task.details(), SliceDetails.class).logs();
        long logBytes = logs.stream()
                .mapToLong(log -> log.committedLength() > 0
                        ? log.committedLength()
                        : target.mount()
                                .stat(log.path())
                                .map(StorageEntry::length)
                                .orElse(0L))
                .sum();
        String location = SliceFiles.location(task);
        return new LiveFile(
                task,
                target.partitionOf(location),
                logBytes,
                logs.isEmpty() ? OptionalLong.of(0) : OptionalLong.empty(),
                !logs.isEmpty(),
                WriteTokens.tagOf(Locations.name(location)));
    }
}
