package io.prestolakehouse.connector.plan;

import static com.facebook.presto.common.type.TimestampType.TIMESTAMP;
import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.Range;
import com.facebook.presto.common.predicate.ValueSet;
import com.facebook.presto.spi.relation.CallExpression;
import com.facebook.presto.spi.relation.ConstantExpression;
import com.google.common.collect.ImmutableMap;
import io.airlift.slice.Slice;
import io.prestolakehouse.connector.types.SessionClock;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Works back from the text that {@code format_datetime} or {@code date_format} gives to the timestamp. */
record FormattedTimes(BuiltIns builtIns, SessionClock clock) {
    /** The formats whose text sorts as time does, within the years 1 to 9999. */
    private static final Pattern ORDERED = Pattern.compile("yyyy([-/]?MM([-/]?dd( ?HH(:?mm(:?ss)?)?)?)?)?");

    private static final ImmutableMap<String, String> FROM_MYSQL = ImmutableMap.of(
            "%Y", "yyyy", "%m", "MM", "%d", "dd", "%H", "HH", "%i", "mm", "%s", "ss", "%S", "ss", "%T", "HH:mm:ss");
    private static final ImmutableMap<Character, ChronoUnit> PERIODS = ImmutableMap.of(
            'y',
            ChronoUnit.YEARS,
            'M',
            ChronoUnit.MONTHS,
            'd',
            ChronoUnit.DAYS,
            'H',
            ChronoUnit.HOURS,
            'm',
            ChronoUnit.MINUTES,
            's',
            ChronoUnit.SECONDS);

    /** Presto's zone rules may be older or newer than Java's, and then differ by a change of the clocks. */
    private static final long ZONE_RULES_MILLIS = 2 * 3_600_000L;

    /** At least the timestamps for which the call's result is in the domain. Empty for any other kind of call. */
    Optional<Domain> ofArgument(CallExpression call, Domain results) {
        return pattern(call).map(pattern -> {
            List<Range> ranges = new ArrayList<>();
            for (Range texts : results.getValues().getRanges().getOrderedRanges()) {
                Optional<LocalDateTime> first = texts.getLowValue().flatMap(text -> parse(text, pattern));
                Optional<LocalDateTime> last = texts.getHighValue().flatMap(text -> parse(text, pattern));
                ChronoUnit period = requireNonNull(PERIODS.get(pattern.charAt(pattern.length() - 1)));
                ranges.add(first.map(this::from)
                        .orElse(Range.all(TIMESTAMP))
                        .intersect(
                                last.map(time -> before(time.plus(1, period))).orElse(Range.all(TIMESTAMP))));
                if (!texts.isSingleValue()) {
                    // The text of other years sorts anywhere.
                    ranges.add(before(LocalDateTime.of(1, 1, 1, 0, 0)));
                    ranges.add(from(LocalDateTime.of(10_000, 1, 1, 0, 0)));
                }
            }
            return Domain.create(ValueSet.copyOfRanges(TIMESTAMP, ranges), results.isNullAllowed());
        });
    }

    private Optional<String> pattern(CallExpression call) {
        if (!(call.getArguments().size() == 2
                && call.getArguments().get(0).getType().equals(TIMESTAMP)
                && call.getArguments().get(1) instanceof ConstantExpression constant
                && constant.getValue() instanceof Slice format)) {
            return Optional.empty();
        }
        String pattern = format.toStringUtf8();
        if (builtIns.is(call, "date_format") && pattern.matches("(%.|[-/: ])*")) {
            for (Map.Entry<String, String> field : FROM_MYSQL.entrySet()) {
                pattern = pattern.replace(field.getKey(), field.getValue());
            }
        } else if (!builtIns.is(call, "format_datetime")) {
            return Optional.empty();
        }
        return Optional.of(pattern).filter(ORDERED.asMatchPredicate());
    }

    /** Empty unless the text is just what the pattern makes of some time. */
    private static Optional<LocalDateTime> parse(Object value, String pattern) {
        String text = ((Slice) value).toStringUtf8();
        DateTimeFormatter format = new DateTimeFormatterBuilder()
                .appendValue(ChronoField.YEAR, 4)
                .appendPattern(pattern.substring("yyyy".length()))
                .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
                .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
                .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
                .toFormatter(Locale.ROOT);
        try {
            return Optional.of(LocalDateTime.parse(text, format))
                    .filter(time ->
                            time.getYear() <= 9999 && format.format(time).equals(text));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private Range from(LocalDateTime time) {
        return Range.greaterThanOrEqual(TIMESTAMP, clock.lowestValue(millis(time)) - slack());
    }

    private Range before(LocalDateTime time) {
        return Range.lessThan(TIMESTAMP, clock.highestValue(millis(time)) + slack());
    }

    private long slack() {
        return clock.zone().isFixedOffset() ? 0 : ZONE_RULES_MILLIS;
    }

    private static long millis(LocalDateTime time) {
        return time.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
}
