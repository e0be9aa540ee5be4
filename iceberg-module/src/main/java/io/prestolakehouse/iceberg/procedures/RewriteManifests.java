package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.INTEGER;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.StandardWarningCode;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.procedure.UpkeepProcedure;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Merges the data manifests of one partition spec, by default the current one, into as few as their target size allows. */
record RewriteManifests(IcebergTables tables) implements UpkeepProcedure {
    @Inject
    RewriteManifests {}

    @Override
    public String name() {
        return "rewrite_manifests";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(optional("spec_id", INTEGER));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        IcebergTable opened = tables.open(arguments.table(), context);
        opened.checkPlannedByClient(name());
        Commits.change(opened, table -> {
            int specId = arguments
                    .optional("spec_id", Integer.class)
                    .orElse(table.spec().specId());
            if (!table.specs().containsKey(specId)) {
                throw arguments.invalid("Given spec id does not exist: %d. Table %s has %s"
                        .formatted(
                                specId,
                                arguments.table(),
                                new TreeSet<>(table.specs().keySet())));
            }
            if (table.currentSnapshot() != null) {
                table.rewriteManifests()
                        .rewriteIf(manifest -> manifest.partitionSpecId() == specId)
                        .clusterBy(file -> specId)
                        .commit();
                tally(table, context);
            }
        });
    }

    /** The commit stands, so a failure here must not fail the call. */
    private static void tally(Table table, QueryContext context) {
        try {
            Snapshot rewrite = Streams.stream(SnapshotUtil.currentAncestors(table))
                    .filter(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()))
                    .findFirst()
                    .orElseThrow();
            Set<ManifestFile> before =
                    Set.copyOf(table.snapshot(rewrite.parentId()).dataManifests(table.io()));
            Set<ManifestFile> after = Set.copyOf(rewrite.dataManifests(table.io()));
            Sets.difference(before, after)
                    .forEach(file -> UpkeepResult.Tally.REWRITTEN.count(context, 1, file.length()));
            Sets.difference(after, before).forEach(file -> UpkeepResult.Tally.WRITTEN.count(context, 1, file.length()));
        } catch (RuntimeException e) {
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "The manifests of table %s are rewritten, but could not be counted: %s"
                                    .formatted(table.name(), TableErrors.describe(e))));
        }
    }
}
