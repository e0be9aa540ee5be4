package io.prestolakehouse.hudi.timeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Sets;
import java.util.Set;

/**
 * The instants whose files and log blocks belong to a version of the table.
 *
 * @param settledBefore all earlier instants count, since Hudi archives only what has completed or been undone
 * @param committed the later instants that count
 * @param rolledBack exceptions among the earlier ones
 */
public record VisibleInstants(
        @JsonProperty("settledBefore") String settledBefore,
        @JsonProperty("committed") Set<String> committed,
        @JsonProperty("rolledBack") Set<String> rolledBack) {
    /** With one more that counts. */
    public VisibleInstants with(String instant) {
        return new VisibleInstants(
                settledBefore, Sets.union(committed, Set.of(instant)).immutableCopy(), rolledBack);
    }

    public boolean contains(String instant) {
        return committed.contains(instant) || (instant.compareTo(settledBefore) < 0 && !rolledBack.contains(instant));
    }
}
