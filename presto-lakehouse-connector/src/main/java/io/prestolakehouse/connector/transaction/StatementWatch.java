package io.prestolakehouse.connector.transaction;

import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.spi.ConnectorSession;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.runtime.commit.RunningStatements;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives the calls within one transaction their contexts, and lets a cancelled statement be stopped: it registers each
 * statement with {@link RunningStatements} at its first call, and ends it with the transaction.
 *
 * <p>That first call is {@code normalizeIdentifier}, which Presto makes for every name of a schema, table, view or
 * procedure before it does anything with it. It is the only one before a procedure runs, which is given no transaction.
 */
public final class StatementWatch {
    private final QueryContexts contexts;
    private final RunningStatements statements;
    private final Consumer<Runnable> atEnd;
    private final BiConsumer<ConnectorSession, QueryContext> onCall;

    /** That of the latest statement, as its sender. */
    private volatile @Nullable QueryContext latest;

    /** {@code onCall} is told of each call first, and may refuse it. */
    StatementWatch(
            QueryContexts contexts,
            RunningStatements statements,
            Consumer<Runnable> atEnd,
            BiConsumer<ConnectorSession, QueryContext> onCall) {
        this.contexts = contexts;
        this.statements = statements;
        this.atEnd = atEnd;
        this.onCall = onCall;
    }

    /** For work that is never interrupted. */
    public QueryContext context(ConnectorSession session) {
        QueryContext context = contexts.of(session);
        onCall.accept(session, context);
        String query = context.queryId();
        // The session in which Presto reads a view has no type, and nobody sees its counters and warnings.
        if (session.getQueryType().isEmpty()) {
            QueryContext sender = latest;
            return sender != null && sender.queryId().equals(query) ? sender.asUserOf(context) : context;
        }
        latest = context;
        if (statements.begin(query, context.user())) {
            atEnd.accept(() -> statements.end(query));
        }
        return context;
    }

    /** Interrupts the work of a definition or a procedure if it is cancelled. Presto stops the others. Not reentrant. */
    public <T> T call(ConnectorSession session, Function<QueryContext, T> work) {
        QueryContext context = context(session);
        return session.getQueryType().equals(Optional.of(QueryType.DATA_DEFINITION))
                ? statements.untilEnded(context.queryId(), () -> work.apply(context))
                : work.apply(context);
    }

    /** As {@link #call}. */
    public void run(ConnectorSession session, Consumer<QueryContext> work) {
        call(session, context -> {
            work.accept(context);
            return true;
        });
    }
}
