package io.prestolakehouse.files.parquet;

import io.prestolakehouse.files.parquet.footer.Chunk;
import io.prestolakehouse.files.parquet.footer.Footer;
import io.prestolakehouse.files.parquet.footer.Leaf;
import io.prestolakehouse.files.parquet.footer.SchemaNode;
import io.prestolakehouse.files.parquet.prune.StatisticsReader;
import io.prestolakehouse.spi.filter.ColumnBounds;
import io.prestolakehouse.spi.format.read.FooterStatistics;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.parquet.format.Statistics;

/** Joins the statistics of a footer's row groups, and leaves out what any of them does not prove. */
final class ParquetFooterStatistics {
    /** These order NaN above all numbers, so that it shows as the maximum. Other writers pass over it without a trace. */
    private static final Pattern SHOWS_NAN = Pattern.compile("parquet-mr version 1\\.1[0-7]\\..*");

    private ParquetFooterStatistics() {}

    static FooterStatistics of(Footer footer) {
        Map<List<String>, FooterStatistics.OfScalar> scalars = new HashMap<>();
        collect(footer, footer.root(), List.of(), scalars);
        return new FooterStatistics(
                footer.groups().stream()
                        .flatMap(group -> group.chunks().stream().map(Chunk::start).min(Long::compare).stream())
                        .sorted()
                        .toList(),
                scalars);
    }

    private static void collect(
            Footer footer,
            SchemaNode struct,
            List<String> parent,
            Map<List<String>, FooterStatistics.OfScalar> scalars) {
        for (SchemaNode node : struct.children()) {
            List<String> path = Stream.concat(
                            parent.stream(), Stream.of(node.field().name()))
                    .toList();
            if (node.field().type() instanceof DataType.Struct) {
                collect(footer, node, path, scalars);
            } else if (DataType.isOrdered(node.field().type())) {
                node.leaf().ifPresent(leaf -> scalars.put(path, of(footer, leaf)));
            }
        }
    }

    private static FooterStatistics.OfScalar of(Footer footer, Leaf leaf) {
        StatisticsReader reader = new StatisticsReader(footer, leaf);
        boolean floatingPoint =
                leaf.type().equals(DataType.FLOAT) || leaf.type().equals(DataType.DOUBLE);
        boolean bounded =
                !floatingPoint || SHOWS_NAN.matcher(footer.createdBy()).matches();
        boolean counted = true;
        List<Value> values = new ArrayList<>();
        long nulls = 0;
        long bytes = 0;
        for (Footer.Group group : footer.groups()) {
            Chunk chunk = group.chunk(leaf);
            OptionalLong ofChunk = nulls(chunk);
            ColumnBounds bounds = reader.ofChunk(chunk);
            bounds.min().ifPresent(values::add);
            bounds.max().ifPresent(values::add);
            bounded &= bounds.min().isPresent() || ofChunk.orElse(0) == chunk.rowCount();
            counted &= ofChunk.isPresent();
            nulls += ofChunk.orElse(0);
            bytes += chunk.metadata().getTotal_compressed_size();
        }
        return new FooterStatistics.OfScalar(
                OptionalLong.of(bytes),
                counted ? OptionalLong.of(nulls) : OptionalLong.empty(),
                bounded && !values.isEmpty()
                        ? Optional.of(new FooterStatistics.Range(
                                Collections.min(values, Value::compare), Collections.max(values, Value::compare)))
                        : Optional.empty());
    }

    private static OptionalLong nulls(Chunk chunk) {
        if (chunk.leaf().maxDefinition() == 0) {
            return OptionalLong.of(0);
        }
        Statistics statistics = chunk.metadata().getStatistics();
        return statistics != null
                        && statistics.isSetNull_count()
                        && statistics.getNull_count() >= 0
                        && statistics.getNull_count() <= chunk.rowCount()
                ? OptionalLong.of(statistics.getNull_count())
                : OptionalLong.empty();
    }
}
