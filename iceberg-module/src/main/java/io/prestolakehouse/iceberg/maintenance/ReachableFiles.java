package io.prestolakehouse.iceberg.maintenance;

import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** Walks every file that a table's metadata refers to, through any of its snapshots. */
public final class ReachableFiles {
    /** The library's reader of manifests would also want their partitions, whose columns may have been dropped. */
    private static final Schema STATUS_AND_PATH = new Schema(
            Types.NestedField.required(0, "status", Types.IntegerType.get()),
            Types.NestedField.required(2, "data_file", Types.StructType.of(DataFile.FILE_PATH)));

    private static final int DELETED = 2;

    private ReachableFiles() {}

    /**
     * Gives each file where it lies now, some more than once.
     *
     * @param onUnreadable hears of a manifest or manifest list that cannot be read; unless it throws, the walk goes on
     */
    public static void forEach(IcebergTable table, Consumer<Location> action, Consumer<RuntimeException> onUnreadable) {
        forEachInMetadata(table, action);
        Set<String> manifestsSeen = new HashSet<>();
        for (Snapshot snapshot : table.metadata().snapshots()) {
            for (ManifestFile manifest : manifests(table, snapshot, onUnreadable)) {
                try {
                    if (manifestsSeen.add(manifest.path())) {
                        forEachIn(table, manifest, action);
                    }
                } catch (RuntimeException e) {
                    onUnreadable.accept(e);
                }
            }
        }
    }

    /** The metadata file and the files that it names itself. This reads none. */
    static void forEachInMetadata(IcebergTable table, Consumer<Location> action) {
        Consumer<String> visit = whereItLies(table, action);
        TableMetadata metadata = table.metadata();
        visit.accept(metadata.metadataFileLocation());
        metadata.previousFiles().forEach(entry -> visit.accept(entry.file()));
        metadata.statisticsFiles().forEach(file -> visit.accept(file.path()));
        metadata.partitionStatisticsFiles().forEach(file -> visit.accept(file.path()));
        metadata.snapshots()
                .forEach(snapshot ->
                        Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(visit));
    }

    /** A manifest and the files that it names. Fails if it cannot be read. */
    public static void forEachIn(IcebergTable table, ManifestFile manifest, Consumer<Location> action) {
        whereItLies(table, action).accept(manifest.path());
        forEachEntry(table, manifest, false, action);
    }

    /** The files that the manifest's own snapshot removed. */
    public static void forEachRemovedIn(IcebergTable table, ManifestFile manifest, Consumer<Location> action) {
        forEachEntry(table, manifest, true, action);
    }

    private static void forEachEntry(
            IcebergTable table, ManifestFile manifest, boolean removed, Consumer<Location> action) {
        Consumer<String> visit = whereItLies(table, action);
        try (CloseableIterable<StructLike> entries = InternalData.read(
                        FileFormat.AVRO, table.fileIo().newInputFile(manifest))
                .project(STATUS_AND_PATH)
                .build()) {
            for (StructLike entry : entries) {
                if ((entry.get(0, Integer.class) == DELETED) == removed) {
                    visit.accept(entry.get(1, StructLike.class)
                            .get(0, CharSequence.class)
                            .toString());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes locations as the library spells them. */
    private static Consumer<String> whereItLies(IcebergTable table, Consumer<Location> action) {
        return recorded -> action.accept(table.actualLocation(Location.of(recorded)));
    }

    private static List<ManifestFile> manifests(
            IcebergTable table, Snapshot snapshot, Consumer<RuntimeException> onUnreadable) {
        try {
            return table.manifests(snapshot);
        } catch (RuntimeException e) {
            onUnreadable.accept(e);
            return List.of();
        }
    }
}
