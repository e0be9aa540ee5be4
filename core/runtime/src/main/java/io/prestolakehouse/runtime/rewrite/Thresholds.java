package io.prestolakehouse.runtime.rewrite;

import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.read.DataFile;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * How much must be amiss in a partition before background upkeep rewrites it. One of the two is enough.
 *
 * @param minFiles of small files to merge, or of delete files or logs on one data file
 * @param minShare of the partition that is deleted, updated or out of order
 */
public record Thresholds(int minFiles, double minShare) {
    public static final Thresholds DEFAULT = new Thresholds(5, 0.1);
    public static final Thresholds NONE = new Thresholds(1, 0);

    /** {@code batches} are what a rewrite would take of a partition of this size. */
    boolean areReachedBy(List<FileGroups.Batch> batches, Predicate<LiveFile> outOfOrder, long partitionBytes) {
        List<LiveFile> files =
                batches.stream().flatMap(batch -> batch.files().stream()).toList();
        long merged = batches.stream()
                .filter(FileGroups.Batch::merged)
                .mapToLong(batch -> batch.files().size())
                .sum();
        double amiss = files.stream()
                .mapToDouble(file -> file.bytes() * (outOfOrder.test(file) ? 1 : changedShare(file)))
                .sum();
        return merged >= minFiles
                || files.stream().anyMatch(file -> file.changeFiles() >= minFiles)
                || amiss >= minShare * partitionBytes;
    }

    /** By rows where metadata counts them, and by bytes otherwise. */
    private static double changedShare(LiveFile file) {
        OptionalLong rows = file.task().baseFile().map(DataFile::rowCount).orElse(OptionalLong.empty());
        return rows.isPresent() && file.changedRows().isPresent()
                ? (double) file.changedRows().getAsLong() / Math.max(1, rows.getAsLong())
                : (double) file.changeBytes() / Math.max(1, file.bytes());
    }
}
