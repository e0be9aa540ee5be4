package io.prestolakehouse.connector.upkeep;

import static com.google.common.base.Preconditions.checkArgument;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SystemTable;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.inject.Inject;
import io.prestolakehouse.connector.rewrite.RewriteConfig;
import io.prestolakehouse.connector.rewrite.RewriteModule;
import io.prestolakehouse.connector.rewrite.Rewrites;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.procedures.Procedures;
import io.prestolakehouse.procedures.rewrite.ClusterTable;
import io.prestolakehouse.procedures.rewrite.CompactTable;
import io.prestolakehouse.procedures.rewrite.RewriteProcedure;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.spi.PluginLoader;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.DeletingProcedure;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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
    private static final String PROPERTY = "lakehouse.upkeep";
    private static final String CLUSTER = "cluster";
    private static final String COMPACT = "compact";
    private static final String CLEAN = "clean";
    private static final ImmutableList<String> TASKS = ImmutableList.of(CLUSTER, COMPACT, CLEAN);
    private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();

    private final Rewrites rewrites;
    private final RewriteRunner runner;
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
            RewriteConfig config,
            Rewrites rewrites,
            RewriteRunner runner,
            QueryContexts contexts,
            Procedures procedures,
            AccessRules rules) {
        this.rewrites = rewrites;
        this.runner = runner;
        this.contexts = contexts;
        this.procedures = procedures;
        this.rules = rules;
        this.enabled = config.isUpkeepEnabled();
        if (enabled && module.context().getNodeManager().getCurrentNode().isCoordinator()) {
            long pause = config.getUpkeepInterval().toMillis();
            UpkeepRound round = new UpkeepRound(
                    () -> contexts.ofUpkeep().catalog().listSchemas(),
                    schema -> contexts.ofUpkeep().catalog().listTables(schema),
                    this::maintain);
            Future<?> unused =
                    thread.scheduleWithFixedDelay(() -> PluginLoader.run(round), pause, pause, TimeUnit.MILLISECONDS);
        }
    }

    /** None while the service is off, so that the catalog then shows no schema {@code system}. */
    public Set<SystemTable> systemTables(PrestoTypes types) {
        return enabled ? Set.of(runs.table(rules, types, contexts)) : Set.of();
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void maintain(SchemaTableName name) {
        List<String> wanted;
        try {
            wanted = LIST.splitToList(rewrites.open(name, contexts.ofUpkeep())
                    .properties()
                    .getOrDefault(PROPERTY, "")
                    .toLowerCase(Locale.ROOT));
        } catch (PrestoException e) {
            LOG.debug("Background upkeep passes over %s: %s", name, e.getMessage());
            return;
        }
        wanted.stream()
                .distinct()
                .sorted(Comparator.comparingInt(TASKS::indexOf))
                .forEach(task -> {
                    Instant started = Instant.now();
                    try {
                        UpkeepResult outcome = TableErrors.writing(name, () -> run(name, task, contexts.ofUpkeep()));
                        runs.add(new UpkeepRuns.Run(name, task, started, Instant.now(), outcome, Optional.empty()));
                    } catch (PrestoException | Error e) {
                        runs.add(new UpkeepRuns.Run(
                                name,
                                task,
                                started,
                                Instant.now(),
                                UpkeepResult.NOTHING,
                                Optional.of(TableErrors.describe(e))));
                    }
                });
    }

    private UpkeepResult run(SchemaTableName name, String task, QueryContext context) {
        checkArgument(TASKS.contains(task), "Its property %s names '%s', which is none of %s", PROPERTY, task, TASKS);
        // The service is the catalog file's own doing, so the server's access control has no say in it. This is
        // decided here and not by the context, whose user name anyone could log in with.
        if (!rules.isLeftToServer()) {
            rewrites.checkAccess(name, context);
        }
        Map<String, Object> arguments = new HashMap<>(
                Map.of(Arguments.SCHEMA, name.getSchemaName(), Arguments.TABLE_NAME, name.getTableName()));
        if (task.equals(CLEAN)) {
            DeletingProcedure expiry = procedures.deleting().stream()
                    .filter(procedure -> procedure.name().equals("expire_snapshots"))
                    .findFirst()
                    .orElseThrow();
            return expiry.run(context, new Arguments(expiry.name(), arguments));
        }
        Upkeep table = rewrites.open(name, context);
        for (String argument : List.of(ClusterTable.COLUMNS, ClusterTable.STRATEGY, ClusterTable.TARGET_FILE_SIZE)) {
            Optional.ofNullable(table.properties().get(PROPERTY + "." + argument.replace('_', '-')))
                    .ifPresent(text -> arguments.put(
                            argument, argument.equals(ClusterTable.COLUMNS) ? LIST.splitToList(text) : text));
        }
        RewriteProcedure procedure = task.equals(CLUSTER) ? new ClusterTable() : new CompactTable();
        RewriteRequest request = procedure.request(
                new Arguments(procedure.name(), arguments), table.snapshot().schema());
        return runner.complete(table, request, context);
    }
}
