package io.prestolakehouse.hudi.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.prestolakehouse.hudi.index.IndexedSlice;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.timeline.VisibleInstants;
import io.prestolakehouse.spi.format.read.ScanTask;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The slices of the file groups that a transaction has changed or made. Each has one file of the transaction: its base file
 * or its last log. The metadata table knows nothing of them, so no index is asked about them.
 *
 * @param instant the transaction's, which has not completed
 */
public record StagedSlices(
        @JsonProperty("instant") String instant,
        @JsonProperty("slices") List<ScanTask> slices) {
    public static final StagedSlices NONE = new StagedSlices("", List.of());

    /** Those that the base files alone show. */
    public StagedSlices withoutLogs() {
        return new StagedSlices(
                instant,
                slices.stream()
                        .filter(slice -> SliceFiles.logs(slice).isEmpty())
                        .toList());
    }

    /**
     * Puts these slices in the place of the committed ones of their file groups.
     *
     * @param visible as the committed slices are read. Only staged ones get the instant too, since a running statement's new
     *     logs bear it as well, and before table version 8 a listing takes those into their slices
     * @param wanted says of a partition whether to give its staged slices
     */
    public Stream<ScanTask> layOver(
            Stream<ScanTask> committed,
            VisibleInstants visible,
            Predicate<String> wanted,
            HudiTableStorage tableStorage) {
        Set<IndexedSlice.Group> groups =
                slices.stream().map(slice -> group(slice, tableStorage)).collect(Collectors.toSet());
        VisibleInstants withOwn = visible.with(instant);
        // Unlike flatMap and concat of streams, this lists no more than is taken.
        return Streams.stream(Iterators.concat(
                        slices.stream()
                                .filter(slice ->
                                        wanted.test(group(slice, tableStorage).partition()))
                                .map(slice -> SliceDetails.change(
                                        slice,
                                        details -> details.logs().isEmpty() ? details : details.withVisible(withOwn)))
                                .iterator(),
                        Iterators.filter(committed.iterator(), slice -> !groups.contains(group(slice, tableStorage)))))
                .onClose(committed::close);
    }

    private static IndexedSlice.Group group(ScanTask slice, HudiTableStorage tableStorage) {
        return new IndexedSlice.Group(tableStorage.directoryOf(SliceFiles.location(slice)), SliceFiles.fileId(slice));
    }
}
