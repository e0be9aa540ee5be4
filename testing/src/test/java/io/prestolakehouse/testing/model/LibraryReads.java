package io.prestolakehouse.testing.model;

import com.google.common.collect.Lists;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.jspecify.annotations.Nullable;

/** Compares what the formats' own readers find with the model, at full precision. */
final class LibraryReads {
    private LibraryReads() {}

    static void iceberg(Table table, Model model) {
        // ORC's reader takes a run of 0.0 and -0.0 for one repeated value.
        boolean hasOrc = Library.files(table.location()).stream()
                .anyMatch(file -> file.toString().endsWith(".orc"));
        compare(Library.rows(IcebergGenerics.read(table)), model, model.columns(), hasOrc);
    }

    /** The columns that Hudi's reader gives as they are and, if no plan is pending, the metadata table with all its indexes. */
    static void hudi(Path root, Model model, boolean settled) {
        List<ModelColumn> columns = model.columns(
                column -> column.type().sql.matches("bigint|integer|varchar|boolean|real|double|timestamp.*|row"));
        HudiLibrary library = new HudiLibrary(root);
        compare(library.rows(columns.stream().map(ModelColumn::name).toArray(String[]::new)), model, columns, false);
        if (settled && !hasPartitionsThatHudiMisorders(root)) {
            library.assertSound();
        }
    }

    /** These two sort one way in UTF-16 and the other in UTF-8, so Hudi's look-up in the metadata table misses their files. */
    private static boolean hasPartitionsThatHudiMisorders(Path root) {
        String files = String.join("\n", HudiLibrary.files(root));
        return files.contains("\uFB01") && files.contains("😀");
    }

    private static void compare(List<List<Object>> found, Model model, List<ModelColumn> columns, boolean oneZero) {
        Checks.assertSame(
                Lists.transform(found, row -> comparable(row, oneZero)),
                Lists.transform(model.rows(), row -> comparable(row.project(columns), oneZero)));
    }

    private static List<@Nullable Object> comparable(List<? extends @Nullable Object> values, boolean oneZero) {
        return values.stream()
                .<@Nullable Object>map(value -> plain(value, oneZero))
                .toList();
    }

    private static @Nullable Object plain(@Nullable Object value, boolean oneZero) {
        if (value instanceof GenericRecord struct) {
            return comparable(
                    Lists.transform(struct.getSchema().getFields(), field -> struct.get(field.pos())), oneZero);
        }
        if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            return oneZero ? number + 0.0 : number;
        }
        if (value instanceof LocalDateTime time) {
            return plain(time.atOffset(ZoneOffset.UTC), oneZero);
        }
        if (value instanceof OffsetDateTime time) {
            return ChronoUnit.MICROS.between(Instant.EPOCH, time.toInstant());
        }
        if (value instanceof Integer number) {
            return number.longValue();
        }
        return value instanceof CharSequence ? value.toString() : value;
    }
}
