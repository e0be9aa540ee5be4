package io.prestolakehouse.runtime.inspect;

import static io.prestolakehouse.spi.format.read.MetadataTable.INSTANT_MILLIS;
import static io.prestolakehouse.spi.format.read.MetadataTable.listOf;
import static io.prestolakehouse.spi.format.read.MetadataTable.mapOf;
import static io.prestolakehouse.spi.schema.DataType.BINARY;
import static io.prestolakehouse.spi.schema.DataType.BOOLEAN;
import static io.prestolakehouse.spi.schema.DataType.INTEGER;
import static io.prestolakehouse.spi.schema.DataType.LONG;
import static io.prestolakehouse.spi.schema.DataType.STRING;

import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.storage.Location;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The metadata tables that have the same columns in every format, so that one query serves all. {@link PartitionsTable} is
 * one more. What a format does not know is NULL.
 */
public final class CommonTables {
    private CommonTables() {}

    /** A row of {@code $snapshots}. */
    public record SnapshotRow(
            @Nullable Long committedAtMillis,
            long id,
            @Nullable Long parentId,
            @Nullable String operation,
            @Nullable Location manifestList,
            @Nullable Map<String, String> summary,
            @Nullable Boolean readable) {}

    /** A row of {@code $refs}. */
    public record RefRow(
            String name,
            RefKind kind,
            long snapshotId,
            @Nullable Long maxAgeMillis,
            @Nullable Integer minSnapshots,
            @Nullable Long maxSnapshotAgeMillis) {}

    /** A row of {@code $files}. */
    public record FileRow(
            Location location,
            String format,
            @Nullable Long records,
            long bytes,
            ColumnMetrics columns,
            @Nullable ByteBuffer keyMetadata,
            @Nullable List<Long> splitOffsets) {}

    /** A file of any kind. {@code content} is Iceberg's number for the kind, and null for one that Iceberg lacks. */
    public record ContentFileRow(
            @Nullable Integer content,
            FileRow file,
            @Nullable List<Integer> equalityIds) {}

    /** A row of {@code $delete_files}. It names a data file if it changes just that one. */
    public record DeleteFileRow(
            ContentFileRow file, @Nullable Location referencedDataFile) {}

    /** What is known about the columns of a file, each by its number. */
    public record ColumnMetrics(
            @Nullable Map<Integer, Long> sizes,
            @Nullable Map<Integer, Long> values,
            @Nullable Map<Integer, Long> nulls,
            @Nullable Map<Integer, Long> nans,
            @Nullable Map<Integer, @Nullable String> lowerBounds,
            @Nullable Map<Integer, @Nullable String> upperBounds) {
        public static final ColumnMetrics UNKNOWN = new ColumnMetrics(null, null, null, null, null, null);
    }

    /** {@code supported} says of a key whether SQL has a table property for it. */
    public static MetadataTable properties(Map<String, String> properties, Predicate<String> supported) {
        return MetadataTable.of(() -> new TreeMap<>(properties).entrySet().stream())
                .column("key", STRING, Map.Entry::getKey)
                .column("value", STRING, Map.Entry::getValue)
                .column("is_supported_by_presto", BOOLEAN, property -> supported.test(property.getKey()))
                .build();
    }

    public static MetadataTable snapshots(Supplier<Stream<SnapshotRow>> rows) {
        return MetadataTable.of(rows)
                .column("committed_at", INSTANT_MILLIS, SnapshotRow::committedAtMillis)
                .column("snapshot_id", LONG, SnapshotRow::id)
                .column("parent_id", LONG, SnapshotRow::parentId)
                .column("operation", STRING, SnapshotRow::operation)
                .column("manifest_list", STRING, snapshot -> Objects.toString(snapshot.manifestList(), null))
                .column("summary", mapOf(STRING, STRING), SnapshotRow::summary)
                .column("is_readable", BOOLEAN, SnapshotRow::readable)
                .build();
    }

    public static MetadataTable refs(Supplier<Stream<RefRow>> rows) {
        return MetadataTable.of(rows)
                .column("name", STRING, RefRow::name)
                .column("type", STRING, ref -> ref.kind().name())
                .column("snapshot_id", LONG, RefRow::snapshotId)
                .column("max_reference_age_in_ms", LONG, RefRow::maxAgeMillis)
                .column("min_snapshots_to_keep", LONG, RefRow::minSnapshots)
                .column("max_snapshot_age_in_ms", LONG, RefRow::maxSnapshotAgeMillis)
                .build();
    }

    /** It lists no delete files, so {@code content} and {@code equality_ids} never vary. */
    public static MetadataTable files(Supplier<Stream<FileRow>> rows) {
        return fileColumns(MetadataTable.of(rows), file -> new ContentFileRow(0, file, null))
                .build();
    }

    public static MetadataTable deleteFiles(Supplier<Stream<DeleteFileRow>> rows) {
        return fileColumns(MetadataTable.of(rows), DeleteFileRow::file)
                .column("referenced_data_file", STRING, row -> Objects.toString(row.referencedDataFile(), null))
                .build();
    }

    /** Adds the columns of {@code $files} to a table whose rows each have a file. */
    public static <T> MetadataTable.Builder<T> fileColumns(
            MetadataTable.Builder<T> table, Function<T, ContentFileRow> of) {
        DataType counts = mapOf(INTEGER, LONG);
        Function<T, FileRow> file = of.andThen(ContentFileRow::file);
        Function<T, ColumnMetrics> metrics = file.andThen(FileRow::columns);
        return table.column("content", INTEGER, row -> of.apply(row).content())
                .column("file_path", STRING, row -> file.apply(row).location().toString())
                .column("file_format", STRING, row -> file.apply(row).format())
                .column("record_count", LONG, row -> file.apply(row).records())
                .column("file_size_in_bytes", LONG, row -> file.apply(row).bytes())
                .column("column_sizes", counts, row -> metrics.apply(row).sizes())
                .column("value_counts", counts, row -> metrics.apply(row).values())
                .column("null_value_counts", counts, row -> metrics.apply(row).nulls())
                .column("nan_value_counts", counts, row -> metrics.apply(row).nans())
                .column(
                        "lower_bounds",
                        mapOf(INTEGER, STRING),
                        row -> metrics.apply(row).lowerBounds())
                .column(
                        "upper_bounds",
                        mapOf(INTEGER, STRING),
                        row -> metrics.apply(row).upperBounds())
                .column("key_metadata", BINARY, row -> file.apply(row).keyMetadata())
                .column("split_offsets", listOf(LONG), row -> file.apply(row).splitOffsets())
                .column("equality_ids", listOf(INTEGER), row -> of.apply(row).equalityIds());
    }
}
