package io.prestolakehouse.spi.format.maintain;

import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a format provides for clustering and compaction: the live files of a table's current version, and the rewrites
 * that replace them. Safe to call from any thread.
 */
public interface Upkeep {
    /** The table properties of upkeep start with this, in every format. */
    String PROPERTY_PREFIX = "lakehouse.upkeep";

    /** The columns, and the details for reading the files. */
    Snapshot snapshot();

    /**
     * Every file of the partitions that may hold rows which pass the filter. The caller closes the stream.
     *
     * @param boundsOf the columns whose {@code ScanTask.bounds} to give where the table's metadata has them
     */
    Stream<LiveFile> files(TableFilter partitions, List<Field> boundsOf, QueryContext context);

    long targetFileBytes();

    /** Describes the order that the table itself asks of its files, if any. The text changes when the order does. */
    Optional<String> ownOrder();

    /** The table's raw properties, as {@code set_table_property} sets them. */
    Map<String, String> properties();

    /** Tells the files that another engine has planned to rewrite, and that are left to it. */
    default Predicate<LiveFile> reserved() {
        return file -> false;
    }

    /** Tells the files that a compaction may merge with others of their partition, by a {@link RewriteKind#CLUSTER}. */
    default Predicate<LiveFile> mergeable() {
        return file -> false;
    }

    /**
     * Rolls back or finishes the failed rewrites that block new ones, and returns the table as it is afterwards.
     *
     * @param compact for a compaction that can only be finished: runs a whole one over all files of the table that it is given
     */
    default Upkeep recoverFailedRewrites(Consumer<Upkeep> compact) {
        return this;
    }

    /** Plans a rewrite and changes nothing. Fails with the reason if the table cannot be rewritten. */
    Rewrite rewrite(RewriteKind kind);

    /**
     * Changes nothing yet, and fails with what stands in the way as far as that can be known.
     *
     * @param context hears what the erasure writes and deletes, as a {@link UpkeepResult.Tally}
     */
    Erasure planErasure(Erasure.Rules rules, QueryContext context);
}
