package io.prestolakehouse.testing.model;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.ChangeReplay;
import io.prestolakehouse.testing.model.Model.Version;
import io.prestolakehouse.testing.model.Probe.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compares the table with the model. */
record Checks(Subject table, Model model, Format format, Multiset<String> counts) {
    /** All present rows, a random query of the present, and one of a random version. */
    void after(Step step) {
        Dice dice = step.dice("check");
        List<ModelColumn> columns = model.columns();
        Source present = new Source("{t}", columns, model.rows());
        List<Probe> probes = new ArrayList<>(List.of(Probe.all(present, columns)));
        List<Version> retained = model.retained();
        List<Version> past = retained.stream()
                .filter(version -> !model.current().orElseThrow().id().equals(version.id()))
                .toList();
        Optional<Source> earlier = retained.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        source(dice.named("version").pick(past.isEmpty() ? retained : past), dice.named("clause")));
        probes.add(
                earlier.isPresent() && dice.percent(10)
                        ? Probe.join(present, earlier.get(), columns, dice.named("join"))
                        : probe(present, dice.named("present")));
        earlier.ifPresent(source -> probes.add(
                dice.named("whole").percent(35) ? Probe.all(source, columns) : probe(source, dice.named("past"))));
        compare(probes, dice.named("switches"));
        counts.add("checks: the present", 2);
        counts.add(past.isEmpty() ? "checks: the only version by its id" : "checks: a past version", probes.size() - 2);
        if (step.action().name().matches(".*(EXPIRE|ROLLBACK|ERASE_HISTORY)")) {
            checkExpired(dice.named("expired"));
        }
    }

    /** All present rows and a random query of them, as a transaction sees them. */
    void present(Step step) {
        Dice dice = step.dice("check");
        Source present = new Source("{t}", model.columns(), model.rows());
        compare(List.of(Probe.all(present, model.columns()), probe(present, dice)), dice.named("switches"));
        counts.add("checks: inside a transaction", 2);
    }

    /** A relation with the present columns must have these rows. */
    void all(String relation, List<Row> rows, Dice dice) {
        compare(
                List.of(Probe.all(new Source(relation, model.columns(), rows), model.columns())),
                dice.named("switches"));
    }

    /** The changes of all commits must add up to the present rows. */
    void changes() {
        table.note("replay table_changes");
        assertSame(
                ChangeReplay.of(table.client, table.name, Lists.transform(model.columns(), ModelColumn::name)),
                Lists.transform(model.rows(), row -> row.shown(model.columns())));
        counts.add("checks: replays of table_changes");
    }

    static void assertSame(List<? extends List<?>> actual, List<? extends List<?>> expected) {
        Multiset<List<?>> found = LinkedHashMultiset.create(actual);
        Multiset<List<?>> wanted = LinkedHashMultiset.create(expected);
        if (!found.equals(wanted)) {
            throw new AssertionError("The rows are not the model's.\nMissing: %s\nNot in the model: %s"
                    .formatted(Multisets.difference(wanted, found), Multisets.difference(found, wanted)));
        }
    }

    /** Such a version is either refused or whole: never what is left of it. */
    private void checkExpired(Dice dice) {
        for (Version version : dice.some(
                model.versions().stream()
                        .filter(version -> !model.isRetained(version))
                        .toList(),
                1)) {
            try {
                compare(List.of(Probe.all(source(version, dice), model.columns())), dice);
            } catch (QueryFailure e) {
                if (!e.errorName().matches("NOT_FOUND|ICEBERG_INVALID_SNAPSHOT_ID")) {
                    throw e;
                }
            }
            counts.add("checks: an expired version");
        }
    }

    private Probe probe(Source source, Dice dice) {
        return dice.percent(20)
                ? Probe.aggregate(source, model.columns(), dice)
                : Probe.filtered(source, model.columns(), dice);
    }

    private Source source(Version version, Dice dice) {
        if (dice.percent(30)) {
            return new Source("\"{t}@" + version.id() + '"', version.columns(), version.rows());
        }
        String name = model.tagOf(version)
                .map(Sql::literal)
                .orElse(format == Format.HUDI ? Sql.literal(version.id()) : version.id());
        return new Source("{t} FOR VERSION AS OF " + name, model.columns(), version.rows());
    }

    /** A row's first value is the number of its probe. */
    private void compare(List<Probe> probes, Dice switches) {
        List<String> queries = new ArrayList<>();
        List<List<?>> expected = new ArrayList<>();
        for (Probe probe : probes) {
            long number = queries.size();
            queries.add("SELECT %d, %s".formatted(number, probe.sql()));
            probe.rows()
                    .forEach(row -> expected.add(
                            Lists.asList(number, row.shown(model.columns()).toArray())));
        }
        assertSame(
                table.check(String.join("\n    UNION ALL ", queries), switches).rows(), expected);
    }
}
