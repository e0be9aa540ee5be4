package io.prestolakehouse.connector.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.reflect.Reflection;
import io.prestolakehouse.connector.session.SessionStandIns;
import io.prestolakehouse.runtime.commit.RunningStatements;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.TableTransaction;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.testing.context.EmptyCatalog;
import io.prestolakehouse.testing.context.TestContext;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Presto begins an UPDATE or a MERGE under EXPLAIN too, and then never says that it is over. */
class ExplainedWriteTest {
    private static final SchemaTableName NAME = new SchemaTableName("s", "t");

    private final AtomicInteger commits = new AtomicInteger();
    private final Transaction transaction = new Transaction(
            new OpenTables(new TableFormats(Set.of(standIn(TableFormat.class)))),
            SessionStandIns.contexts(),
            new RunningStatements(),
            new UpkeepTurns(),
            session -> false);

    @Test
    void oneThatNeverRunsStopsNeitherAWriteNorTheCommit() {
        transaction.planChange(NAME, statement("first", QueryType.EXPLAIN));
        transaction.planChange(NAME, statement("update", QueryType.UPDATE));
        transaction.endChange(Optional.empty());
        transaction.planChange(NAME, statement("last", QueryType.EXPLAIN));

        transaction.commit();

        assertThat(commits).hasValue(1);
    }

    @Test
    void oneThatRunsIsTheOnlyWrite() {
        QueryContext analyzed = statement("analyzed", QueryType.EXPLAIN);
        transaction.planChange(NAME, analyzed);
        transaction.runChange(NAME, analyzed);

        assertThatThrownBy(() -> transaction.planChange(NAME, statement("update", QueryType.UPDATE)))
                .hasMessageContaining("another statement of the transaction writes");
        assertThatThrownBy(transaction::commit).hasMessageContaining("query analyzed had not finished");
    }

    @Test
    void oneThatWasOvertakenCannotRun() {
        QueryContext analyzed = statement("analyzed", QueryType.EXPLAIN);
        transaction.tables().tableToWrite(NAME, analyzed);
        transaction.planChange(NAME, analyzed);
        transaction.planChange(NAME, statement("update", QueryType.UPDATE));
        transaction.endChange(Optional.empty());

        assertThatThrownBy(() -> transaction.runChange(NAME, analyzed))
                .hasMessageContaining("another statement of the transaction writes");
    }

    private QueryContext statement(String queryId, QueryType type) {
        QueryContext context = transaction.context(SessionStandIns.session("lake", queryId, "ann", Optional.of(type)));
        // The transaction keeps the entry that it first finds.
        transaction
                .tables()
                .entry(
                        NAME,
                        TestContext.withoutStorage()
                                .catalog(query -> new EmptyCatalog() {
                                    @Override
                                    public Optional<TableEntry> findTable(SchemaTableName name) {
                                        return Optional.of(new TableEntry.Located("plain", Location.of("/t")));
                                    }
                                })
                                .build());
        return context;
    }

    /** A format whose one table counts its commits. */
    private <T> T standIn(Class<T> type) {
        return Reflection.newProxy(type, (proxy, method, arguments) -> switch (method.getName()) {
            case "name" -> "plain";
            case "open", "table" -> standIn(Table.class);
            case "beginTransaction" -> standIn(TableTransaction.class);
            case "commit" -> commits.incrementAndGet();
            case "hashCode" -> System.identityHashCode(proxy);
            default -> throw new UnsupportedOperationException(method.getName());
        });
    }
}
