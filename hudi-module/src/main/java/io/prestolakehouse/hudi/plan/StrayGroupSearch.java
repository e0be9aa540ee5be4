package io.prestolakehouse.hudi.plan;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.prestolakehouse.hudi.bootstrap.SourceFiles;
import io.prestolakehouse.hudi.index.IndexedSlice;
import io.prestolakehouse.hudi.index.read.IndexAccess;
import io.prestolakehouse.hudi.partition.HudiPartitioning;
import io.prestolakehouse.hudi.timeline.ArchivedCommits;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.filter.ColumnBounds;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.storage.ReadAhead;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Finds the file groups of one table state that may hold {@link StrayCheck stray rows}. It uses the cheapest proof
 * that a file has none: that no commit updated its partition, then its column statistics, and last the file itself.
 */
final class StrayGroupSearch {
    private static final Logger LOG = Logger.get(StrayGroupSearch.class);
    private static final int FILES_AT_ONCE = 32;

    private final SlicePlanner table;
    private final Timeline timeline;
    private final QueryContext context;
    private final IndexAccess indexes;
    private final SliceTasks tasks;
    private final SourceFiles sources;
    private final List<Commit> active;
    private final Set<IndexedSlice.Group> groups = new HashSet<>();
    private final Set<IndexedSlice.Group> unreadable = new HashSet<>();

    /**
     * @param instants the state's commits in the active timeline, and its last one
     * @param openFrom no commit that the state lacks has an earlier instant, now or later
     * @param unreadable those of the groups that could not be read, and that the next search tries again
     */
    record Result(
            Set<String> instants,
            String openFrom,
            Set<IndexedSlice.Group> groups,
            Set<IndexedSlice.Group> unreadable) {}

    StrayGroupSearch(SlicePlanner table, QueryContext context) {
        this.table = table.withLogs();
        this.timeline = table.state().timeline();
        this.context = context;
        this.indexes = table.indexes().access(context);
        this.tasks = new SliceTasks(timeline.tableStorage(), table.recorded(), table.partitioning());
        this.sources = new SourceFiles(timeline, table.partitioning());
        this.active = table.state().commits().stream()
                .filter(commit -> !commit.archived())
                .toList();
    }

    /**
     * Fails if a file is gone that may have held stray rows, since those could pass any filter.
     *
     * @param earlier is built on if this state has its commits too
     */
    Result take(Optional<Result> earlier) {
        try {
            Optional<UncheckedWrites> since = earlier.flatMap(this::writesSince);
            if (since.isPresent()) {
                groups.addAll(earlier.orElseThrow().groups());
                check(since.get());
            } else if (new ActiveHistory(table).isWhole(context)) {
                check(activeWrites(Set.of()));
            } else {
                list(SliceListing.Scope.everything()).forEachRemaining(this::check);
            }
        } catch (PrestoException e) {
            throw TableState.isMissing(e) ? withWayOut(e) : e;
        }
        return new Result(
                Streams.concat(active.stream(), table.state().last().stream())
                        .map(Commit::instant)
                        .collect(ImmutableSet.toImmutableSet()),
                openFrom(),
                Set.copyOf(groups),
                Set.copyOf(unreadable));
    }

    private static PrestoException withWayOut(PrestoException missing) {
        return new PrestoException(
                missing::getErrorCode,
                ("%s. An update may have left rows of any partition in that file. If no writer of the table has "
                                + "update.partition.path=false, set %s to query the other partitions")
                        .formatted(missing.getMessage(), StrayCheck.ASSUME_NONE.sessionProperty()),
                missing);
    }

    private String openFrom() {
        return Streams.concat(
                        timeline.unfinishedWrites(),
                        table.state().laterCommits().stream().map(Commit::instant),
                        table.state().last().stream().map(Commit::instant))
                .min(Comparator.naturalOrder())
                .orElse("");
    }

    private UncheckedWrites activeWrites(Set<String> checkedInstants) {
        UncheckedWrites writes = new UncheckedWrites();
        active.stream()
                .filter(commit -> !checkedInstants.contains(commit.instant()))
                .forEach(commit -> writes.add(commit, timeline.metadata(commit)));
        return writes;
    }

    /** Empty unless this state is seen to go on from the earlier one, which it does not after a restore. */
    private Optional<UncheckedWrites> writesSince(Result earlier) {
        boolean someArchived = timeline.start().compareTo(earlier.openFrom()) > 0;
        // The archive is read back to a known commit, which shows that none is left out.
        String from = earlier.instants().stream()
                .filter(instant -> someArchived && instant.compareTo(earlier.openFrom()) <= 0)
                .max(Comparator.naturalOrder())
                .orElse(earlier.openFrom());
        Set<String> unseen = new HashSet<>(Sets.filter(earlier.instants(), instant -> instant.compareTo(from) >= 0));
        active.forEach(commit -> unseen.remove(commit.instant()));
        UncheckedWrites writes = activeWrites(earlier.instants());
        earlier.unreadable().forEach(writes::add);
        if (someArchived) {
            String end = table.state().last().orElseThrow().completion();
            try {
                new ArchivedCommits(timeline, context).forEach(from, (commit, metadata) -> {
                    if (commit.completion().compareTo(end) <= 0 && !unseen.remove(commit.instant())) {
                        writes.add(commit, metadata);
                    }
                });
            } catch (PrestoException e) {
                Cancellation.check();
                LOG.warn(
                        e,
                        "All files of %s are checked for stray rows again",
                        timeline.tableStorage().table());
                return Optional.empty();
            }
        }
        return unseen.isEmpty() ? Optional.of(writes) : Optional.empty();
    }

    private void check(UncheckedWrites writes) {
        Set<String> partitions = writes.partitions(
                groups.stream().map(IndexedSlice.Group::partition).collect(Collectors.toSet()));
        if (partitions.isEmpty()) {
            return;
        }
        Set<IndexedSlice.Group> gone =
                new HashSet<>(Sets.filter(groups, group -> partitions.contains(group.partition())));
        list(new SliceListing.Scope(partitions::contains, directory -> false, partitions))
                .forEachRemaining(slices -> {
                    slices.forEach(slice -> gone.remove(slice.group()));
                    // A group that was in doubt is judged anew by all its files.
                    check(slices.stream()
                            .flatMap(slice ->
                                    writes
                                            .partOf(slice)
                                            .map(part -> groups.remove(slice.group()) ? slice : part)
                                            .stream())
                            .toList());
                });
        groups.removeAll(gone);
    }

    /** The scan's counters tell of the partitions that it reads, so these stay out of them. */
    private SliceListing list(SliceListing.Scope scope) {
        return new SliceListing(table, scope, UnaryOperator.identity(), indexes, context.uncounted());
    }

    private void check(List<IndexedSlice> slices) {
        HudiPartitioning partitioning = table.partitioning();
        Map<IndexedSlice, Map<Integer, ColumnBounds>> statistics = indexes.columnBounds(slices, partitioning.columns());
        Iterable<IndexedSlice> unproved = Iterables.filter(slices, slice -> {
            String partition = slice.group().partition();
            Map<Integer, ColumnBounds> known = statistics.getOrDefault(slice, Map.of());
            return !partitioning.columnsLimitedBy(partition).stream()
                    .allMatch(column -> known.containsKey(column.id())
                            && partitioning.allBelong(partition, column, known.get(column.id())));
        });
        Iterables.partition(unproved, FILES_AT_ONCE).forEach(this::checkFiles);
    }

    /** Footers are fetched side by side, and logs one after another, for their size. */
    private void checkFiles(List<IndexedSlice> slices) {
        boolean ahead = context.isOn(Switch.READ_AHEAD)
                && !LocalStorage.isLocal(timeline.tableStorage().location(""));
        StrayCheck check = table.strayCheck();
        ReadAhead background = new ReadAhead(context);
        try {
            Map<IndexedSlice.Group, BooleanSupplier> verdicts = new LinkedHashMap<>();
            for (IndexedSlice slice : slices) {
                String partition = slice.group().partition();
                ScanTask task = sources.resolve(tasks.of(slice));
                Supplier<Boolean> read = () -> check.clearsBaseFile(partition, task, context);
                Supplier<Boolean> base = ahead ? background.start(read) : read;
                verdicts.put(slice.group(), () -> base.get() && check.clearsLogs(partition, task, context));
            }
            verdicts.forEach((group, verdict) -> {
                Cancellation.check();
                if (!isCleared(group, verdict)) {
                    groups.add(group);
                }
            });
        } finally {
            background.close();
        }
    }

    /** A group that cannot be read here is left to the scan, which says what is wrong with it. */
    private boolean isCleared(IndexedSlice.Group group, BooleanSupplier verdict) {
        try {
            return verdict.getAsBoolean();
        } catch (PrestoException e) {
            Cancellation.check();
            if (TableState.isMissing(e)) {
                throw e;
            }
            LOG.debug(
                    e,
                    "%s of %s cannot be checked for stray rows",
                    group,
                    timeline.tableStorage().table());
            unreadable.add(group);
            return false;
        }
    }
}
