package io.prestolakehouse.runtime.rewrite;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.Page;
import com.google.common.collect.Maps;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.runtime.commit.PendingWrite;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.scan.TaskReaderFactory;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.maintain.Rewrite;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.format.maintain.RewriteTarget;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.write.WritePlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One rewrite of a table, on the coordinator: it hands out jobs and commits what they wrote. Rows never pass through
 * Presto's operators, so no mask, row filter or loss of precision can reach the new files.
 */
public final class RewriteRun implements WorkerRun {
    private static final Counter FILES_REWRITTEN = Counter.of("filesRewritten");

    /** Each job of a group reads all its files. */
    private static final int MAX_JOBS_PER_GROUP = 32;

    private static final int MIN_FILES_PER_JOB = 4;
    private static final int MAX_SAMPLED_FILES = 64;

    private final TableFormats formats;
    private final DataFiles dataFiles;
    private final Upkeep table;
    private final RewriteRequest request;
    private final QueryContext owner;
    private final long fileBytes;
    private final List<Group> groups = new ArrayList<>();
    private int jobCount;
    private volatile Rewrite rewrite;
    private volatile PendingWrite write;
    private volatile boolean closed;

    private record Group(FileGroups.Batch batch, int firstJob, int jobs) {}

    RewriteRun(TableFormats formats, DataFiles dataFiles, Upkeep table, RewriteRequest request, QueryContext context) {
        this.formats = formats;
        this.dataFiles = dataFiles;
        this.table = table;
        this.request = request;
        this.rewrite = table.rewrite(request.kind());
        this.write = new PendingWrite(rewrite, context);
        this.owner = context;
        this.fileBytes = request.fileBytes().orElseGet(table::targetFileBytes);
    }

    /** Only a group that has an order of ours is shared between jobs. */
    @Override
    public Stream<RewriteJob> jobs(TableFilter partitions, long jobBytes, QueryContext context) {
        boolean ownOrder = request.order().isEmpty() && table.ownOrder().isPresent();
        List<Group> chosen = FileChoice.of(table, request, partitions, context, file -> {}).stream()
                .map(batch -> add(batch, jobBytes))
                .toList();
        chosen.forEach(
                group -> context.count(FILES_REWRITTEN, group.batch().files().size()));
        if (isMergingCompaction()) {
            commitAsClustering();
        }
        if (!chosen.isEmpty()) {
            rewrite.replace(chosenFiles());
            write.open();
        }
        return chosen.stream().flatMap(group -> jobsOf(group, targetOf(group.batch(), ownOrder), context));
    }

    @Override
    public boolean isSealed(int job) {
        return write.isSealed(job);
    }

    /** Commits only if the jobs together wrote each row that they read. */
    @Override
    public synchronized UpkeepResult commit() {
        if (groups.isEmpty()) {
            return UpkeepResult.NOTHING;
        }
        Map<Integer, RewriteJob.Result> results = Maps.uniqueIndex(
                IntStream.range(0, jobCount)
                        .mapToObj(write::note)
                        .flatMap(Optional::stream)
                        .map(note -> Json.read(note, RewriteJob.Result.class))
                        .toList(),
                RewriteJob.Result::number);
        checkState(
                results.size() == jobCount,
                "%s of %s jobs have finished, so nothing was committed",
                results.size(),
                jobCount);
        long rows = 0;
        for (Group group : groups) {
            List<RewriteJob.Result> own = IntStream.range(0, group.jobs())
                    .mapToObj(job -> requireNonNull(results.get(group.firstJob() + job)))
                    .toList();
            long written =
                    own.stream().mapToLong(RewriteJob.Result::rowsWritten).sum();
            checkState(
                    own.stream().allMatch(result -> result.rowsRead() == written),
                    "The rows written are not those read, so nothing was committed");
            rows += written;
        }
        write.commit(
                results.values().stream()
                        .sorted(Comparator.comparingInt(RewriteJob.Result::number))
                        .flatMap(result -> result.fragments().stream())
                        .toList(),
                List.of());
        List<LiveFile> replaced = chosenFiles();
        return new UpkeepResult(
                new UpkeepResult.Amount(
                        replaced.size(),
                        replaced.stream().mapToLong(LiveFile::bytes).sum()),
                results.values().stream()
                        .map(RewriteJob.Result::written)
                        .reduce(UpkeepResult.Amount.NONE, UpkeepResult.Amount::plus),
                rows,
                UpkeepResult.Amount.NONE);
    }

    @Override
    public void close() {
        closed = true;
        write.end();
    }

    /** Known once the jobs are chosen. */
    synchronized boolean isMergingCompaction() {
        return request.kind() == RewriteKind.COMPACT
                && groups.stream().anyMatch(group -> group.batch().merged());
    }

    /** Only a clustering can merge. It takes the other files along, so that there is one commit. */
    private void commitAsClustering() {
        PendingWrite unused = write;
        rewrite = table.rewrite(RewriteKind.CLUSTER);
        write = new PendingWrite(rewrite, owner);
        unused.end();
        if (closed) {
            write.end();
        }
    }

    private RewriteTarget targetOf(FileGroups.Batch batch, boolean ownOrder) {
        return new RewriteTarget(
                batch.files().get(0).partition(),
                batch.files().stream().map(LiveFile::task).toList(),
                batch.tag(),
                batch.merged() ? fileBytes : Long.MAX_VALUE,
                batch.merged() && ownOrder);
    }

    private synchronized List<LiveFile> chosenFiles() {
        return groups.stream().flatMap(group -> group.batch().files().stream()).toList();
    }

    private synchronized Group add(FileGroups.Batch batch, long jobBytes) {
        long bytes = batch.files().stream().mapToLong(LiveFile::bytes).sum();
        long wanted = request.order().isEmpty() ? 1 : Math.min(bytes / jobBytes, bytes / fileBytes / MIN_FILES_PER_JOB);
        Group group = new Group(batch, jobCount, (int) Math.max(1, Math.min(MAX_JOBS_PER_GROUP, wanted)));
        groups.add(group);
        jobCount += group.jobs();
        return group;
    }

    private Stream<RewriteJob> jobsOf(Group group, RewriteTarget target, QueryContext context) {
        String scanDetails = table.snapshot().scanDetails();
        if (group.jobs() == 1) {
            return Stream.of(new RewriteJob(
                    group.firstJob(), write.plan(), scanDetails, target, request.order(), Optional.empty()));
        }
        ClusterOrder order = request.order().orElseThrow();
        List<Page> sample = sample(target.sources(), order, scanDetails, context);
        Ranks ranks = Ranks.of(order, sample);
        List<byte[]> cuts = SortKeyPrefixes.cuts(order.sortKeys(order.columns(), ranks), sample, group.jobs());
        return IntStream.range(0, group.jobs())
                .mapToObj(index -> new RewriteJob(
                        group.firstJob() + index,
                        write.plan(),
                        scanDetails,
                        target,
                        request.order(),
                        Optional.of(new RewriteJob.KeyRange(ranks, cuts, index))));
    }

    /** Jobs that share a group must agree on its ranks, so here the coordinator takes the sample. */
    private List<Page> sample(List<ScanTask> sources, ClusterOrder order, String scanDetails, QueryContext context) {
        int count = Math.min(MAX_SAMPLED_FILES, sources.size());
        List<ScanTask> spread = IntStream.range(0, count)
                .mapToObj(index -> sources.get((int) ((long) index * sources.size() / count)))
                .toList();
        RowSample sample = new RowSample();
        WritePlan plan = write.plan();
        TaskReaderFactory readers =
                new TaskReaderFactory(formats.named(plan.format()), dataFiles, plan.table(), scanDetails, context);
        try (PageStream rows = new SourceRows(readers, spread, order.columns())) {
            for (Optional<Page> page = rows.next(); page.isPresent(); page = rows.next()) {
                page.filter(read -> read.getPositionCount() > 0).ifPresent(sample::offer);
            }
        }
        return sample.pages();
    }
}
