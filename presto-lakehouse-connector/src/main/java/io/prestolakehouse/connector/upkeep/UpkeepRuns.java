package io.prestolakehouse.connector.upkeep;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SystemTable;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.google.common.collect.EvictingQueue;
import io.prestolakehouse.connector.metadata.MetadataSystemTable;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.schema.DataType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Predicate;

/** The latest things that background upkeep did or failed to do, as {@code system.upkeep_runs}. */
final class UpkeepRuns {
    private static final SchemaTableName NAME = new SchemaTableName("system", "upkeep_runs");
    private static final int KEPT = 1000;

    private final Queue<Run> runs = EvictingQueue.create(KEPT);

    record Run(
            SchemaTableName table,
            String task,
            Instant started,
            Instant ended,
            UpkeepResult outcome,
            Optional<String> error) {}

    /** A run that did nothing replaces the last such run of its kind, so that it crowds out nothing of interest. */
    synchronized void add(Run run) {
        if (isIdle(run)) {
            runs.removeIf(old ->
                    isIdle(old) && old.table().equals(run.table()) && old.task().equals(run.task()));
        }
        runs.add(run);
    }

    /** Users see the runs on the tables that they own. */
    SystemTable table(AccessRules rules, PrestoTypes types, QueryContexts contexts) {
        return new SystemTable() {
            @Override
            public Distribution getDistribution() {
                return Distribution.SINGLE_COORDINATOR;
            }

            @Override
            public ConnectorTableMetadata getTableMetadata() {
                return of(run -> false, types, contexts).getTableMetadata();
            }

            @Override
            public ConnectorPageSource pageSource(
                    ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
                QueryContext context = contexts.of(session);
                return of(run -> rules.allows(context, TablePrivilege.OWNERSHIP, run.table()), types, contexts)
                        .pageSource(transaction, session, constraint);
            }
        };
    }

    private static boolean isIdle(Run run) {
        return run.outcome().equals(UpkeepResult.NOTHING) && run.error().isEmpty();
    }

    private synchronized List<Run> all() {
        return List.copyOf(runs);
    }

    private SystemTable of(Predicate<Run> shown, PrestoTypes types, QueryContexts contexts) {
        return new MetadataSystemTable(
                NAME,
                MetadataTable.<Run>of(() -> all().stream().filter(shown))
                        .column(
                                "schema_name",
                                DataType.STRING,
                                run -> run.table().getSchemaName())
                        .column(
                                "table_name",
                                DataType.STRING,
                                run -> run.table().getTableName())
                        .column("task", DataType.STRING, Run::task)
                        .column(
                                "started_at",
                                MetadataTable.INSTANT_MILLIS,
                                run -> run.started().toEpochMilli())
                        .column(
                                "ended_at",
                                MetadataTable.INSTANT_MILLIS,
                                run -> run.ended().toEpochMilli())
                        .column(
                                "files_rewritten",
                                DataType.LONG,
                                run -> run.outcome().rewritten().files())
                        .column(
                                "rows_rewritten",
                                DataType.LONG,
                                run -> run.outcome().rows())
                        .column("error", DataType.STRING, run -> run.error().orElse(null))
                        .column(
                                "bytes_rewritten",
                                DataType.LONG,
                                run -> run.outcome().rewritten().bytes())
                        .column(
                                "files_written",
                                DataType.LONG,
                                run -> run.outcome().written().files())
                        .column(
                                "bytes_written",
                                DataType.LONG,
                                run -> run.outcome().written().bytes())
                        .column(
                                "files_deleted",
                                DataType.LONG,
                                run -> run.outcome().deleted().files())
                        .column(
                                "bytes_deleted",
                                DataType.LONG,
                                run -> run.outcome().deleted().bytes())
                        .build(),
                types,
                contexts);
    }
}
