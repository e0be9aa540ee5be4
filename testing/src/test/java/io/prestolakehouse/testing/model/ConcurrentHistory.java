package io.prestolakehouse.testing.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.model.SmallTable.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Rounds of statements that run at once. After each, the table's rows and the counts that the statements reported must be
 * those of some serial order of the statements that succeeded.
 */
record ConcurrentHistory(SmallTable table, List<Entry> firstRows, List<List<Statement>> rounds) {
    static final String CONFLICTS = "statements that met a conflict";
    private static final String CONFLICT = "LAKEHOUSE_COMMIT_CONFLICT";

    /** What a statement's client heard. A DELETE that only drops files may not know its count. */
    private record Reply(Statement statement, Optional<Long> count, Optional<QueryFailure> failure) {
        boolean isConflict() {
            return failure.filter(error -> error.errorName().equals(CONFLICT)).isPresent();
        }

        @Override
        public String toString() {
            return statement.kind() + ": " + statement.sql() + "\n      -> "
                    + failure.map(error -> error.errorName() + ": "
                                    + error.getMessage().lines().findFirst().orElse(""))
                            .orElse(count.map(String::valueOf).orElse("done"));
        }
    }

    /** Every third seed is Iceberg. */
    static ConcurrentHistory random(long seed, int rounds) {
        Dice dice = new Dice(seed).named("concurrent");
        SmallTable table = SmallTable.random(seed % 3 == 0 ? Format.ICEBERG : Format.HUDI, dice);
        return new ConcurrentHistory(
                table,
                Statement.entries(dice, 3),
                IntStream.range(0, rounds)
                        .mapToObj(round -> IntStream.range(0, dice.between(2, 3))
                                .mapToObj(number -> Statement.random(table, dice))
                                .toList())
                        .toList());
    }

    /** Returns counts of what happened. */
    Multiset<String> play(Client client) throws IOException {
        String name = Sandbox.uniqueName("t");
        Path root = Sandbox.newDirectory("concurrent");
        Multiset<String> counts = TreeMultiset.create(List.of("tables: " + table.kind()));
        List<String> transcript = new ArrayList<>(List.of(table + " in " + root, "rows " + firstRows));
        table.create(client, name, root, firstRows);
        try {
            List<Entry> rows = firstRows;
            for (List<Statement> round : rounds) {
                List<Reply> replies = round.stream()
                        .map(statement -> CompletableFuture.supplyAsync(
                                () -> run(client, name, statement), work -> new Thread(work).start()))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join)
                        .toList();
                List<Entry> after = read(client, name);
                replies.forEach(reply -> transcript.add("  " + reply));
                transcript.add("rows " + after);
                check(rows, replies, after, String.join("\n", transcript));
                count(replies, counts);
                rows = after;
            }
        } finally {
            client.query("CALL system.unregister_table('%s', '%s')".formatted(client.schema(), name));
        }
        return counts;
    }

    private static Reply run(Client client, String name, Statement statement) {
        String sql = statement.sql().replace("{s}", client.schema()).replace("{t}", name);
        try {
            Optional<Long> count = switch (statement.kind()) {
                case Statement.TRANSACTION -> runTogether(client, sql);
                case Statement.OVERWRITE ->
                    countOf(Sandbox.withCatalogSession(client, "insert_existing_partitions_behavior", "OVERWRITE")
                            .query(sql));
                default -> countOf(client.query(sql));
            };
            return new Reply(statement, count, Optional.empty());
        } catch (QueryFailure e) {
            return new Reply(statement, Optional.empty(), Optional.of(e));
        }
    }

    private static Optional<Long> runTogether(Client client, String statements) {
        Client transaction = client.startTransaction();
        Optional<Long> sum = Optional.of(0L);
        try {
            for (String sql : Splitter.on(Statement.SEPARATOR).split(statements)) {
                Optional<Long> count = countOf(transaction.query(sql));
                sum = sum.flatMap(earlier -> count.map(rows -> earlier + rows));
            }
        } catch (QueryFailure e) {
            transaction.query("ROLLBACK");
            throw e;
        }
        transaction.query("COMMIT");
        return sum;
    }

    private static Optional<Long> countOf(Result result) {
        return !result.rows().isEmpty() && result.rows().get(0).get(0) instanceof Long rows
                ? Optional.of(rows)
                : Optional.empty();
    }

    private static List<Entry> read(Client client, String name) {
        return client
                .withSession("single_node_execution_enabled", true)
                .query("SELECT id, p, n FROM " + name)
                .rows()
                .stream()
                .map(row -> new Entry((Long) row.get(0), (String) row.get(1), (Long) row.get(2)))
                .toList();
    }

    private void check(List<Entry> before, List<Reply> replies, List<Entry> after, String transcript) {
        List<Reply> succeeded =
                replies.stream().filter(reply -> reply.failure().isEmpty()).toList();
        assertThat(replies.stream().filter(reply -> !reply.isConflict()).flatMap(reply -> reply.failure().stream()))
                .as("errors other than conflicts in%n%s", transcript)
                .allMatch(error -> isRepeatedKey(error) || isLogOfFailedWrite(error));
        // Hudi's compaction also meets writes that will fail, and so does the plan that it may leave behind.
        boolean plans = table.format() == Format.HUDI
                && rounds.stream()
                        .flatMap(List::stream)
                        .anyMatch(statement -> statement.kind().equals("compact_table"));
        assertThat(!plans && succeeded.isEmpty() && replies.stream().anyMatch(Reply::isConflict))
                .as("a conflict with no commit in%n%s", transcript)
                .isFalse();
        assertThat(Collections2.permutations(succeeded).stream().anyMatch(order -> explains(order, before, after)))
                .as("some serial order explains the last round of%n%s", transcript)
                .isTrue();
    }

    private boolean isRepeatedKey(QueryFailure error) {
        return table.key() != SmallTable.Key.NONE && error.getMessage().contains("two rows the key");
    }

    /** On Hudi's table version 6, a reader cannot tell that a log is of a write that will fail and delete it. */
    private boolean isLogOfFailedWrite(QueryFailure error) {
        return table.format() == Format.HUDI
                && table.version() == 6
                && error.errorName().equals("LAKEHOUSE_MISSING_FILE")
                && error.getMessage().contains(".log.");
    }

    private boolean explains(List<Reply> order, List<Entry> before, List<Entry> after) {
        List<Entry> rows = before;
        for (Reply reply : order) {
            Statement.Outcome outcome = reply.statement().effect().apply(rows);
            rows = outcome.rows();
            if (!table.allows(rows)
                    || reply.count()
                            .filter(count -> count != outcome.count().orElse(count))
                            .isPresent()) {
                return false;
            }
        }
        return ImmutableMultiset.copyOf(rows).equals(ImmutableMultiset.copyOf(after));
    }

    private void count(List<Reply> replies, Multiset<String> counts) {
        counts.add("rounds");
        if (replies.stream().anyMatch(Reply::isConflict)) {
            counts.add("rounds with a conflict");
        }
        for (Reply reply : replies) {
            counts.add("statements: " + table.format() + " " + reply.statement().kind());
            counts.add(
                    reply.isConflict()
                            ? CONFLICTS
                            : reply.failure().isPresent()
                                    ? "statements that would repeat a key"
                                    : "statements that succeeded");
        }
    }
}
