package io.prestolakehouse.testing.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.prestolakehouse.sandbox.client.Sql;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A type and the few values that its columns take, so that filters and deletes hit. Whole numbers are {@link Long},
 * floating-point ones {@link Double}, bytes hex digits and structs {@link Row}s.
 */
enum ColumnType {
    SERIAL("bigint", List.of(0L, 100L, 203L, 500L)),
    NUMBER_KEY("bigint", LongStream.range(-2, 18).boxed().toList()),
    TEXT_KEY("varchar", IntStream.range(0, 20).mapToObj(number -> "k" + number).toList()),
    ORDERING("bigint", LongStream.range(1, 24).boxed().toList()),
    BOOLEAN("boolean", List.of(false, true)),
    INTEGER("integer", List.of(-2_147_483_000L, -11L, -1L, 0L, 1L, 10L, 2_147_483_647L)),
    BIGINT("bigint", List.of(-9_000_000_000L, -11L, -1L, 0L, 1L, 10L, 2_147_483_648L, Long.MAX_VALUE)),
    REAL("real", List.of(Double.NEGATIVE_INFINITY, -1.5, -0.0, 0.0, 2.25, 1024.0, Double.NaN)),
    DOUBLE("double", List.of(-1e300, -1.5, -0.0, 0.0, 0.1, 2.25, Double.POSITIVE_INFINITY, Double.NaN)),
    DECIMAL("decimal(9, 2)", parsed(BigDecimal::new, "-9999999.99", "-0.01", "0.00", "1.28", "12.30", "9999999.99")),
    LONG_DECIMAL(
            "decimal(30, 2)",
            parsed(BigDecimal::new, "-" + "9".repeat(27) + ".99", "-0.01", "0.00", "12.30", "92233720368547758.08")),
    VARCHAR(
            "varchar",
            List.of(
                    "",
                    "50% x=y+z",
                    "Ab",
                    "a",
                    "a long common prefix 1",
                    "a long common prefix 2",
                    "a/b",
                    "it's",
                    "é",
                    "\uFB01",
                    "😀")),
    VARBINARY("varbinary", List.of("", "00", "00ff", "7f", "80", "ff".repeat(17))),
    DATE(
            "date",
            parsed(
                    LocalDate::parse,
                    "1901-01-01",
                    "1969-12-31",
                    "1970-01-01",
                    "2024-02-29",
                    "2024-03-01",
                    "2025-01-01")),
    TIMESTAMP("timestamp", times()),
    INSTANT(
            "timestamp with time zone",
            times().stream().map(time -> time.atOffset(ZoneOffset.UTC)).toList()),
    TIME("time", parsed(LocalTime::parse, "00:00", "00:00:00.001", "12:30", "23:59:59.999")),
    UUID(
            "uuid",
            Stream.of("1", "7", "8", "f")
                    .map(digit -> java.util.UUID.fromString(digit + "0000000-0000-4000-8000-00000000000" + digit))
                    .toList()),
    ARRAY("array(varchar)", List.of(List.of(), List.of("a"), Arrays.asList("é", null, ""), Arrays.asList((Object)
            null))),
    MAP(
            "map(varchar, bigint)",
            List.of(Map.of(), Map.of("k", 1L), Map.of("k", 10L, "l", -1L), Collections.singletonMap("k", null))),
    /** Its {@link ModelColumn} has its fields. */
    ROW("row", List.of());

    static final Set<ColumnType> OF_ICEBERG = EnumSet.range(BOOLEAN, ROW);
    static final Set<ColumnType> OF_HUDI = Sets.difference(OF_ICEBERG, Set.of(INSTANT, TIME, UUID));

    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");

    final String sql;

    @SuppressWarnings("ImmutableEnumChecker") // The values are unmodifiable, and hold nulls
    final List<Object> pool;

    ColumnType(String sql, List<?> pool) {
        this.sql = sql;
        this.pool = List.copyOf(pool);
    }

    boolean isScalar() {
        return compareTo(ARRAY) < 0;
    }

    boolean isFloating() {
        return this == REAL || this == DOUBLE;
    }

    Optional<ColumnType> widened() {
        return Optional.ofNullable(
                Map.of(INTEGER, BIGINT, REAL, DOUBLE, DECIMAL, LONG_DECIMAL).get(this));
    }

    String literal(@Nullable Object value) {
        String text = value == null
                ? "NULL"
                : switch (this) {
                    case VARBINARY -> "X'" + value + "'";
                    case ARRAY -> "ARRAY[" + untyped((List<?>) value) + "]";
                    case MAP -> {
                        Map<?, ?> sorted = new TreeMap<>((Map<?, ?>) value);
                        yield "MAP(ARRAY[%s], ARRAY[%s])".formatted(untyped(sorted.keySet()), untyped(sorted.values()));
                    }
                    default -> Sql.literal(requireNonNull(shown(value)));
                };
        return "CAST(%s AS %s)".formatted(text, sql);
    }

    /** The value as it comes in a query's result. */
    @Nullable
    Object shown(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (this) {
            case VARBINARY -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex((String) value));
            case DATE, UUID -> value.toString();
            case TIME -> CLOCK.format((LocalTime) value);
            case TIMESTAMP, INSTANT -> {
                TemporalAccessor time = (TemporalAccessor) value;
                yield LocalDate.from(time) + " " + CLOCK.format(time) + (this == INSTANT ? " UTC" : "");
            }
            default -> value;
        };
    }

    /** Without the microseconds, which SQL neither sees nor writes. */
    static @Nullable Object visible(@Nullable Object value) {
        if (value instanceof LocalDateTime time) {
            return time.truncatedTo(ChronoUnit.MILLIS);
        }
        return value instanceof OffsetDateTime time ? time.truncatedTo(ChronoUnit.MILLIS) : value;
    }

    /** Presto's order: NaN is the greatest number, the two zeros are equal, and texts go by their bytes. */
    int compare(Object left, Object right) {
        if (left instanceof Double number) {
            return Double.compare(number + 0.0, (Double) right + 0.0);
        }
        if (left instanceof Long number) {
            return number.compareTo((Long) right);
        }
        if (left instanceof BigDecimal number) {
            return number.compareTo((BigDecimal) right);
        }
        return Arrays.compareUnsigned(sortKey(left), sortKey(right));
    }

    private byte[] sortKey(Object value) {
        return String.valueOf(this == VARBINARY ? value : shown(value)).getBytes(UTF_8);
    }

    private static String untyped(Collection<?> values) {
        return values.stream()
                .map(value -> value instanceof String ? Sql.literal(value) : String.valueOf(value))
                .collect(joining(", "));
    }

    private static List<LocalDateTime> times() {
        return parsed(
                LocalDateTime::parse,
                "1969-12-31T23:00:00.123456",
                "1970-01-01T00:00",
                "2024-02-29T23:59:59.999",
                "2024-02-29T23:59:59.999001",
                "2024-02-29T23:59:59.999999",
                "2024-03-01T00:00",
                "2025-01-01T01:30");
    }

    private static <T> List<T> parsed(Function<String, T> parser, String... texts) {
        return Stream.of(texts).map(parser).toList();
    }
}
