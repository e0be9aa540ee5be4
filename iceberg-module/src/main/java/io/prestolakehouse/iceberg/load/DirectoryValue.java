package io.prestolakehouse.iceberg.load;

import com.google.common.base.Utf8;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A partition's key and its value as text, without escapes. */
record DirectoryValue(String key, String text) {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final int DATE_LENGTH = "2024-01-31".length();
    private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})+");
    private static final Pattern NUMBER = Pattern.compile("[-+]?[0-9.]{1,100}([eE][-+]?[0-9]{1,3})?");

    /** Empty unless the directory's name is {@code key=value}. */
    static Optional<DirectoryValue> of(String name) {
        int equals = name.indexOf('=');
        return equals <= 0
                ? Optional.empty()
                : Optional.of(
                        new DirectoryValue(unescape(name.substring(0, equals)), unescape(name.substring(equals + 1))));
    }

    /** The first of integer, bigint, date and string in which every value reads back as it is spelt. */
    static DataType inferType(Collection<DirectoryValue> values) {
        List<String> texts = values.stream()
                .map(DirectoryValue::text)
                .filter(text -> !text.equals(NULL))
                .toList();
        if (texts.isEmpty()) {
            return DataType.STRING;
        }
        return Stream.<DataType>of(DataType.INTEGER, DataType.LONG, DataType.DATE)
                .filter(type -> texts.stream()
                        .allMatch(text -> parse(text, type)
                                .filter(value -> type.equals(DataType.DATE) || text.matches("0|-?[1-9][0-9]*"))
                                .isPresent()))
                .findFirst()
                .orElse(DataType.STRING);
    }

    /** Empty if the text is no value of the type. */
    Optional<Value> as(DataType type) {
        return text.equals(NULL) ? Optional.of(Value.ofNull()) : parse(text, type);
    }

    /** What the name may mean if the file can confirm it: Iceberg's writers spell a space {@code +}, and NULL {@code null}. */
    Stream<Value> readings(DataType type) {
        return Stream.of(this, new DirectoryValue(key, text.equals("null") ? NULL : text.replace('+', ' ')))
                .flatMap(reading -> reading.as(type).stream());
    }

    private static Optional<Value> parse(String text, DataType type) {
        try {
            if (type instanceof DataType.Decimal decimal) {
                return Optional.of(text)
                        .filter(NUMBER.asMatchPredicate())
                        .map(digits -> new BigDecimal(digits).setScale(decimal.scale(), RoundingMode.UNNECESSARY))
                        .filter(number -> number.precision() <= decimal.precision())
                        .map(number -> Value.ofDecimal(number.unscaledValue(), decimal));
            }
            if (type instanceof DataType.Temporal temporal) {
                return parseTime(text, temporal);
            }
            if (!(type instanceof DataType.Primitive primitive)) {
                return Optional.empty();
            }
            return switch (primitive.kind()) {
                case STRING, BINARY -> Optional.of(Value.of(text));
                case INTEGER -> Optional.of(Value.of(Integer.parseInt(text)));
                case LONG -> Optional.of(Value.of(Long.parseLong(text)));
                case FLOAT -> Optional.of(Value.of((double) Float.parseFloat(text)));
                case DOUBLE -> Optional.of(Value.of(Double.parseDouble(text)));
                case DATE ->
                    Optional.of(Value.of(LocalDate.parse(text).toEpochDay()))
                            .filter(day -> text.length() == DATE_LENGTH);
                case BOOLEAN ->
                    text.matches("(?i)true|false")
                            ? Optional.of(Value.of(Boolean.parseBoolean(text)))
                            : Optional.empty();
                case UUID -> Optional.of(IcebergTypes.toValue(type, UUID.fromString(text)));
                case VARIANT, UNKNOWN -> Optional.empty();
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            return Optional.empty();
        }
    }

    /** An instant without an offset is in UTC. */
    private static Optional<Value> parseTime(String text, DataType.Temporal type) {
        Instant instant;
        if (type.meaning() == DataType.Meaning.TIME) {
            instant = Instant.EPOCH.plusNanos(LocalTime.parse(text).toNanoOfDay());
        } else {
            TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    text.replaceFirst(" ", "T"), OffsetDateTime::from, LocalDateTime::from);
            if (time instanceof OffsetDateTime && type.meaning() == DataType.Meaning.WALL_CLOCK) {
                return Optional.empty();
            }
            instant = time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : Instant.from(time);
        }
        long perSecond = 1000 * type.unit().perMillisecond();
        long nanosPerUnit = 1_000_000_000 / perSecond;
        long nanos = instant.get(ChronoField.NANO_OF_SECOND);
        return nanos % nanosPerUnit == 0
                ? Optional.of(Value.of(
                        Math.addExact(Math.multiplyExact(instant.getEpochSecond(), perSecond), nanos / nanosPerUnit)))
                : Optional.empty();
    }

    /** Hive escapes single characters, and Arrow the bytes of UTF-8. */
    private static String unescape(String text) {
        return ESCAPES.matcher(text).replaceAll(match -> {
            byte[] bytes = HexFormat.of().parseHex(match.group().replace("%", ""));
            return Matcher.quoteReplacement(
                    new String(bytes, Utf8.isWellFormed(bytes) ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1));
        });
    }
}
