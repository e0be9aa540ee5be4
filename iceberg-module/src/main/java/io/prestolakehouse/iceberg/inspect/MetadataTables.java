package io.prestolakehouse.iceberg.inspect;

import static io.prestolakehouse.spi.format.read.MetadataTable.INSTANT_MILLIS;
import static io.prestolakehouse.spi.schema.DataType.BOOLEAN;
import static io.prestolakehouse.spi.schema.DataType.INTEGER;
import static io.prestolakehouse.spi.schema.DataType.LONG;
import static io.prestolakehouse.spi.schema.DataType.STRING;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.runtime.inspect.CommonTables;
import io.prestolakehouse.spi.format.TableProperty;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Finds a metadata table by name, and makes those that come from the metadata file alone. */
public final class MetadataTables {
    private static final ImmutableMap<String, Function<IcebergTable, MetadataTable>> OF_TABLE = ImmutableMap.of(
            "properties",
            table -> properties(table.metadata()),
            "history",
            table -> history(table.metadata()),
            "snapshots",
            table -> snapshots(table, table.metadata().snapshots()),
            "all_manifests",
            table -> ManifestTables.allManifests(table, table.metadata().snapshots()),
            "refs",
            table -> refs(table.metadata()),
            "metadata_log_entries",
            MetadataTables::metadataLog);
    /** For a branch or tag, from its ancestors with the oldest first. */
    private static final ImmutableMap<String, BiFunction<IcebergTable, List<Snapshot>, MetadataTable>> OF_REF =
            ImmutableMap.of(
                    "history", (table, ancestors) -> history(ancestors),
                    "snapshots", MetadataTables::snapshots,
                    "all_manifests", ManifestTables::allManifests);

    private static final ImmutableMap<String, Function<SnapshotFiles, MetadataTable>> OF_SNAPSHOT = ImmutableMap.of(
            "manifests", ManifestTables::manifests,
            "files", snapshot -> new FileTables(snapshot).files(),
            "delete_files", snapshot -> new FileTables(snapshot).deleteFiles(),
            "entries", snapshot -> new FileTables(snapshot).entries(),
            "partitions", IcebergPartitionsTable::table);

    private record HistoryRow(
            long millis, long snapshotId, @Nullable Long parentId, boolean currentAncestor) {}

    private MetadataTables() {}

    public static Set<String> names() {
        return Sets.union(OF_TABLE.keySet(), OF_SNAPSHOT.keySet());
    }

    public static Optional<MetadataTable> find(IcebergTable table, TableSelection selection) {
        String name = selection.variant().orElse("");
        if (OF_REF.containsKey(name)
                && selection
                        .version()
                        .filter(version -> version.kind() == Version.Kind.NAME)
                        .isPresent()) {
            List<Snapshot> ancestors = ImmutableList.copyOf(SnapshotUtil.ancestorsOf(
                            table.resolve(selection).orElseThrow().snapshotId(), table.metadata()::snapshot))
                    .reverse();
            return Optional.ofNullable(OF_REF.get(name)).map(maker -> maker.apply(table, ancestors));
        }
        if (OF_TABLE.containsKey(name) && selection.version().isPresent()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "$%s of table %s is about all its snapshots, and takes no version".formatted(name, table.name()));
        }
        if (OF_SNAPSHOT.containsKey(name)) {
            table.checkPlannedByClient("reading $" + name);
        }
        return Optional.ofNullable(OF_TABLE.get(name))
                .map(maker -> maker.apply(table))
                .or(() -> Optional.ofNullable(OF_SNAPSHOT.get(name))
                        .map(maker -> maker.apply(new SnapshotFiles(table, table.resolve(selection)))));
    }

    private static MetadataTable properties(TableMetadata metadata) {
        Set<String> known =
                IcebergProperties.ALL.stream().map(TableProperty::name).collect(Collectors.toSet());
        return CommonTables.properties(metadata.properties(), known::contains);
    }

    private static MetadataTable history(TableMetadata metadata) {
        Set<Long> ancestors = Set.copyOf(SnapshotUtil.ancestorIds(metadata.currentSnapshot(), metadata::snapshot));
        return history(() -> metadata.snapshotLog().stream()
                .map(entry -> new HistoryRow(
                        entry.timestampMillis(),
                        entry.snapshotId(),
                        Optional.ofNullable(metadata.snapshot(entry.snapshotId()))
                                .map(Snapshot::parentId)
                                .orElse(null),
                        ancestors.contains(entry.snapshotId()))));
    }

    /** Only the main branch has a log, so the times are those of the commits. */
    private static MetadataTable history(List<Snapshot> ancestors) {
        return history(() -> ancestors.stream()
                .map(snapshot ->
                        new HistoryRow(snapshot.timestampMillis(), snapshot.snapshotId(), snapshot.parentId(), true)));
    }

    private static MetadataTable history(Supplier<Stream<HistoryRow>> rows) {
        return MetadataTable.of(rows)
                .column("made_current_at", INSTANT_MILLIS, HistoryRow::millis)
                .column("snapshot_id", LONG, HistoryRow::snapshotId)
                .column("parent_id", LONG, HistoryRow::parentId)
                .column("is_current_ancestor", BOOLEAN, HistoryRow::currentAncestor)
                .build();
    }

    private static MetadataTable snapshots(IcebergTable table, List<Snapshot> snapshots) {
        return CommonTables.snapshots(() -> {
            ManifestLists lists = new ManifestLists(table);
            return snapshots.stream().map(snapshot -> {
                Optional<Location> list = Optional.ofNullable(snapshot.manifestListLocation())
                        .map(Location::of)
                        .map(table::actualLocation);
                return new CommonTables.SnapshotRow(
                        snapshot.timestampMillis(),
                        snapshot.snapshotId(),
                        snapshot.parentId(),
                        snapshot.operation(),
                        list.orElse(null),
                        snapshot.summary(),
                        lists.isReadable(list));
            });
        });
    }

    private static MetadataTable refs(TableMetadata metadata) {
        return CommonTables.refs(() -> metadata.refs().entrySet().stream().map(named -> {
            SnapshotRef ref = named.getValue();
            return new CommonTables.RefRow(
                    named.getKey(),
                    ref.isBranch() ? RefKind.BRANCH : RefKind.TAG,
                    ref.snapshotId(),
                    ref.maxRefAgeMs(),
                    ref.minSnapshotsToKeep(),
                    ref.maxSnapshotAgeMs());
        }));
    }

    private static MetadataTable metadataLog(IcebergTable table) {
        TableMetadata metadata = table.metadata();
        record Entry(long millis, Location file, Optional<Snapshot> latest) {}
        Supplier<Stream<Entry>> entries = () -> Stream.concat(
                metadata.previousFiles().stream()
                        .map(file -> new Entry(
                                file.timestampMillis(),
                                table.actualLocation(Location.of(file.file())),
                                table.history().currentAt(file.timestampMillis()))),
                Stream.of(new Entry(
                        metadata.lastUpdatedMillis(),
                        MetadataFiles.locationOf(metadata),
                        Optional.ofNullable(metadata.currentSnapshot()))));
        return MetadataTable.of(entries)
                .column("timestamp", INSTANT_MILLIS, Entry::millis)
                .column("file", STRING, entry -> entry.file().toString())
                .column(
                        "latest_snapshot_id",
                        LONG,
                        entry -> entry.latest().map(Snapshot::snapshotId).orElse(null))
                .column(
                        "latest_schema_id",
                        INTEGER,
                        entry -> entry.latest().map(Snapshot::schemaId).orElse(null))
                .column(
                        "latest_sequence_number",
                        LONG,
                        entry -> entry.latest().map(Snapshot::sequenceNumber).orElse(null))
                .build();
    }
}
