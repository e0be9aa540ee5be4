package io.prestolakehouse.iceberg.data;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** A table's properties for writing. A value that makes no sense is an {@link IllegalArgumentException} that names it. */
record WriteProperties(Map<String, String> values) {
    private static final Map<String, FileFormat> FORMATS =
            ImmutableMap.of("parquet", FileFormat.PARQUET, "orc", FileFormat.ORC, "avro", FileFormat.AVRO);

    FileFormat format() {
        return choice(TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DEFAULT_FILE_FORMAT_DEFAULT, FORMATS);
    }

    long targetFileBytes() {
        return number(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, 1, Long.MAX_VALUE)
                .orElse(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    }

    <T> T choice(String key, String whenUnset, Map<String, T> choices) {
        T chosen = choices.get(values.getOrDefault(key, whenUnset).strip().toLowerCase(Locale.ROOT));
        if (chosen == null) {
            throw invalid(key, "one of " + String.join(", ", choices.keySet()));
        }
        return chosen;
    }

    OptionalLong number(String key, long min, long max) {
        String text = values.get(key);
        if (text == null) {
            return OptionalLong.empty();
        }
        Long number = Longs.tryParse(text.strip());
        if (number == null || number < min || number > max) {
            throw invalid(key, "a whole number from %d to %d".formatted(min, max));
        }
        return OptionalLong.of(number);
    }

    int positive(String key, int whenUnset) {
        return (int) number(key, 1, Integer.MAX_VALUE).orElse(whenUnset);
    }

    double probability(String key, double whenUnset) {
        Double number = Doubles.tryParse(
                values.getOrDefault(key, Double.toString(whenUnset)).strip());
        if (number == null || number.isNaN() || number <= 0 || number >= 1) {
            throw invalid(key, "a number between 0 and 1");
        }
        return number;
    }

    boolean flag(String key, boolean whenUnset) {
        return PropertyUtil.propertyAsBoolean(values, key, whenUnset);
    }

    private IllegalArgumentException invalid(String key, String expected) {
        return new IllegalArgumentException(
                "its property %s is '%s'. Set it to %s".formatted(key, values.get(key), expected));
    }
}
