package io.prestolakehouse.hudi.index;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.HashCode;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieRecord;

/**
 * Checks that a record index has an entry for every row. It names one file group for a key, and Hudi's plain inserts let
 * a key occur in several, so a look-up would lose rows. Keys are unique if there are as many entries as rows. The
 * verdict is kept until the table or the index changes.
 *
 * @param table the slices of all partitions, in batches
 * @param statistics the column statistics, which give the rows of files whose commits are archived
 * @param assumed whether the user vouches for the keys, so that nothing is counted
 */
record KeyCensus(
        String version,
        Supplier<Stream<List<IndexedSlice>>> table,
        Supplier<Optional<Shards>> statistics,
        boolean assumed) {
    private static final String WAY_OUT =
            ". If no key occurs twice, set " + Indexes.ASSUME_UNIQUE_KEYS.sessionProperty();
    private static final ImmutableList<String> COUNTED = ImmutableList.of(HoodieRecord.COMMIT_TIME_METADATA_FIELD);
    private static final Cache<Subject, Verdict> VERDICTS = CacheBuilder.newBuilder()
            .maximumWeight(100_000)
            .weigher(
                    (Subject subject, Verdict verdict) -> 1 + verdict.doubtful().size())
            .build();

    private record Subject(String version, HashCode index) {}

    private record Verdict(Optional<String> objection, Set<IndexedSlice.Group> doubtful) {
        static Verdict against(String objection) {
            return new Verdict(Optional.of(objection), Set.of());
        }
    }

    Set<IndexedSlice.Group> ofTable(Shards index) {
        return of(index, table);
    }

    /**
     * Returns the groups that may hold rows without an entry: Hudi removes a key's entry even for a delete that loses.
     *
     * @throws UnusableIndex if other rows may lack one
     */
    Set<IndexedSlice.Group> of(Shards index, Supplier<Stream<List<IndexedSlice>>> slices) {
        if (assumed) {
            return Set.of();
        }
        Subject subject = new Subject(version, index.fingerprint(true));
        Verdict verdict = VERDICTS.getIfPresent(subject);
        if (verdict == null) {
            verdict = take(index, slices.get().iterator());
            VERDICTS.put(subject, verdict);
        }
        if (verdict.objection().isPresent()) {
            throw new UnusableIndex(verdict.objection().orElseThrow());
        }
        return verdict.doubtful();
    }

    private Verdict take(Shards index, Iterator<List<IndexedSlice>> batches) {
        long rows = 0;
        Set<IndexedSlice.Group> doubtful = new HashSet<>();
        while (batches.hasNext()) {
            List<IndexedSlice> batch = batches.next();
            List<IndexedSlice.File> archived = batch.stream()
                    .flatMap(slice -> slice.base().stream())
                    .filter(file -> file.counts().isEmpty())
                    .toList();
            ColumnStatistics recorded = Optional.of(archived)
                    .filter(files -> !files.isEmpty())
                    .flatMap(files -> statistics.get())
                    .map(shards -> ColumnStatistics.read(shards, archived.stream(), COUNTED))
                    .orElse(new ColumnStatistics(Map.of()));
            for (IndexedSlice slice : batch) {
                OptionalLong base =
                        slice.base().map(file -> recorded.rows(file, COUNTED)).orElse(OptionalLong.of(0));
                if (base.isEmpty()
                        || slice.logs().stream().anyMatch(log -> log.counts().isEmpty())) {
                    return Verdict.against(
                            "the commits of some files are archived, so it cannot be checked that every row has an entry"
                                    + WAY_OUT);
                }
                rows += base.getAsLong();
                for (IndexedSlice.File log : slice.logs()) {
                    rows += log.counts().orElseThrow().addedRows();
                    if (log.counts().orElseThrow().deletesMayLose()) {
                        doubtful.add(slice.group());
                    }
                }
            }
        }
        OptionalLong entries = index.count();
        if (entries.isEmpty()) {
            return Verdict.against(
                    "the record index's logs are too large to check that every row has an entry" + WAY_OUT);
        }
        return entries.getAsLong() == rows
                ? new Verdict(Optional.empty(), doubtful)
                : Verdict.against("the record index has %s keys for %s rows, as when a key was inserted twice%s"
                        .formatted(entries.getAsLong(), rows, WAY_OUT));
    }
}
