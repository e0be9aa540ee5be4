package io.prestolakehouse.connector.transaction;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.function.FunctionMetadataManager;
import com.google.inject.Inject;
import io.prestolakehouse.connector.compat.AutocommitProbe;
import io.prestolakehouse.connector.handle.LakehouseTransactionHandle;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.runtime.commit.RunningStatements;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.PluginLoader;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The open transactions of a coordinator. */
public final class Transactions {
    private final TableFormats formats;
    private final QueryContexts contexts;
    private final RunningStatements statements;
    private final UpkeepTurns turns;
    private final Optional<AutocommitProbe> probe;
    private final Map<ConnectorTransactionHandle, Transaction> open = new ConcurrentHashMap<>();
    private volatile boolean toldOfAutocommit;

    @Inject
    Transactions(
            TableFormats formats,
            QueryContexts contexts,
            RunningStatements statements,
            UpkeepTurns turns,
            FunctionMetadataManager functions) {
        this.formats = formats;
        this.contexts = contexts;
        this.statements = statements;
        this.turns = turns;
        this.probe = AutocommitProbe.of(functions);
    }

    /** Whether a statement inside {@code START TRANSACTION} can be told from one in autocommit. */
    public boolean knowsAutocommit() {
        return toldOfAutocommit || probe.isPresent();
    }

    /** Where Presto does not say whether it is in autocommit. Without a probe, it lets nothing else write. */
    public ConnectorTransactionHandle begin() {
        return begin(
                session -> probe.map(server -> server.isAutocommit(session)).orElse(true));
    }

    public ConnectorTransactionHandle begin(boolean autocommit) {
        toldOfAutocommit = true;
        return begin(session -> autocommit);
    }

    private ConnectorTransactionHandle begin(Predicate<ConnectorSession> isAutocommit) {
        ConnectorTransactionHandle handle = new LakehouseTransactionHandle(UUID.randomUUID());
        open.put(handle, new Transaction(new OpenTables(formats), contexts, statements, turns, isAutocommit));
        return handle;
    }

    public Transaction get(ConnectorTransactionHandle transaction) {
        return requireNonNull(open.get(transaction), "the transaction has ended");
    }

    /** In autocommit, the write has committed by now, or never will. */
    public void commit(ConnectorTransactionHandle transaction) {
        try {
            Optional.ofNullable(open.get(transaction)).ifPresent(ending -> PluginLoader.run(ending::commit));
        } finally {
            end(transaction);
        }
    }

    /** Takes back what has not been committed. */
    public void end(ConnectorTransactionHandle transaction) {
        Optional.ofNullable(open.remove(transaction)).ifPresent(ended -> PluginLoader.run(ended::end));
    }
}
