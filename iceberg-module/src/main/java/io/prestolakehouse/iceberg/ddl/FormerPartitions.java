package io.prestolakehouse.iceberg.ddl;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.iceberg.metadata.PartitionSpecs;
import io.prestolakehouse.spi.Cancellation;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types;

/**
 * Drops a column that older files may be partitioned by. An identity or truncate field then has no type. The library
 * still reads its values from old manifests, but writes NULL into new ones, and a delete whose partition differs from its
 * data file's is lost or fails every read.
 */
public final class FormerPartitions {
    private FormerPartitions() {}

    /** Whether the file's manifest still has a value that no delete file can be given. */
    public static boolean takesNoDeletes(FileScanTask task) {
        List<Types.NestedField> fields = task.spec().partitionType().fields();
        return IntStream.range(0, fields.size())
                .anyMatch(index -> fields.get(index).type() instanceof Types.UnknownType
                        && task.partition().get(index, Object.class) != null);
    }

    /** Copies the manifests in the same commit, so that they agree with the deletes that any engine writes later. */
    static void dropColumn(Table table, String column, Set<Integer> fieldIds) {
        Set<Integer> specs = table.specs().values().stream()
                .filter(spec -> PartitionSpecs.liveFields(spec)
                        .anyMatch(field -> fieldIds.contains(field.sourceId())
                                && field.transform().getResultType(Types.UnknownType.get())
                                        instanceof Types.UnknownType))
                .map(PartitionSpec::specId)
                .collect(Collectors.toSet());
        if (specs.isEmpty() || table.currentSnapshot() == null) {
            table.updateSchema().deleteColumn(column).commit();
            return;
        }
        // A rollback or a new branch can build on any snapshot.
        for (Snapshot snapshot : table.snapshots()) {
            Cancellation.check();
            if (hasFiles(snapshot.deleteManifests(table.io()), specs)) {
                throw new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "Column %s cannot be dropped yet: snapshot %s has delete files that are partitioned by it. Call compact_table, and then expire_snapshots"
                                .formatted(column, snapshot.snapshotId()));
            }
        }
        Transaction transaction = table.newTransaction();
        transaction.updateSchema().deleteColumn(column).commit();
        if (hasFiles(table.currentSnapshot().dataManifests(table.io()), specs)) {
            transaction
                    .rewriteManifests()
                    .rewriteIf(manifest -> specs.contains(manifest.partitionSpecId()))
                    .clusterBy(file -> file.specId())
                    .commit();
        }
        transaction.commitTransaction();
    }

    private static boolean hasFiles(List<ManifestFile> manifests, Set<Integer> specs) {
        return manifests.stream()
                .anyMatch(manifest -> specs.contains(manifest.partitionSpecId())
                        && (manifest.hasAddedFiles() || manifest.hasExistingFiles()));
    }
}
