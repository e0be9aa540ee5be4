package io.prestolakehouse.runtime.rewrite;

import static java.lang.Math.toIntExact;

import com.facebook.presto.common.Page;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.files.sort.ExternalSorter;
import io.prestolakehouse.files.sort.SortKey;
import io.prestolakehouse.files.write.WriteJournal;
import io.prestolakehouse.files.write.WriterConfig;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.scan.TaskReaderFactory;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.write.RowWriter;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs a {@link RewriteJob} in bounded steps: it samples, reads and sorts, then writes. Its pages have no columns and
 * count the rows written. Closing it before the end deletes what it wrote.
 */
public final class JobRun implements PageStream {
    private static final Counter ROWS_REWRITTEN = Counter.of("rowsRewritten");

    private enum Phase {
        SAMPLING,
        READING,
        SORTED,
        DONE
    }

    private final TaskReaderFactory readers;
    private final WriterConfig config;
    private final RewriteJob job;
    private final QueryContext context;
    private final List<Field> columns;
    private final RowWriter writer;
    private RowSample sample = new RowSample();
    private List<SortKey> sortKeys = List.of();
    private Optional<ExternalSorter> sorter = Optional.empty();
    private PageStream source;
    private Phase phase = Phase.READING;
    private long rowsRead;
    private long rowsWritten;

    JobRun(TableFormats formats, DataFiles files, WriterConfig config, RewriteJob job, QueryContext context) {
        TableFormat format = formats.named(job.plan().format());
        this.readers = job.origin()
                // A catalog may hand out credentials for each table.
                .map(origin -> new TaskReaderFactory(
                        formats.named(origin.format()),
                        files,
                        origin.table(),
                        job.scanDetails(),
                        context.forTask(new QueryContext.TaskTable(origin.table(), origin.format(), Optional.empty()))))
                .orElseGet(() -> new TaskReaderFactory(format, files, job.plan().table(), job.scanDetails(), context));
        this.config = config;
        this.job = job;
        this.context = context;
        this.columns = job.origin()
                .map(RewriteJob.Origin::columns)
                .orElseGet(() -> Stream.concat(job.plan().columns().stream(), job.plan().carriedColumns().stream())
                        .toList());
        this.writer = job.origin().isPresent()
                ? format.rowWriter(job.plan(), Optional.empty(), context)
                : format.rewriter(job.plan(), job.target(), context);
        if (job.keyRange().isEmpty()
                && job.order()
                        .filter(order -> order.strategy() != ClusterOrder.Strategy.LINEAR)
                        .isPresent()) {
            this.phase = Phase.SAMPLING;
            this.source = read(job.order().orElseThrow().columns());
        } else {
            this.source = read(columns);
            sortBy(job.keyRange().map(RewriteJob.KeyRange::ranks).orElse(Ranks.NONE));
        }
    }

    @Override
    public Optional<Page> next() {
        long before = rowsWritten;
        switch (phase) {
            case SAMPLING ->
                source.next()
                        .ifPresentOrElse(
                                page -> {
                                    if (page.getPositionCount() > 0) {
                                        sample.offer(page);
                                    }
                                },
                                this::endSampling);
            case READING -> source.next().ifPresentOrElse(this::take, () -> phase = Phase.SORTED);
            case SORTED -> sorter.flatMap(ExternalSorter::next).ifPresentOrElse(this::write, this::finish);
            case DONE -> {
                return Optional.empty();
            }
        }
        return Optional.of(new Page(toIntExact(rowsWritten - before)));
    }

    @Override
    public long retainedBytes() {
        return phase == Phase.DONE
                ? 0
                : source.retainedBytes()
                        + sample.retainedBytes()
                        + sorter.map(ExternalSorter::retainedBytes).orElse(0L)
                        + writer.retainedBytes();
    }

    @Override
    public void close() {
        try {
            source.close();
            sorter.ifPresent(ExternalSorter::close);
        } finally {
            if (phase != Phase.DONE) {
                phase = Phase.DONE;
                writer.abort();
            }
        }
    }

    private PageStream read(List<Field> wanted) {
        return new SourceRows(readers, job.target().sources(), wanted);
    }

    private void endSampling() {
        sortBy(Ranks.of(job.order().orElseThrow(), sample.pages()));
        sample = new RowSample();
        source = read(columns);
        phase = Phase.READING;
    }

    private void sortBy(Ranks ranks) {
        job.order().ifPresent(order -> {
            sortKeys = order.sortKeys(columns, ranks);
            sorter = Optional.of(new ExternalSorter(
                    new DataType.Struct(columns),
                    sortKeys,
                    config.getWriterMemory().toBytes(),
                    Path.of(config.getSpillDirectory()),
                    context));
        });
    }

    private void take(Page page) {
        if (page.getPositionCount() == 0) {
            return;
        }
        rowsRead += page.getPositionCount();
        Page own = job.keyRange().map(keyRange -> within(keyRange, page)).orElse(page);
        if (own.getPositionCount() > 0) {
            sorter.ifPresentOrElse(rows -> rows.add(own), () -> write(own));
        }
    }

    private Page within(RewriteJob.KeyRange keyRange, Page page) {
        SortKeyPrefixes keys = new SortKeyPrefixes(sortKeys, page);
        int[] positions = new int[keys.rows()];
        int count = 0;
        for (int row = 0; row < positions.length; row++) {
            keys.load(row);
            if (keys.countBelow(keyRange.cuts(), true) == keyRange.index()) {
                positions[count++] = row;
            }
        }
        return page.copyPositions(positions, 0, count);
    }

    private void write(Page rows) {
        writer.append(job.origin().isPresent() ? CopiedTypes.convert(columns, rows) : rows);
        rowsWritten += rows.getPositionCount();
    }

    private void finish() {
        RowWriter.Written written = writer.finish();
        new WriteJournal(job.plan().journal(), context)
                .record(
                        written.files(),
                        job.number(),
                        Json.write(new RewriteJob.Result(
                                job.number(),
                                rowsRead,
                                rowsWritten,
                                new UpkeepResult.Amount(written.files().size(), writer.writtenBytes()),
                                written.fragments())));
        phase = Phase.DONE;
        context.count(ROWS_REWRITTEN, rowsWritten);
    }
}
