package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Copies the table to either format, and reads the copy with SQL and with that format's library. */
record CopyStep(Subject table, Model model, Checks checks) {
    void take(Step step) throws IOException {
        Dice dice = step.dice("step");
        Format other = checks.format() == Format.HUDI ? Format.ICEBERG : Format.HUDI;
        Format format = dice.percent(65) ? other : checks.format();
        String copy = table.name + "_copy";
        boolean fits = format == Format.ICEBERG
                || model.columns(column ->
                                Set.of(ColumnType.TIME, ColumnType.UUID).contains(column.type()))
                        .isEmpty();
        if (!table.attempt(
                fits ? Optional.empty() : Optional.of("which Spark cannot read from Hudi"),
                () -> table.call(
                        "copy_table",
                        step,
                        "new_name => '{t}_copy'",
                        "type => " + Sql.literal(format.name().toLowerCase(Locale.ROOT))))) {
            return;
        }
        Path root = HudiLibrary.location(table.client, copy);
        try {
            // Hudi shows both kinds of timestamp as one.
            checks.all(
                    model.columns().stream()
                            .map(column -> "CAST(%s AS %s) %1$s".formatted(column.name(), column.sqlType()))
                            .collect(joining(", ", "(SELECT ", " FROM {t}_copy)")),
                    model.rows(),
                    dice);
            if (format == Format.ICEBERG) {
                LibraryReads.iceberg(Library.table(table.client, copy), model);
            } else {
                LibraryReads.hudi(root, model, true);
            }
        } finally {
            table.unregister(copy);
        }
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        table.counts.add("copies: %s to %s".formatted(checks.format(), format));
    }
}
