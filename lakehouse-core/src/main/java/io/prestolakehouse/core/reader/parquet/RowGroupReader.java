package io.prestolakehouse.core.reader.parquet;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.block.Block;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.reader.Selection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The readers of the wanted columns in one row group, and the plan of requests that they share. */
final class RowGroupReader {
    private final FileBytes file;
    private final Footer.Group group;
    private final List<Span> rows;
    private final RowGroupIndexes indexes;
    private final QueryContext context;
    private final List<WantedColumn> columns;
    private final @Nullable ColumnAssembler[] assemblers;

    RowGroupReader(
            FileBytes file,
            Footer.Group group,
            List<Span> rows,
            RowGroupIndexes indexes,
            List<WantedColumn> columns,
            QueryContext context) {
        this.file = file;
        this.group = group;
        this.rows = rows;
        this.indexes = indexes;
        this.columns = columns;
        this.context = context;
        this.assemblers = new ColumnAssembler[columns.size()];
    }

    long firstPosition() {
        return group.firstPosition();
    }

    double estimatedBytesPerRow() {
        return columns.stream()
                        .flatMap(column -> column.leaves().stream())
                        .mapToDouble(leaf -> group.chunk(leaf).decodedBytes())
                        .sum()
                / (double) group.rowCount();
    }

    Block read(int column, long firstRow, Selection selection) throws IOException {
        if (assemblers[column] == null) {
            prepare(columns.get(column).filter().isPresent());
        }
        return requireNonNull(assemblers[column]).read(firstRow, selection);
    }

    long retainedBytes() {
        return Arrays.stream(assemblers)
                .filter(Objects::nonNull)
                .mapToLong(ColumnAssembler::retainedBytes)
                .sum();
    }

    /** Filter columns share no request with the others, which are not needed at all if no row passes. */
    private void prepare(boolean filtered) throws IOException {
        int[] chosen = IntStream.range(0, columns.size())
                .filter(column -> columns.get(column).filter().isPresent() == filtered)
                .toArray();
        List<List<Span>> bytes = new ArrayList<>();
        for (int column : chosen) {
            for (Leaf leaf : columns.get(column).leaves()) {
                bytes.add(wantedBytes(group.chunk(leaf)));
            }
        }
        Iterator<Deque<Segment>> segments = Segment.plan(bytes).iterator();
        for (int column : chosen) {
            List<LeafReader> readers = new ArrayList<>();
            for (Leaf leaf : columns.get(column).leaves()) {
                readers.add(reader(group.chunk(leaf), segments.next()));
            }
            assemblers[column] = new ColumnAssembler(columns.get(column).node(), readers);
        }
    }

    private List<Span> wantedBytes(Chunk chunk) throws IOException {
        long start =
                indexes.knownDictionary(chunk).map(ChunkDictionary::pageEnd).orElse(chunk.start());
        return locationsIfPruned(chunk)
                .map(locations -> locations.bytesOf(start, rows))
                .orElseGet(() -> List.of(new Span(start, chunk.end())));
    }

    private LeafReader reader(Chunk chunk, Deque<Segment> segments) throws IOException {
        PageReader pages = new PageReader(file, chunk, indexes.knownDictionary(chunk), segments, context);
        return chunk.leaf().isRepeated()
                ? new RepeatedLeafReader(
                        chunk, pages, locationsIfPruned(chunk), () -> indexes.locations(chunk), context)
                : new FlatLeafReader(chunk, pages, locationsIfPruned(chunk), context);
    }

    private Optional<PageLocations> locationsIfPruned(Chunk chunk) throws IOException {
        return rows.get(0).length() == group.rowCount() ? Optional.empty() : indexes.locations(chunk);
    }
}
