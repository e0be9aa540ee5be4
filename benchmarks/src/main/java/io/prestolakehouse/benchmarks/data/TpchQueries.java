package io.prestolakehouse.benchmarks.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.airlift.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** TPC-H's queries, as the generator's library has them. */
public final class TpchQueries {
    public static final int COUNT = 22;

    private static final Pattern VIEW = Pattern.compile("(?s).*VIEW (\\w+) AS(.*?);(.*);\\s*");

    private TpchQueries() {}

    /** Q15's view becomes a WITH clause. Its sums are rounded, or it would compare doubles that were added in two orders. */
    public static String text(int number) {
        try {
            String text = Resources.toString(
                    Resources.getResource(TpchTable.class, "queries/q%s.sql".formatted(number)), UTF_8);
            Matcher view = VIEW.matcher(text);
            return view.matches()
                    ? "WITH %s AS (%s) %s"
                            .formatted(
                                    view.group(1),
                                    view.group(2).replaceFirst("(sum\\(.*\\))\\s+AS", "round($1, 4) AS"),
                                    view.group(3))
                    : text;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
