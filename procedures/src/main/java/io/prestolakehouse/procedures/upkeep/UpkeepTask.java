package io.prestolakehouse.procedures.upkeep;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What background upkeep can do, in the order of a round. Expiry comes first, so that queries that read what a rewrite replaces have until the next. */
public enum UpkeepTask {
    CLEAN,
    CLUSTER,
    COMPACT,
    REMOVE_ORPHANS;

    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Optional<UpkeepTask> named(String name) {
        return Arrays.stream(values())
                .filter(task -> task.sqlName().equals(name))
                .findFirst();
    }
}
