package io.prestolakehouse.runtime.rewrite;

import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists a table's files, and chooses what a rewrite takes in each partition that has reached its thresholds. */
public final class FileChoice {
    private FileChoice() {}

    /** Whether a rewrite of the whole table would do anything. It shows each live file to {@code seen}, and changes nothing. */
    public static boolean takesAny(
            Upkeep table, RewriteRequest request, QueryContext context, Consumer<LiveFile> seen) {
        return !of(table, request, TableFilter.ALL_ROWS, context, seen).isEmpty();
    }

    static List<FileGroups.Batch> of(
            Upkeep table, RewriteRequest request, TableFilter filter, QueryContext context, Consumer<LiveFile> seen) {
        FileGroups groups = new FileGroups(
                request,
                request.fileBytes().orElseGet(table::targetFileBytes),
                request.order().map(ClusterOrder::identity).or(table::ownOrder),
                request.mergeSmall() ? table.mergeable() : file -> false);
        Predicate<LiveFile> reserved = table.reserved();
        Map<String, Partition> partitions = new TreeMap<>();
        try (Stream<LiveFile> files = table.files(filter, List.of(), context)) {
            files.forEachOrdered(file -> {
                seen.accept(file);
                Partition partition = partitions.computeIfAbsent(file.partition(), name -> new Partition());
                partition.bytes += file.bytes();
                if (groups.isCandidate(file) && !reserved.test(file)) {
                    partition.candidates.add(file);
                }
            });
        }
        return partitions.values().stream()
                .filter(partition -> !partition.candidates.isEmpty())
                .flatMap(partition -> {
                    List<FileGroups.Batch> batches = groups.of(partition.candidates);
                    return request.thresholds().areReachedBy(batches, groups::isOutOfOrder, partition.bytes)
                            ? batches.stream()
                            : Stream.empty();
                })
                .toList();
    }

    private static final class Partition {
        private final List<LiveFile> candidates = new ArrayList<>();
        private long bytes;
    }
}
