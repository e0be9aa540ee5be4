package io.prestolakehouse.iceberg.inspect;

import static java.util.Objects.requireNonNull;

import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.spi.storage.Location;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** An entry of a manifest, live or deleted. The library shows these only as rows of its own metadata table. */
record ManifestEntry(
        int status,
        @Nullable Long snapshotId,
        @Nullable Long sequenceNumber,
        @Nullable Long fileSequenceNumber,
        ListedFile file) {
    /** What an entry says of its file. */
    record ListedFile(
            int content,
            Location location,
            String format,
            long bytes,
            Metrics metrics,
            @Nullable ByteBuffer keyMetadata,
            @Nullable List<Long> splitOffsets,
            @Nullable List<Integer> equalityIds) {
        static ListedFile of(ContentFile<?> file) {
            return new ListedFile(
                    file.content().id(),
                    ContentFiles.location(file),
                    file.format().name(),
                    file.fileSizeInBytes(),
                    new Metrics(
                            file.recordCount(),
                            file.columnSizes(),
                            file.valueCounts(),
                            file.nullValueCounts(),
                            file.nanValueCounts(),
                            file.lowerBounds(),
                            file.upperBounds()),
                    file.keyMetadata(),
                    file.splitOffsets(),
                    file.equalityFieldIds());
        }
    }

    /** Copies all values, since the library fills the same row again. */
    static ManifestEntry of(Types.StructType type, StructLike values) {
        Row entry = new Row(type, values);
        Row file =
                new Row(type.field("data_file").type().asStructType(), entry.required("data_file", StructLike.class));
        return new ManifestEntry(
                entry.required("status", Integer.class),
                entry.get("snapshot_id", Long.class),
                entry.get("sequence_number", Long.class),
                entry.get("file_sequence_number", Long.class),
                new ListedFile(
                        file.required("content", Integer.class),
                        Location.of(file.required("file_path", Object.class).toString()),
                        file.required("file_format", Object.class).toString(),
                        file.required("file_size_in_bytes", Long.class),
                        new Metrics(
                                file.required("record_count", Long.class),
                                file.map("column_sizes", Long.class::cast),
                                file.map("value_counts", Long.class::cast),
                                file.map("null_value_counts", Long.class::cast),
                                file.map("nan_value_counts", Long.class::cast),
                                file.map("lower_bounds", bound -> ByteBuffers.copy((ByteBuffer) bound)),
                                file.map("upper_bounds", bound -> ByteBuffers.copy((ByteBuffer) bound))),
                        ByteBuffers.copy(file.get("key_metadata", ByteBuffer.class)),
                        file.list("split_offsets", Long.class),
                        file.list("equality_ids", Integer.class)));
    }

    private record Row(Types.StructType type, StructLike values) {
        <T> @Nullable T get(String name, Class<T> kind) {
            return kind.cast(values.get(type.fields().indexOf(type.field(name)), Object.class));
        }

        <T> T required(String name, Class<T> kind) {
            return requireNonNull(get(name, kind), name);
        }

        <T> @Nullable List<T> list(String name, Class<T> kind) {
            List<?> list = get(name, List.class);
            return list == null ? null : list.stream().map(kind::cast).toList();
        }

        <T> @Nullable Map<Integer, T> map(String name, Function<Object, T> copy) {
            Map<?, ?> map = get(name, Map.class);
            if (map == null) {
                return null;
            }
            Map<Integer, T> copied = new TreeMap<>();
            map.forEach((id, value) -> copied.put((Integer) id, copy.apply(value)));
            return copied;
        }
    }
}
