package io.prestolakehouse.connector.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.spi.ConnectorSession;
import io.prestolakehouse.connector.session.SessionStandIns;
import io.prestolakehouse.runtime.commit.RunningStatements;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementWatchTest {
    private final RunningStatements statements = new RunningStatements();
    private final Transaction transaction = new Transaction(
            new OpenTables(new TableFormats(Set.of())),
            SessionStandIns.contexts(),
            statements,
            new UpkeepTurns(),
            session -> true);
    private final StatementWatch watch = transaction.watch();

    @Test
    void aViewActsForItsOwnerAndCountsForTheStatement() {
        QueryContext sender = watch.context(statement(QueryType.SELECT));
        QueryContext view = watch.context(view("query"));
        view.count(Counter.METADATA_REQUESTS, 3);
        watch.context(view("another")).count(Counter.METADATA_REQUESTS, 1);

        assertThat(view.user()).isEqualTo("owner");
        assertThat(sender.total(Counter.METADATA_REQUESTS)).isEqualTo(3);
        assertThat(statements.isSentBy("query", "ann")).isTrue();
        assertThat(statements.isSentBy("query", "owner")).isFalse();
        assertThat(statements.isSentBy("another", "owner")).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"DATA_DEFINITION, true", "SELECT, false", "INSERT, false"})
    void theEndOfTheTransactionInterruptsOnlyADefinition(QueryType type, boolean expected) {
        boolean interrupted = watch.call(statement(type), context -> {
            transaction.end();
            return Thread.currentThread().isInterrupted();
        });

        assertThat(interrupted).isEqualTo(expected);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aDefinitionThatHasEndedStartsNoMoreWork() {
        transaction.end();

        assertThatThrownBy(() -> watch.run(statement(QueryType.DATA_DEFINITION), context -> {}))
                .hasMessage(Cancellation.error().getMessage());
    }

    private static ConnectorSession statement(QueryType type) {
        return SessionStandIns.session("lake", "query", "ann", Optional.of(type));
    }

    private static ConnectorSession view(String queryId) {
        return SessionStandIns.session("lake", queryId, "owner", Optional.empty());
    }
}
