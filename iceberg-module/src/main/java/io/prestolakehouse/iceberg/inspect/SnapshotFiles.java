package io.prestolakehouse.iceberg.inspect;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.table.IcebergTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** The manifests and files of one snapshot, or of a table before its first. It holds one manifest at a time. */
record SnapshotFiles(IcebergTable table, Optional<Snapshot> snapshot) {
    /** A stream's {@code flatMap} would make all parts at once for an iterator. */
    static <P, T> Stream<T> oneAtATime(Stream<P> parts, Function<P, List<T>> read) {
        return Streams.stream(Iterators.concat(
                Iterators.transform(parts.iterator(), part -> read.apply(part).iterator())));
    }

    Stream<ManifestFile> manifests() {
        return snapshot.stream().flatMap(chosen -> table.manifests(chosen).stream());
    }

    /** With their statistics. */
    Stream<DataFile> dataFiles() {
        return oneAtATime(
                manifests(ManifestContent.DATA),
                manifest -> all(ManifestFiles.read(
                        manifest, table.fileIo(), table.metadata().specsById())));
    }

    Stream<DeleteFile> deleteFiles() {
        return oneAtATime(
                manifests(ManifestContent.DELETES),
                manifest -> all(ManifestFiles.readDeleteManifest(
                        manifest, table.fileIo(), table.metadata().specsById())));
    }

    Stream<ManifestEntry> entries() {
        // The library would not notice a manifest list that is cut short.
        if (manifests().findAny().isEmpty()) {
            return Stream.empty();
        }
        if (manifests()
                .anyMatch(manifest -> manifest.addedFilesCount() == null || manifest.existingFilesCount() == null)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Table %s lists manifests without their counts of files, which Iceberg's library needs for $entries. Use $files"
                            .formatted(table.name()));
        }
        TableScan scan = MetadataTableUtils.createMetadataTableInstance(
                        new BaseTable(
                                new StaticTableOperations(table.metadata(), table.fileIo(), null),
                                table.name().toString(),
                                report -> {}),
                        MetadataTableType.ENTRIES)
                .newScan()
                .useSnapshot(snapshot.orElseThrow().snapshotId())
                .select("status", "snapshot_id", "sequence_number", "file_sequence_number", "data_file");
        Types.StructType type = scan.schema().asStruct();
        return oneAtATime(
                all(scan.planFiles()).stream(),
                manifest -> all(
                        CloseableIterable.transform(manifest.asDataTask().rows(), row -> ManifestEntry.of(type, row))));
    }

    private Stream<ManifestFile> manifests(ManifestContent content) {
        return manifests().filter(manifest -> manifest.content() == content);
    }

    private static <T> List<T> all(CloseableIterable<T> items) {
        try (items) {
            return ImmutableList.copyOf(items);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
