package io.prestolakehouse.spi.format.maintain;

import com.facebook.presto.common.RuntimeUnit;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.function.Consumer;

/**
 * What an upkeep task did.
 *
 * @param rewritten the files that were read and replaced. They stay in storage until their versions expire
 * @param rows those in the written files, if these are data files
 * @param deleted the files that left storage
 */
public record UpkeepResult(Amount rewritten, Amount written, long rows, Amount deleted) {
    public static final UpkeepResult NOTHING = new UpkeepResult(Amount.NONE, Amount.NONE, 0, Amount.NONE);

    /** A number of files, and their size. */
    public record Amount(long files, long bytes) {
        public static final Amount NONE = new Amount(0, 0);

        public Amount plus(Amount other) {
            return new Amount(files + other.files, bytes + other.bytes);
        }
    }

    /** Work on the coordinator tells its context of each step, so that a statement can show how far it is. */
    public enum Tally {
        REWRITTEN("Rewritten"),
        WRITTEN("Written"),
        DELETED("Deleted");

        private final String suffix;

        Tally(String suffix) {
            this.suffix = suffix;
        }

        public void count(QueryContext context, long files, long bytes) {
            context.count(files(), files);
            context.count(bytes(), bytes);
        }

        private Amount total(QueryContext context) {
            return new Amount(context.total(files()), context.total(bytes()));
        }

        private Counter files() {
            return Counter.of("upkeepFiles" + suffix);
        }

        private Counter bytes() {
            return new Counter("lakehouse.upkeepBytes" + suffix, RuntimeUnit.BYTE);
        }
    }

    /** Does work in a context of its own, and returns what it told a {@link Tally} there. */
    public static UpkeepResult of(QueryContext context, Consumer<QueryContext> work) {
        QueryContext own = context.part();
        work.accept(own);
        return talliedIn(own);
    }

    /** So far. */
    public static UpkeepResult talliedIn(QueryContext context) {
        return new UpkeepResult(
                Tally.REWRITTEN.total(context), Tally.WRITTEN.total(context), 0, Tally.DELETED.total(context));
    }

    public UpkeepResult plus(UpkeepResult other) {
        return new UpkeepResult(
                rewritten.plus(other.rewritten),
                written.plus(other.written),
                rows + other.rows,
                deleted.plus(other.deleted));
    }
}
