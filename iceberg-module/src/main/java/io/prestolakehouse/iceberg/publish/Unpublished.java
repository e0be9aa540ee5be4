package io.prestolakehouse.iceberg.publish;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.prestolakehouse.iceberg.table.IcebergTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.SnapshotUtil;

/** Finds the snapshots that the main branch lacks: those that it neither descends from nor has picked. */
final class Unpublished {
    /** In the summary of a snapshot that publishes several. Iceberg's own property names only the last. */
    static final String SOURCES = "lakehouse.source-snapshot-ids";

    private final IcebergTable table;
    private final List<Snapshot> main;
    /** With the expired parent of the oldest. */
    private final Set<Long> ancestors = new HashSet<>();

    private final Set<String> picked = new HashSet<>();

    Unpublished(IcebergTable table) {
        this.table = table;
        this.main = Optional.ofNullable(table.metadata().currentSnapshot())
                .map(this::ancestry)
                .orElse(List.of());
        for (Snapshot snapshot : main) {
            ancestors.add(snapshot.snapshotId());
            Optional.ofNullable(snapshot.parentId()).ifPresent(ancestors::add);
            Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
            picked.add(summary.getOrDefault(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP, ""));
            picked.addAll(Splitter.on(',').splitToList(summary.getOrDefault(SOURCES, "")));
        }
    }

    /** The snapshot alone. Fails if it has been published, or may have been. */
    List<Snapshot> only(Snapshot snapshot) {
        if (isPublished(snapshot)) {
            throw refusal("snapshot %d has been published already".formatted(snapshot.snapshotId()));
        }
        if (!mainIsWhole()
                && Iterables.getLast(main).timestampMillis() >= snapshot.timestampMillis()
                && ancestry(snapshot).stream().noneMatch(this::forksFromMain)) {
            throw expired();
        }
        return List.of(snapshot);
    }

    /** Those that led to the snapshot since it forked from the main branch, the oldest first. */
    List<Snapshot> upTo(Snapshot head) {
        List<Snapshot> own = ancestry(head).stream()
                .takeWhile(snapshot -> !ancestors.contains(snapshot.snapshotId()))
                .toList();
        if (!own.isEmpty() && !forksFromMain(Iterables.getLast(own))) {
            throw expired();
        }
        return Lists.reverse(own).stream()
                .filter(snapshot -> !isPublished(snapshot))
                .toList();
    }

    PrestoException expired() {
        return refusal(
                "some history since the branch forked has expired, so what it changed and what was published is unknown. Copy its rows with INSERT or MERGE");
    }

    PrestoException refusal(String reason) {
        return new PrestoException(
                StandardErrorCode.INVALID_ARGUMENTS,
                "Cannot cherry-pick in table %s: %s".formatted(table.name(), reason));
    }

    private boolean isPublished(Snapshot snapshot) {
        return ancestors.contains(snapshot.snapshotId()) || picked.contains(Long.toString(snapshot.snapshotId()));
    }

    private boolean forksFromMain(Snapshot snapshot) {
        return snapshot.parentId() == null ? mainIsWhole() : ancestors.contains(snapshot.parentId());
    }

    private boolean mainIsWhole() {
        return main.isEmpty() || Iterables.getLast(main).parentId() == null;
    }

    /** The newest first, as far as they have not expired. */
    private List<Snapshot> ancestry(Snapshot head) {
        return ImmutableList.copyOf(SnapshotUtil.ancestorsOf(head.snapshotId(), table.metadata()::snapshot));
    }
}
