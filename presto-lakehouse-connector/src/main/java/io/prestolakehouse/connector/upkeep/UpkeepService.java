package io.prestolakehouse.connector.upkeep;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SystemTable;
import com.google.common.collect.MoreCollectors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.inject.Inject;
import io.prestolakehouse.connector.rewrite.RewriteModule;
import io.prestolakehouse.connector.rewrite.Rewrites;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.procedures.Procedures;
import io.prestolakehouse.procedures.upkeep.UpkeepPolicy;
import io.prestolakehouse.procedures.upkeep.UpkeepTask;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.procedure.UpkeepConfig;
import io.prestolakehouse.runtime.rewrite.FileChoice;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.PluginLoader;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.procedure.Arguments;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Clusters, compacts and cleans the tables that opt in, one after the other, on one thread of the coordinator. */
public final class UpkeepService implements AutoCloseable {
    private static final Logger LOG = Logger.get(UpkeepService.class);

    private final Rewrites rewrites;
    private final RewriteRunner runner;
    private final UpkeepTurns turns;
    private final QueryContexts contexts;
    private final Procedures procedures;
    private final AccessRules rules;
    private final boolean enabled;
    private final UpkeepRuns runs = new UpkeepRuns();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setNameFormat("lakehouse-upkeep-%d")
                    .setDaemon(true)
                    .build());

    @Inject
    UpkeepService(
            RewriteModule module,
            UpkeepConfig config,
            UpkeepTurns turns,
            Rewrites rewrites,
            RewriteRunner runner,
            QueryContexts contexts,
            Procedures procedures,
            AccessRules rules) {
        this.rewrites = rewrites;
        this.runner = runner;
        this.turns = turns;
        this.contexts = contexts;
        this.procedures = procedures;
        this.rules = rules;
        this.enabled = config.isEnabled();
        if (enabled && module.context().getNodeManager().getCurrentNode().isCoordinator()) {
            long pause = config.getInterval().toMillis();
            UpkeepRound round = new UpkeepRound(
                    () -> contexts.ofUpkeep().catalog().listSchemas(),
                    schema -> contexts.ofUpkeep().catalog().listTables(schema),
                    this::maintain);
            Future<?> unused =
                    thread.scheduleWithFixedDelay(() -> PluginLoader.run(round), pause, pause, TimeUnit.MILLISECONDS);
        }
    }

    /** None while the service is off. */
    public Set<SystemTable> systemTables(PrestoTypes types) {
        return enabled ? Set.of(runs.table(rules, types, contexts)) : Set.of();
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void maintain(SchemaTableName name) {
        UpkeepPolicy policy;
        try {
            policy = new UpkeepPolicy(
                    name, rewrites.open(name, contexts.ofUpkeep()).properties());
        } catch (PrestoException e) {
            LOG.debug("Background upkeep passes over %s: %s", name, e.getMessage());
            return;
        }
        for (String task : policy.taskNames()) {
            Instant started = Instant.now();
            UpkeepResult outcome = UpkeepResult.NOTHING;
            Optional<String> error = Optional.empty();
            try {
                outcome = TableErrors.writing(name, () -> run(policy, policy.task(task), contexts.ofUpkeep()));
            } catch (PrestoException | Error e) {
                error = Optional.of(TableErrors.describe(e));
            }
            runs.add(new UpkeepRuns.Run(name, task, started, Instant.now(), outcome, error));
        }
    }

    private UpkeepResult run(UpkeepPolicy policy, UpkeepTask task, QueryContext context) {
        // The service is the catalog file's own doing, so the server's access control has no say in it. This is
        // decided here and not by the context, whose user name anyone could log in with.
        if (!rules.isLeftToServer()) {
            rewrites.checkAccess(policy.table(), context);
        }
        return switch (task) {
            case CLEAN -> call("expire_snapshots", policy.table(), context);
            case REMOVE_ORPHANS -> call("remove_orphan_files", policy.table(), context);
            case CLUSTER, COMPACT -> rewrite(policy, task, context);
        };
    }

    private UpkeepResult call(String procedureName, SchemaTableName table, QueryContext context) {
        return procedures.upkeep().stream()
                .filter(procedure -> procedure.name().equals(procedureName))
                .collect(MoreCollectors.onlyElement())
                .run(context, Arguments.ofTable(procedureName, table, Map.of()));
    }

    private UpkeepResult rewrite(UpkeepPolicy policy, UpkeepTask task, QueryContext context) {
        SchemaTableName name = policy.table();
        // Looked at outside a turn, so that a table in good shape holds up no writer.
        Upkeep seen = runner.recover(rewrites.open(name, context), context);
        if (!FileChoice.takesAny(seen, policy.request(task, seen.snapshot().schema()), context, file -> {})) {
            return UpkeepResult.NOTHING;
        }
        try (UpkeepTurns.Task turn = turns.begin(name)) {
            try {
                return runner.completeInTurns(
                        turn, () -> rewrites.open(name, context), columns -> policy.request(task, columns), context);
            } catch (RuntimeException e) {
                if (turn.isPreempted() || TableErrors.isCommitConflict(e)) {
                    throw new PrestoException(
                            LakehouseErrorCode.LAKEHOUSE_COMMIT_CONFLICT,
                            "It gave way to a write, and is tried again in the next round",
                            e);
                }
                throw e;
            }
        }
    }
}
