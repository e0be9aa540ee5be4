package io.prestolakehouse.hudi.catalog;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.mapping.MetastoreAccess;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;

/**
 * Syncs one entry: its columns, then the partitions of every commit that its marks do not cover, and last the marks.
 * It takes no lock. The table is loaded after the entry is read, and the entry is changed only if it is still as it was
 * read, so an older view of the table never replaces a newer one.
 *
 * @param entries reads the entry anew; empty once the name is no longer the table's
 */
record EntrySync(
        SchemaTableName name,
        MetastoreAccess metastore,
        Supplier<Optional<MetastoreEntry>> entries,
        Supplier<HudiSnapshot> tables,
        QueryContext context) {
    private static final int ATTEMPTS = 10;

    /** @param loaded the table as it was after {@code first} was read */
    void run(MetastoreEntry first, HudiSnapshot loaded) {
        // Every attempt starts from these, and so puts back a partition that an earlier one dropped too late.
        SyncMarks since = SyncMarks.of(first);
        Optional<MetastoreEntry> entry = Optional.of(first);
        for (int attempt = 1;
                entry.isPresent() && !attempt(entry.get(), attempt == 1 ? loaded : tables.get(), since);
                attempt++) {
            if (attempt == ATTEMPTS) {
                throw failure("others kept changing it");
            }
            Cancellation.check();
            entry = entries.get();
        }
    }

    /** False if it has to be done again. */
    private boolean attempt(MetastoreEntry read, HudiSnapshot table, SyncMarks since) {
        EntryColumns columns = EntryColumns.of(table);
        MetastoreEntry entry = columns.applyTo(read);
        try {
            if (!entry.equals(read) && !update(read, columns::applyTo)) {
                return false;
            }
        } catch (PrestoException e) {
            // A metastore that refuses the columns can still show the rows.
            syncPartitions(read, table, since);
            if (columns.schemaOnRead()) {
                // Spark goes by the parameters alone.
                update(read, current -> columns.applyTo(current).withColumns(current.columns()));
            }
            throw e;
        }
        PartitionSync.Outcome outcome = syncPartitions(entry, table, since);
        if (outcome.droppedAny()) {
            // Someone may have written to such a partition since, and found it still listed.
            return false;
        }
        if (!outcome.unlisted().isEmpty()) {
            throw failure(
                    "the directory %s gives no values of its own for the entry's partition columns. Run Hudi's sync tool with the extractor for this table"
                            .formatted(outcome.unlisted().get(0)));
        }
        SyncMarks marks = SyncMarks.of(table.timeline());
        return marks.instant().isEmpty() || marks.equals(SyncMarks.of(entry)) || update(entry, marks::applyTo);
    }

    private boolean update(MetastoreEntry expected, UnaryOperator<MetastoreEntry> change) {
        return metastore.update(
                name,
                current -> Optional.of(current)
                        .filter(entry -> entry.location().equals(expected.location())
                                && SyncMarks.of(entry).equals(SyncMarks.of(expected))
                                && typesOf(entry).equals(typesOf(expected)))
                        .map(change));
    }

    private PartitionSync.Outcome syncPartitions(MetastoreEntry entry, HudiSnapshot table, SyncMarks since) {
        if (entry.partitionColumns().isEmpty()) {
            return new PartitionSync.Outcome(false, List.of());
        }
        Timeline timeline = table.timeline();
        PartitionSync sync = new PartitionSync(
                entry,
                metastore.partitions(name, entry),
                PartitionValues.of(timeline.config(), entry.partitionColumns().size()));
        Optional<List<Commit>> commits = since.laterCommits(timeline);
        if (commits.isEmpty()) {
            return sync.applyAll(() -> tables.get().partitionPaths(context));
        }
        Set<String> written = new HashSet<>();
        Set<String> deleted = new HashSet<>();
        for (Commit commit : commits.get()) {
            HoodieCommitMetadata metadata = timeline.metadata(commit);
            // As with Hudi's tool, a partition that an overwrite has only emptied stays listed.
            if (metadata instanceof HoodieReplaceCommitMetadata replace
                    && replace.getOperationType() == WriteOperationType.DELETE_PARTITION) {
                move(replace.getPartitionToReplaceFileIds().keySet(), written, deleted);
            } else {
                move(metadata.getWritePartitionPaths(), deleted, written);
            }
        }
        return sync.apply(written, deleted);
    }

    private static void move(Set<String> paths, Set<String> from, Set<String> to) {
        paths.stream().map(PartitionPaths::normalize).forEach(path -> {
            from.remove(path);
            to.add(path);
        });
    }

    private static List<String> typesOf(MetastoreEntry entry) {
        return entry.columns().stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    private PrestoException failure(String reason) {
        return new PrestoException(
                LakehouseErrorCode.LAKEHOUSE_CATALOG_ERROR, "The entry %s is behind: %s".formatted(name, reason));
    }
}
