package io.prestolakehouse.iceberg.relocate;

import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/** Writes a moved table's manifests and manifest lists again with the new paths, each once. */
final class RelocatedManifests {
    private static final int DELETED = 2;

    record ManifestCopy(Location location, long length) {}

    private final IcebergTable table;
    private final List<Location> written;
    private final RelocatedDeletes deletes;
    private final String prefix = UUID.randomUUID().toString();
    private final Map<String, ManifestCopy> copies = new HashMap<>();

    RelocatedManifests(IcebergTable table, List<Location> written) {
        this.table = table;
        this.written = written;
        this.deletes = new RelocatedDeletes(table, written);
    }

    Location copyList(Snapshot snapshot) {
        table.manifests(snapshot).forEach(this::copy);
        Location target = newFile("snap-" + snapshot.snapshotId() + "-1-" + prefix + ".avro");
        AvroRecords.copy(
                table.fileIo().newInputFile(snapshot.manifestListLocation()), target, table.storage(), listed -> {
                    ManifestCopy copy = Objects.requireNonNull(copies.get(AvroRecords.text(listed, ManifestFile.PATH)));
                    AvroRecords.set(listed, ManifestFile.PATH, copy.location().toString());
                    AvroRecords.set(listed, ManifestFile.LENGTH, copy.length());
                });
        return target;
    }

    ManifestCopy copy(ManifestFile manifest) {
        return copies.computeIfAbsent(manifest.path(), path -> {
            Cancellation.check();
            Location target = newFile(prefix + "-m" + written.size() + ".avro");
            return new ManifestCopy(
                    target,
                    AvroRecords.copy(table.fileIo().newInputFile(manifest), target, table.storage(), this::relocate));
        });
    }

    private void relocate(GenericRecord entry) {
        GenericRecord file = (GenericRecord) entry.get("data_file");
        Location actual = table.actualLocation(Location.of(AvroRecords.text(file, DataFile.FILE_PATH)));
        AvroRecords.set(file, DataFile.FILE_PATH, actual.toString());
        AvroRecords.get(file, DataFile.REFERENCED_DATA_FILE)
                .ifPresent(path -> AvroRecords.set(
                        file,
                        DataFile.REFERENCED_DATA_FILE,
                        table.actualLocation(Location.of(path.toString())).toString()));
        boolean namesDataFiles =
                AvroRecords.get(file, DataFile.CONTENT).equals(Optional.of(FileContent.POSITION_DELETES.id()));
        // The file of an entry that only records its removal may have expired.
        if (namesDataFiles
                && (!entry.get("status").equals(DELETED)
                        || table.storage().stat(actual).isPresent())) {
            deletes.relocate(file, actual);
        }
    }

    private Location newFile(String name) {
        Location location = table.location().child(MetadataFiles.DIRECTORY).child(name);
        written.add(location);
        return location;
    }
}
