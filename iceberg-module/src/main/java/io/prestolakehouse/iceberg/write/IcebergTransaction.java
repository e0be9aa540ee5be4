package io.prestolakehouse.iceberg.write;

import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.commit.Draft;
import io.prestolakehouse.iceberg.commit.JointCommit;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.Staging;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableTransaction;
import io.prestolakehouse.spi.format.write.WriteGate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;

/**
 * An Iceberg table inside {@code START TRANSACTION}. Each statement commits as usual, but to metadata that is only in memory.
 * Its snapshots serve the later statements and never reach the catalog: COMMIT makes one new snapshot of what they changed.
 */
public final class IcebergTransaction implements TableTransaction, Staging {
    private final IcebergTable base;
    private final Function<IcebergTable, Table> opener;
    private final Map<String, StagedBranch> branches = new ConcurrentSkipListMap<>();
    private final List<Draft> drafts = new CopyOnWriteArrayList<>();
    private volatile TableMetadata staged;
    private volatile boolean ended;

    public IcebergTransaction(IcebergTable base, Function<IcebergTable, Table> opener) {
        base.checkPlannedByClient("changing it inside a transaction");
        base.checkWritable();
        this.base = base;
        this.opener = opener;
        this.staged = base.metadata();
    }

    /** The tables are this class's, each with the filters of its scans. */
    public static void commitTogether(Map<TableTransaction, List<TableFilter>> tables, WriteGate gate) {
        JointCommit.run(
                tables.entrySet().stream()
                        .flatMap(table -> ((IcebergTransaction) table.getKey()).part(table.getValue()).stream())
                        .toList(),
                gate);
    }

    /** Empty outside a transaction. */
    static Optional<StagedBranch> stagedOn(Branch branch) {
        return branch.table().staging().map(staging -> ((IcebergTransaction) staging).branch(branch.name()));
    }

    @Override
    public Table table(QueryContext context) {
        return opener.apply(base.stagedBy(this, staged, context));
    }

    @Override
    public void stage(Consumer<TableMetadata> check, Consumer<org.apache.iceberg.Table> change) {
        TableMetadata before = staged;
        Draft draft = new Draft(base, before);
        drafts.add(draft);
        try {
            check.accept(before);
            change.accept(draft.table());
            TableMetadata after = draft.current();

            after.refs().forEach((name, ref) -> {
                if (before.snapshot(ref.snapshotId()) == null) {
                    // A snapshot built on a manifest list that has lost entries would hide the loss.
                    new Branch(base, name).head().ifPresent(base::manifests);
                    branch(name).add(draft.table(), after.snapshot(ref.snapshotId()));
                }
            });
            // Staged metadata has no file, and goes by that of the table.
            staged = TableMetadata.buildFrom(after)
                    .discardChanges()
                    .withMetadataLocation(base.metadata().metadataFileLocation())
                    .build();
        } finally {
            if (ended) {
                Cancellation.runRegardless(draft::discard);
            }
        }
    }

    @Override
    public boolean isProvisional(long firstRowId) {
        return firstRowId >= base.metadata().nextRowId();
    }

    @Override
    public void commit(List<TableFilter> scans, WriteGate gate) {
        commitTogether(Map.of(this, scans), gate);
    }

    @Override
    public void end(SwapOutcome outcome) {
        ended = true;
        if (outcome != SwapOutcome.UNKNOWN) {
            drafts.forEach(Draft::discard);
        }
        if (outcome == SwapOutcome.APPLIED) {
            branches.values().forEach(branch -> branch.superseded().forEach(base.storage()::delete));
        }
    }

    private StagedBranch branch(String name) {
        return branches.computeIfAbsent(name, key -> new StagedBranch(new Branch(base, name)));
    }

    private Optional<JointCommit.Part> part(List<TableFilter> scans) {
        List<StagedBranch> changed =
                branches.values().stream().filter(branch -> !branch.isEmpty()).toList();
        return changed.isEmpty()
                ? Optional.empty()
                : Optional.of(new JointCommit.Part(base, draft -> {
                    TableMetadata latest = Commits.metadata(draft);
                    changed.forEach(branch -> branch.check(latest, scans));
                    changed.forEach(branch -> branch.applyTo(draft));
                }));
    }
}
