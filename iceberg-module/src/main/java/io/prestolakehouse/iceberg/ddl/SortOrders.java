package io.prestolakehouse.iceberg.ddl;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderBuilder;
import org.apache.iceberg.expressions.Term;

/** A sort order in the words of the table property {@code sorted_by}: {@code c [ASC|DESC] [NULLS FIRST|LAST]}. */
final class SortOrders {
    private static final Pattern ENTRY = Pattern.compile("(?si)(.*?)(?:\\s+(ASC|DESC))?(?:\\s+NULLS\\s+(FIRST|LAST))?");

    private SortOrders() {}

    static List<String> toSql(SortOrder order) {
        return order.fields().stream()
                .map(field -> "%s %s NULLS %s"
                        .formatted(
                                Transformed.of(field.transform(), field.sourceId(), order.schema()),
                                field.direction(),
                                field.nullOrder() == NullOrder.NULLS_FIRST ? "FIRST" : "LAST"))
                .toList();
    }

    /** Without a word on NULL, it counts as the lowest value, as it does in Iceberg. */
    static void addTo(SortOrderBuilder<?> builder, List<String> entries, Schema schema) {
        for (String entry : entries) {
            Matcher parts = ENTRY.matcher(entry.strip());
            checkState(parts.matches(), "every text matches");
            boolean descending = "DESC".equalsIgnoreCase(parts.group(2));
            boolean nullsFirst =
                    parts.group(3) == null ? !descending : parts.group(3).equalsIgnoreCase("FIRST");
            Term term = Transformed.parse(parts.group(1), schema).toTerm();
            NullOrder nulls = nullsFirst ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST;
            if (descending) {
                builder.desc(term, nulls);
            } else {
                builder.asc(term, nulls);
            }
        }
    }
}
