package io.prestolakehouse.runtime.rewrite;

import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a user asks of a rewrite.
 *
 * @param order absent for the table's own, or for none
 * @param fileBytes absent for the table's own target size
 * @param mergeSmall whether a compaction merges small files too, as a clustering always does
 */
public record RewriteRequest(
        RewriteKind kind,
        Optional<ClusterOrder> order,
        OptionalLong fileBytes,
        Choice choice,
        boolean mergeSmall,
        Thresholds thresholds) {
    public static final RewriteRequest COMPACTION =
            new RewriteRequest(RewriteKind.COMPACT, Optional.empty(), OptionalLong.empty(), Choice.DEFAULT);
    public static final RewriteRequest MERGING_COMPACTION = new RewriteRequest(
            RewriteKind.COMPACT, Optional.empty(), OptionalLong.empty(), Choice.DEFAULT, true, Thresholds.NONE);

    public RewriteRequest(RewriteKind kind, Optional<ClusterOrder> order, OptionalLong fileBytes, Choice choice) {
        this(kind, order, fileBytes, choice, false, Thresholds.NONE);
    }

    RewriteRequest withoutMerging() {
        return new RewriteRequest(kind, order, fileBytes, choice, false, thresholds);
    }

    public RewriteRequest with(OptionalLong otherFileBytes, Thresholds others) {
        return new RewriteRequest(kind, order, otherFileBytes, choice, mergeSmall, others);
    }

    /**
     * Which files to take.
     *
     * @param all whether to take those as well that are in good shape
     * @param minFiles a partition with fewer files to take is left alone
     * @param smallBelow absent for a share of the target size
     */
    public record Choice(boolean all, int minFiles, OptionalLong smallBelow, OptionalLong largeAbove) {
        public static final Choice DEFAULT = new Choice(false, 1, OptionalLong.empty(), OptionalLong.empty());

        public boolean isSmall(LiveFile file, long targetBytes) {
            return file.bytes() < smallBelow.orElse(targetBytes - targetBytes / 4);
        }
    }
}
