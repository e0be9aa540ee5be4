package io.prestolakehouse.testing.model;

import com.google.common.collect.Multiset;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One history, played on a new table.
 *
 * @param reached the history up to the step that failed
 * @param root the table's directory, which is gone unless the run failed
 */
record Run(History reached, List<String> transcript, Multiset<String> counts, Path root, Optional<Throwable> failure) {
    static final String PASSED_OVER = "passed over: ";

    static Run of(History history, Client client) {
        Dice design = new Dice(history.seed()).named("table");
        Subject table = new Subject(client, columns(history.format(), design.named("columns")));
        Driver driver =
                history.format() == Format.ICEBERG ? new IcebergDriver(table, design) : new HudiDriver(table, design);
        Multiset<String> counts = table.counts;
        Checks checks = new Checks(table, table.model, history.format(), counts);
        SharedSteps steps = new SharedSteps(table, table.model, driver, checks);
        List<Step> reached = new ArrayList<>();
        Optional<Throwable> failure = Optional.empty();
        try {
            driver.create();
            counts.add("tables: " + driver.kind());
            for (Step step : history.steps()) {
                reached.add(step);
                table.note("-- step %d: %s".formatted(step.number(), step.action()));
                int versions = table.model.versions().size();
                if (steps.take(step)) {
                    driver.version().ifPresent(id -> table.model.committed(step, id));
                    if (table.model.versions().size() > versions
                            && Set.of(Action.COMPACT, Action.DELETE_PARTITIONS, Action.ROLLBACK)
                                    .contains(step.action())) {
                        counts.add("commits: %s %s as %s"
                                .formatted(history.format(), step.action(), driver.lastOperation()));
                    }
                    table.quietly(() -> checks.after(step));
                    counts.add("steps: " + history.format() + " " + step.action());
                } else {
                    counts.add(PASSED_OVER + history.format() + " " + step.action());
                }
            }
            table.note("-- the end: read with the format's library");
            if (driver.checkWithLibrary()) {
                counts.add("checks: reads by the format's library");
            }
            if (table.model.hasWholeHistory()
                    && table.model.current().isPresent()
                    && design.named("changes").percent(60)) {
                checks.changes();
            }
            table.unregister(table.name);
            MoreFiles.deleteRecursively(table.root, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException | RuntimeException | AssertionError e) {
            failure = Optional.of(e);
            table.unregister(table.name);
        }
        return new Run(new History(history.seed(), reached), table.transcript(), counts, table.root, failure);
    }

    /** Whether both failed, and with the same kind of error. */
    boolean failsLike(Run other) {
        return failure.isPresent() && failure.map(Run::kindOf).equals(other.failure.map(Run::kindOf));
    }

    private static String kindOf(Throwable failure) {
        return failure instanceof QueryFailure query
                ? query.errorName()
                : failure.getClass().getName();
    }

    /** The fixed ones, then one that either format can partition by, then a few of any type. One may be NOT NULL. */
    private static List<ModelColumn> columns(Format format, Dice dice) {
        List<ModelColumn> columns = new ArrayList<>(List.of(
                ModelColumn.SERIAL,
                new ModelColumn(ModelColumn.KEY, "id", dice.percent(60) ? ColumnType.NUMBER_KEY : ColumnType.TEXT_KEY),
                ModelColumn.ORDERING,
                new ModelColumn(3, "p", dice.pick(HudiDesign.PARTITION_TYPES))));
        for (ColumnType type :
                dice.some(format == Format.ICEBERG ? ColumnType.OF_ICEBERG : ColumnType.OF_HUDI, dice.between(2, 4))) {
            columns.add(new ModelColumn(columns.size(), "c" + (columns.size() - 3), type));
        }
        if (dice.percent(45)) {
            columns.add(new ModelColumn(columns.size(), "s", ColumnType.ROW));
        }
        if (dice.percent(45)) {
            int place = dice.between(3, columns.size() - 1);
            columns.set(place, columns.get(place).withRequired(true));
        }
        return List.copyOf(columns);
    }
}
