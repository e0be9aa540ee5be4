package io.prestolakehouse.iceberg.maintenance;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.Cancellation;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;

/** The partition specs of dropped columns. Spark writes no delete file while a table lists one. */
final class SourcelessSpecs {
    private SourcelessSpecs() {}

    /** Removes those that no snapshot has a manifest of. A failure only warns, since the next expiry tries again. */
    static void removeUnused(IcebergTable table) {
        if (idsIn(table.metadata()).isEmpty()) {
            return;
        }
        try {
            Commits.change(table, latest -> {
                TableMetadata base = Commits.metadata(latest);
                Set<Integer> unused = idsIn(base);
                base.snapshots()
                        .forEach(snapshot -> table.at(base)
                                .manifests(snapshot)
                                .forEach(manifest -> unused.remove(manifest.partitionSpecId())));
                if (!unused.isEmpty()) {
                    TableMetadata.Builder next = TableMetadata.buildFrom(base);
                    new MetadataUpdate.RemovePartitionSpecs(unused).applyTo(next);
                    ((HasTableOperations) latest).operations().commit(base, next.build());
                }
            });
        } catch (PrestoException e) {
            Cancellation.check();
            table.context()
                    .warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "Table %s may still list the partitionings of dropped columns: %s"
                                    .formatted(table.name(), e.getMessage())));
        }
    }

    private static Set<Integer> idsIn(TableMetadata metadata) {
        return metadata.specs().stream()
                .filter(spec -> spec.specId() != metadata.defaultSpecId()
                        && spec.fields().stream()
                                .anyMatch(field -> metadata.schema().findField(field.sourceId()) == null))
                .map(PartitionSpec::specId)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
