package io.prestolakehouse.iceberg.ddl;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.metadata.PartitionSpecs;
import io.prestolakehouse.spi.Cancellation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Guards the drop of a column that older files are partitioned by. Without it, an identity or truncate field has no type,
 * and the library writes NULL for its values whenever it copies a manifest. A delete that finds its data files by their
 * partition would then lose them.
 */
final class FormerPartitions {
    private FormerPartitions() {}

    /** Every snapshot counts, since a rollback or a new branch can build on any. */
    static void checkDroppable(Table table, String column, Set<Integer> fieldIds) {
        Set<Integer> specs = table.specs().values().stream()
                .filter(spec -> PartitionSpecs.liveFields(spec)
                        .anyMatch(field -> fieldIds.contains(field.sourceId())
                                && field.transform().getResultType(Types.UnknownType.get())
                                        instanceof Types.UnknownType))
                .map(PartitionSpec::specId)
                .collect(Collectors.toSet());
        if (specs.isEmpty()) {
            return;
        }
        Set<String> seen = new HashSet<>();
        for (Snapshot snapshot : table.snapshots()) {
            Cancellation.check();
            for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
                if (specs.contains(manifest.partitionSpecId())
                        && seen.add(manifest.path())
                        && deletesByPartition(table, manifest)) {
                    throw new PrestoException(
                            StandardErrorCode.NOT_SUPPORTED,
                            "Column %s cannot be dropped yet: snapshot %s has delete files that find their rows by its partitions. Call compact_table, and then expire_snapshots"
                                    .formatted(column, snapshot.snapshotId()));
                }
            }
        }
    }

    private static boolean deletesByPartition(Table table, ManifestFile manifest) {
        try (ManifestReader<DeleteFile> files = ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
            return !Streams.stream(files).allMatch(ContentFileUtil::isFileScoped);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
