package io.prestolakehouse.sandbox.demo;

import com.google.common.base.Strings;
import io.prestolakehouse.sandbox.client.Result;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lays out a result as Presto's shell does: columns between bars, numbers to the right. */
final class TextTable {
    private TextTable() {}

    static String of(Result result) {
        int[] widths = IntStream.range(0, result.columns().size())
                .map(column -> result.rows().stream()
                        .mapToInt(row -> text(row.get(column)).length())
                        .reduce(result.columnNames().get(column).length(), Math::max))
                .toArray();
        StringBuilder table = new StringBuilder(line(result.columnNames(), widths));
        table.append(IntStream.of(widths)
                .mapToObj(width -> "-".repeat(width + 2))
                .collect(Collectors.joining("+", "", "\n")));
        result.rows().forEach(row -> table.append(line(row, widths)));
        return table.toString();
    }

    private static String line(List<?> values, int[] widths) {
        return IntStream.range(0, widths.length)
                        .mapToObj(column -> cell(values.get(column), widths[column]))
                        .collect(Collectors.joining(" | ", " ", ""))
                        .stripTrailing()
                + "\n";
    }

    private static String cell(@Nullable Object value, int width) {
        return value instanceof Number
                ? Strings.padStart(text(value), width, ' ')
                : Strings.padEnd(text(value), width, ' ');
    }

    private static String text(@Nullable Object value) {
        return value == null ? "NULL" : value.toString();
    }
}
