package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.Maps;
import io.prestolakehouse.iceberg.maintenance.ReachableFiles;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;

/** Refuses files whose rows a table has already. Asked again before a commit, it reads only what is new. */
final class DuplicateFiles {
    private final Map<Location, SourceFile> files;
    private final boolean alsoRewritten;
    private final Set<String> manifestsSeen = new HashSet<>();
    private final Set<Long> snapshotsSeen = new HashSet<>();

    /** With {@code alsoRewritten}, a file counts whose rows a snapshot that has not expired has moved to other files. */
    DuplicateFiles(List<SourceFile> files, boolean alsoRewritten) {
        this.files = Maps.uniqueIndex(files, SourceFile::place);
        this.alsoRewritten = alsoRewritten;
    }

    void check(IcebergTable table) {
        Snapshot current = table.metadata().currentSnapshot();
        if (current == null) {
            return;
        }
        ReadWindow.forEach(
                table.manifests(current).stream()
                        .filter(manifest ->
                                manifest.content() == ManifestContent.DATA && manifestsSeen.add(manifest.path()))
                        .toList(),
                manifest -> findIn(table, manifest),
                found -> found.ifPresent(file -> {
                    throw duplicate(file, "is already in the table. Give a directory or a file that is new");
                }),
                table.context());
        if (alsoRewritten) {
            for (Snapshot snapshot : SnapshotUtil.ancestorsOf(current.snapshotId(), table.metadata()::snapshot)) {
                if (snapshotsSeen.add(snapshot.snapshotId())
                        && (DataOperations.REPLACE.equals(snapshot.operation())
                                || DataOperations.OVERWRITE.equals(snapshot.operation()))) {
                    checkRemovedBy(table, snapshot);
                }
            }
        }
    }

    private Optional<SourceFile> findIn(IcebergTable table, ManifestFile manifest) {
        List<SourceFile> found = new ArrayList<>();
        ReachableFiles.forEachIn(
                table, manifest, location -> find(table, location).ifPresent(found::add));
        return found.stream().findFirst();
    }

    private void checkRemovedBy(IcebergTable table, Snapshot snapshot) {
        Cancellation.check();
        for (ManifestFile manifest : table.manifests(snapshot)) {
            if (manifest.content() == ManifestContent.DATA
                    && manifest.hasDeletedFiles()
                    && Objects.equals(manifest.snapshotId(), snapshot.snapshotId())) {
                ReachableFiles.forEachRemovedIn(
                        table,
                        manifest,
                        location -> find(table, location).ifPresent(file -> {
                            throw duplicate(
                                    file,
                                    "was already in the table, until snapshot %d rewrote it. If its rows are gone, set check_duplicate_files to false"
                                            .formatted(snapshot.snapshotId()));
                        }));
            }
        }
    }

    private Optional<SourceFile> find(IcebergTable table, Location location) {
        return Optional.ofNullable(files.get(SourceFile.placeOf(location, table.storage())));
    }

    private static PrestoException duplicate(SourceFile file, String problem) {
        return new PrestoException(StandardErrorCode.ALREADY_EXISTS, "File " + file.location() + " " + problem);
    }
}
