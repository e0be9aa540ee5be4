package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The table under test, its model, and a record of all that was done to it. */
final class Subject {
    final String name = Sandbox.uniqueName("t");
    final Path root = Sandbox.newDirectory("model");
    final Client client;
    final Model model;
    final Multiset<String> counts = TreeMultiset.create();
    private final List<String> transcript = new ArrayList<>();
    private Client sender;
    private String target = name;

    Subject(Client client, List<ModelColumn> columns) {
        this.client = client;
        this.sender = client;
        this.model = new Model(columns);
    }

    /** With optimisations switched at random. {@code {t}} stands for the table's name. */
    Result query(String sql, Dice switches) {
        return query(sql, Switches.random(client, switches));
    }

    /** The same for a SELECT. Most run as one task, which is cheaper. */
    Result check(String sql, Dice switches) {
        Map<String, String> session = Switches.random(client, switches);
        if (switches.named("one task").percent(80)) {
            session.put("single_node_execution_enabled", "true");
        }
        if (switches.named("subfields").percent(50)) {
            session.put("pushdown_subfields_enabled", "true");
        }
        return query(sql, session);
    }

    /** Has the action's statements sent by that client. */
    <T> T as(Client other, Supplier<T> action) {
        Client before = sender;
        sender = other;
        try {
            return action.get();
        } finally {
            sender = before;
        }
    }

    /** Gives the action's statements one of the catalog's session properties. */
    <T> T with(String property, String value, Supplier<T> action) {
        note("-- under %s = %s".formatted(property, value));
        return as(Sandbox.withCatalogSession(sender, property, value), action);
    }

    /** Has {@code {t}} stand for that branch in the action's statements. */
    void onBranch(String branch, Runnable action) {
        note("-- on the branch " + branch);
        target = Sql.identifier(name + ".branch_" + branch);
        try {
            action.run();
        } finally {
            target = name;
        }
        note("-- on main");
    }

    /** The statement must fail with this text in its message. */
    void refuses(String reason, Runnable statement) {
        assertThatThrownBy(statement::run, "a refusal with: %s", reason)
                .isInstanceOf(QueryFailure.class)
                .hasMessageContaining(reason);
        note("-- refused: " + reason);
        counts.add("refusals: " + reason);
    }

    /** Whether the statement was to succeed. */
    boolean attempt(Optional<String> refusal, Runnable statement) {
        refusal.ifPresentOrElse(reason -> refuses(reason, statement), statement);
        return refusal.isEmpty();
    }

    private Result query(String sql, Map<String, String> session) {
        Client switched = sender;
        for (Map.Entry<String, String> property : session.entrySet()) {
            switched = switched.withSession(
                    property.getKey().replace("lakehouse.", client.catalog() + "."), property.getValue());
        }
        note(sql.replace("{t}", "t")
                + (session.isEmpty() ? "" : "\n      with " + session.toString().replace("lakehouse.", "")));
        return switched.query(sql.replace("{t}", target));
    }

    Result run(String sql, Step step) {
        return query(sql, step.dice("switches"));
    }

    /** The arguments follow the table's name, each as {@code name => value}. */
    void call(String procedure, Step step, String... arguments) {
        run("CALL " + invocation(procedure, arguments), step);
    }

    /** The same for a task of upkeep, which runs as a table function half of the time. */
    Result upkeep(String procedure, Step step, String... arguments) {
        boolean function = step.dice("form").percent(50);
        counts.add("upkeep: " + procedure + (function ? " as a table function" : " by CALL"));
        return run(
                (function ? "SELECT * FROM TABLE(%s)" : "CALL %s").formatted(invocation(procedure, arguments)), step);
    }

    private String invocation(String procedure, String... arguments) {
        return "system.%s(schema => '%s', table_name => '{t}'%s)"
                .formatted(
                        procedure,
                        client.schema(),
                        Stream.of(arguments).map(argument -> ", " + argument).collect(joining()));
    }

    /** The properties follow the location. */
    void create(String properties) {
        query(
                "CREATE TABLE {t} (%s) WITH (location = %s, %s)"
                        .formatted(
                                model.columns().stream()
                                        .map(ModelColumn::definition)
                                        .collect(joining(", ")),
                                Sql.literal(root),
                                properties),
                new Dice(0));
    }

    void note(String line) {
        transcript.add(line);
    }

    /** Drops the lines that were noted while the action ran, unless it fails. */
    void quietly(Runnable action) {
        int lines = transcript.size();
        action.run();
        transcript.subList(lines, transcript.size()).clear();
    }

    List<String> transcript() {
        return List.copyOf(transcript);
    }

    /** Expiry reads every table of the catalog, and so would DROP TABLE. */
    void unregister(String table) {
        try {
            client.query("CALL system.unregister_table('%s', '%s')".formatted(client.schema(), table));
        } catch (QueryFailure e) {
            if (!e.errorName().contains("NOT_FOUND")) {
                throw e;
            }
        }
    }
}
