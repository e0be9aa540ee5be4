package io.prestolakehouse.testing.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.context.StoredBytes;
import io.prestolakehouse.testing.iceberg.write.Library;
import io.prestolakehouse.testing.model.Model.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The procedures that keep, bring back and remove versions and their files, on either format. */
record VersionSteps(Subject table, Model model, Driver driver) {
    private static final String EVERYTHING = "older_than => TIMESTAMP '2999-01-01 00:00:00'";
    /** A write's files are complete before its statement returns, so they need no age. */
    private static final String ORPHAN_AGE = "remove_orphan_files_min_age";

    /** False if the step makes no sense now. */
    boolean take(Step step) throws IOException {
        Dice dice = step.dice("step");
        switch (step.action()) {
            case EXPIRE -> {
                int last = dice.between(1, 3);
                table.upkeep("expire_snapshots", step, EVERYTHING, "retain_last => " + last);
                model.expire(last);
            }
            case REMOVE_ORPHANS -> removeOrphans(step);
            case ERASE_HISTORY -> erase(step);
            case ROLLBACK -> {
                List<Version> past = model.retained().stream()
                        .filter(version -> !version.id()
                                .equals(model.current().orElseThrow().id()))
                        .toList();
                return !past.isEmpty() && driver.rollBack(step, dice.pick(past));
            }
            case TAG -> {
                return !model.retained().isEmpty() && tag(step, dice.pick(model.retained()));
            }
            case DROP_TAG -> {
                List<String> chosen = dice.some(model.tags(), 1);
                chosen.forEach(name -> dropTag(step, name));
                return !chosen.isEmpty();
            }
            default -> throw new IllegalArgumentException("Not about versions: " + step);
        }
        return true;
    }

    private boolean tag(Step step, Version version) {
        String name = "tag" + step.number();
        boolean archived = driver.format() == Format.HUDI && !driver.history().contains(version.id());
        return table.attempt(archived ? Optional.of("has been archived") : Optional.empty(), () -> {
            table.call("create_tag", step, "name => " + Sql.literal(name), "snapshot_id => " + version.id());
            model.tag(version, name);
        });
    }

    private void dropTag(Step step, String name) {
        table.call("drop_tag", step, "name => " + Sql.literal(name));
        model.dropTag(name);
    }

    private void removeOrphans(Step step) throws IOException {
        List<Path> orphans = new ArrayList<>();
        for (Path file : Library.files(table.root.toString()).stream()
                .filter(file -> file.toString().endsWith(".parquet"))
                .limit(1)
                .toList()) {
            orphans.add(Files.copy(file, file.resolveSibling("lost-0_1-0-1_29980101000000000.parquet")));
        }
        table.with(ORPHAN_AGE, "0s", () -> table.upkeep("remove_orphan_files", step, EVERYTHING));
        assertThat(orphans).noneMatch(Files::exists);
    }

    private void erase(Step step) {
        Runnable erasure = () -> table.with(ORPHAN_AGE, "0s", () -> table.upkeep("erase_history", step));
        if (!model.tags().isEmpty()) {
            table.refuses("Tags keep old rows", erasure);
            model.tags().forEach(name -> dropTag(step, name));
        }
        if (!driver.prepareToErase(step, erasure)) {
            return;
        }
        erasure.run();
        driver.version().ifPresent(id -> model.committed(step, id));
        model.expire(1);
        // No file has these by chance.
        List<String> gone = Stream.of("50% x=y+z", "a long common")
                .filter(text -> model.rows().stream().noneMatch(row -> row.holds(text)))
                .filter(text -> model.versions().stream()
                        .flatMap(version -> version.rows().stream())
                        .anyMatch(row -> row.holds(text)))
                .toList();
        if (!gone.isEmpty()) {
            StoredBytes stored = new StoredBytes(table.root);
            gone.forEach(text -> assertThat(stored.holding(text))
                    .as("the files that still hold %s", text)
                    .isEmpty());
            table.counts.add("checks: an erased value", gone.size());
        }
    }
}
