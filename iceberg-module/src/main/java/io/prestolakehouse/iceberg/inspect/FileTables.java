package io.prestolakehouse.iceberg.inspect;

import static io.prestolakehouse.spi.schema.DataType.INTEGER;
import static io.prestolakehouse.spi.schema.DataType.LONG;

import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.runtime.inspect.CommonTables;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.storage.Location;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** {@code $files}, {@code $delete_files} and {@code $entries}. */
final class FileTables {
    private final SnapshotFiles snapshot;
    private final IcebergTable table;
    private final Map<Integer, Types.NestedField> fields;

    FileTables(SnapshotFiles snapshot) {
        this.snapshot = snapshot;
        this.table = snapshot.table();
        this.fields = Schema.indexFields(table.metadata().schemas());
    }

    MetadataTable files() {
        return CommonTables.files(() -> snapshot.dataFiles()
                .map(file -> row(ManifestEntry.ListedFile.of(file)).file()));
    }

    MetadataTable deleteFiles() {
        return CommonTables.deleteFiles(() -> snapshot.deleteFiles()
                .map(file -> new CommonTables.DeleteFileRow(
                        row(ManifestEntry.ListedFile.of(file)),
                        Optional.ofNullable(ContentFileUtil.referencedDataFileLocation(file))
                                .map(Location::of)
                                .map(table::actualLocation)
                                .orElse(null))));
    }

    MetadataTable entries() {
        return CommonTables.fileColumns(
                        MetadataTable.of(snapshot::entries)
                                .column("status", INTEGER, ManifestEntry::status)
                                .column("snapshot_id", LONG, ManifestEntry::snapshotId)
                                .column("sequence_number", LONG, ManifestEntry::sequenceNumber)
                                .column("file_sequence_number", LONG, ManifestEntry::fileSequenceNumber),
                        entry -> row(entry.file()))
                .build();
    }

    private CommonTables.ContentFileRow row(ManifestEntry.ListedFile file) {
        Metrics metrics = file.metrics();
        return new CommonTables.ContentFileRow(
                file.content(),
                new CommonTables.FileRow(
                        table.actualLocation(file.location()),
                        file.format(),
                        metrics.recordCount(),
                        file.bytes(),
                        new CommonTables.ColumnMetrics(
                                metrics.columnSizes(),
                                metrics.valueCounts(),
                                metrics.nullValueCounts(),
                                metrics.nanValueCounts(),
                                bounds(metrics.lowerBounds()),
                                bounds(metrics.upperBounds())),
                        // There it is the file's key, which would outlast the reader's permissions.
                        table.isEncrypted() ? null : file.keyMetadata(),
                        file.splitOffsets()),
                file.equalityIds());
    }

    private @Nullable Map<Integer, @Nullable String> bounds(@Nullable Map<Integer, ByteBuffer> bounds) {
        if (bounds == null) {
            return null;
        }
        Map<Integer, @Nullable String> texts = new TreeMap<>();
        bounds.forEach((id, bound) -> {
            Types.NestedField field = fields.get(id);
            if (field != null
                    && field.type().isPrimitiveType()
                    && !(IcebergTypes.toDataType(field.type()) instanceof DataType.Unsupported)) {
                texts.put(id, ManifestTables.text(Transforms.identity(), field.type(), bound));
            }
        });
        return texts;
    }
}
