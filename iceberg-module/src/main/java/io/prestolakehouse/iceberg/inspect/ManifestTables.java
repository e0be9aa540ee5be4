package io.prestolakehouse.iceberg.inspect;

import static io.prestolakehouse.spi.format.read.MetadataTable.listOf;
import static io.prestolakehouse.spi.schema.DataType.BOOLEAN;
import static io.prestolakehouse.spi.schema.DataType.INTEGER;
import static io.prestolakehouse.spi.schema.DataType.LONG;
import static io.prestolakehouse.spi.schema.DataType.STRING;

import com.google.common.collect.Lists;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** {@code $manifests} and {@code $all_manifests}. */
final class ManifestTables {
    private static final DataType SUMMARY = new DataType.Struct(List.of(
            Field.optional(0, "contains_null", BOOLEAN),
            Field.optional(1, "lower_bound", STRING),
            Field.optional(2, "upper_bound", STRING)));

    private ManifestTables() {}

    static MetadataTable manifests(SnapshotFiles snapshot) {
        return manifestColumns(MetadataTable.of(snapshot::manifests), Function.identity(), snapshot.table())
                .build();
    }

    /** A manifest has a row for each snapshot that lists it. */
    static MetadataTable allManifests(IcebergTable table, List<Snapshot> snapshots) {
        record Listed(ManifestFile manifest, long snapshotId) {}
        Supplier<Stream<Listed>> rows = () -> SnapshotFiles.oneAtATime(
                snapshots.stream(),
                snapshot -> Lists.transform(
                        table.manifests(snapshot), manifest -> new Listed(manifest, snapshot.snapshotId())));
        return manifestColumns(MetadataTable.of(rows), Listed::manifest, table)
                .column("content", INTEGER, row -> row.manifest().content().id())
                .column("reference_snapshot_id", LONG, Listed::snapshotId)
                .build();
    }

    private static <T> MetadataTable.Builder<T> manifestColumns(
            MetadataTable.Builder<T> columns, Function<T, ManifestFile> of, IcebergTable table) {
        return columns.column(
                        "path",
                        STRING,
                        row -> table.actualLocation(Location.of(of.apply(row).path()))
                                .toString())
                .column("length", LONG, row -> of.apply(row).length())
                .column("partition_spec_id", INTEGER, row -> of.apply(row).partitionSpecId())
                .column("added_snapshot_id", LONG, row -> of.apply(row).snapshotId())
                .column("added_data_files_count", INTEGER, row -> of.apply(row).addedFilesCount())
                .column(
                        "existing_data_files_count",
                        INTEGER,
                        row -> of.apply(row).existingFilesCount())
                .column(
                        "deleted_data_files_count",
                        INTEGER,
                        row -> of.apply(row).deletedFilesCount())
                .column(
                        "partitions",
                        listOf(SUMMARY),
                        row -> summaries(
                                of.apply(row),
                                table.metadata().spec(of.apply(row).partitionSpecId())));
    }

    private static @Nullable List<List<@Nullable Object>> summaries(ManifestFile manifest, PartitionSpec spec) {
        if (manifest.partitions() == null) {
            return null;
        }
        List<List<@Nullable Object>> summaries = new ArrayList<>();
        for (ManifestFile.PartitionFieldSummary summary : manifest.partitions()) {
            Transform<?, ?> transform = spec.fields().get(summaries.size()).transform();
            Type type = spec.partitionType().fields().get(summaries.size()).type();
            summaries.add(Arrays.asList(
                    summary.containsNull(),
                    text(transform, type, summary.lowerBound()),
                    text(transform, type, summary.upperBound())));
        }
        return summaries;
    }

    static <T> @Nullable String text(Transform<?, T> transform, Type type, @Nullable ByteBuffer bound) {
        return bound == null ? null : transform.toHumanString(type, Conversions.<T>fromByteBuffer(type, bound));
    }
}
