package io.prestolakehouse.testing.faults;

import com.google.common.base.Splitter;
import java.util.List;

/**
 * A statement to fail.
 *
 * @param setUp the statements before it
 * @param sql as {@link Warehouse#query} takes it. In it, a query between {@code <<} and {@code >>} stands for its value
 * @param rows what the tables hold after it, as {@code id=v} with spaces between
 */
record Operation(String name, List<String> setUp, String sql, String rows, Promise promise) {
    /** What holds when the statement fails. */
    enum Promise {
        /** Nothing has changed, unless the error says that the outcome is unknown. */
        TOLD,
        /** The same, and if nothing has changed, another run does all that the first would have. */
        TOLD_AND_REPEATABLE,
        /** All has changed, or nothing. */
        WHOLE,
        /** The same, and if nothing has, the statement can be run again. */
        REPEATABLE,
        /** It may have taken some of its steps, none of which changes a row. Run again, it takes the rest. */
        STEPS,
        /** The same, for steps that build an index anew, and so end with the {@link Contents} that they began with. */
        REBUILDS,
        /** As {@link #STEPS}. A run that succeeds leaves nothing of dead writes or of {@link Operations#ERASED}. */
        PURGES;

        boolean isTold() {
            return this == TOLD || this == TOLD_AND_REPEATABLE;
        }

        boolean isInSteps() {
            return this == STEPS || this == REBUILDS || this == PURGES;
        }
    }

    List<String> expectedRows() {
        return Splitter.on(' ').omitEmptyStrings().splitToStream(rows).sorted().toList();
    }

    @Override
    public String toString() {
        return name;
    }
}
