package io.prestolakehouse.benchmarks;

import io.prestolakehouse.sandbox.launcher.JvmProfile;
import java.time.Duration;

/**
 * How much a run does.
 *
 * @param factor TPC-H's scale factor; the counts of files, partitions and commits follow it too
 * @param warmUp how long each contender runs a case before it is timed
 * @param rounds how often each case is timed at the least
 * @param timing a short case is timed more often, until its rounds have taken this long
 */
public record Scale(String name, double factor, Duration warmUp, int rounds, Duration timing, JvmProfile jvm) {
    static final Scale FULL =
            new Scale("full", 1, Duration.ofMillis(1500), 3, Duration.ofSeconds(5), JvmProfile.FULL_SPEED);
    static final Scale QUICK = new Scale("quick", 0.02, Duration.ZERO, 1, Duration.ZERO, JvmProfile.QUICK_START);

    /** A count that is {@code atFull} at scale factor 1. */
    public int of(int atFull) {
        return Math.max(2, (int) Math.round(atFull * factor));
    }
}
