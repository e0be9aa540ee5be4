package io.prestolakehouse.files.orc;

import io.prestolakehouse.spi.filter.ColumnBounds;
import io.prestolakehouse.spi.format.read.FooterStatistics;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;

/** Takes from a file's own statistics what they prove. */
final class OrcFooterStatistics {
    private OrcFooterStatistics() {}

    static FooterStatistics of(Reader file, DataType.Struct schema) {
        Map<List<String>, FooterStatistics.OfScalar> scalars = new HashMap<>();
        collect(file, file.getSchema(), schema, List.of(), scalars);
        return new FooterStatistics(
                file.getStripes().stream().map(StripeInformation::getOffset).toList(), scalars);
    }

    private static void collect(
            Reader file,
            TypeDescription source,
            DataType struct,
            List<String> parent,
            Map<List<String>, FooterStatistics.OfScalar> scalars) {
        OrcProto.Footer footer = file.getFileTail().getFooter();
        for (int index = 0; index < struct.children().size(); index++) {
            Field field = struct.children().get(index);
            TypeDescription child = source.getChildren().get(index);
            List<String> path =
                    Stream.concat(parent.stream(), Stream.of(field.name())).toList();
            if (field.type() instanceof DataType.Struct) {
                collect(file, child, field.type(), path, scalars);
            } else if (DataType.isOrdered(field.type()) && child.getId() < footer.getStatisticsCount()) {
                scalars.put(
                        path,
                        of(
                                file,
                                new OrcField(index, child, field.type(), List.of()),
                                footer.getStatistics(child.getId())));
            }
        }
    }

    private static FooterStatistics.OfScalar of(Reader file, OrcField field, OrcProto.ColumnStatistics statistics) {
        long rows = file.getNumberOfRows();
        long values = statistics.getNumberOfValues();
        ColumnBounds bounds = new StripeBounds(file).of(field, statistics, rows);
        // The bounds of timestamps have slack, and only a sum shows that there is no NaN.
        boolean exact = !(field.type() instanceof DataType.Temporal)
                && (!bounds.mayHaveNaN() || statistics.getDoubleStatistics().hasSum());
        return new FooterStatistics.OfScalar(
                statistics.hasBytesOnDisk() ? OptionalLong.of(statistics.getBytesOnDisk()) : OptionalLong.empty(),
                statistics.hasNumberOfValues() && values >= 0 && values <= rows
                        ? OptionalLong.of(rows - values)
                        : OptionalLong.empty(),
                bounds.min()
                        .filter(min -> exact && bounds.mayHaveValues())
                        .map(min -> new FooterStatistics.Range(min, bounds.max().orElseThrow())));
    }
}
