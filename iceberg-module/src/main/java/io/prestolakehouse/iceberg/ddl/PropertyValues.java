package io.prestolakehouse.iceberg.ddl;

import static com.google.common.base.Preconditions.checkArgument;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import io.prestolakehouse.iceberg.data.DataLayout;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMappingParser;

/**
 * Keeps out the values that would break a table. Iceberg stores any text, and parses it only when some later read or
 * commit needs it. A key that Iceberg gives no meaning takes any value.
 */
final class PropertyValues {
    private static final Pattern FORMAT_SETTING = Pattern.compile("write\\.(?:delete\\.)?((parquet|orc|avro)\\..+)");

    /** The first rule whose pattern matches the whole key applies. */
    private static final ImmutableList<Rule> RULES = ImmutableList.of(
            refused(Pattern.quote(IcebergProperties.CREATED_IN), "it decides whether DROP TABLE deletes files"),
            refused("encryption\\.key-id", "encrypted tables can only be read"),
            refused("write\\.location-provider\\.impl", "the connector loads no classes for a table"),
            refused("write\\.(folder|object)-storage\\.path", "Iceberg has replaced it with write.data.path"),
            new Rule(
                    "write\\.metadata\\.path",
                    value -> Location.ofAbsolute(value).toString()),
            parsed("write\\.metadata\\.metrics\\.(default|column\\..+)", MetricsModes::fromString),
            parsed("schema\\.name-mapping\\.default", NameMappingParser::fromJson),
            oneOf("write\\.metadata\\.compression-codec", "none", "gzip"),
            oneOf("write\\.manifest\\.compression-codec", "uncompressed", "gzip", "snappy", "zstd"),
            oneOf("write\\.delete\\.format\\.default", "parquet", "orc", "avro"),
            oneOf("write\\.delete\\.granularity", "file", "partition"),
            oneOf("write\\.((delete|update|merge)\\.)?distribution-mode", "none", "hash", "range"),
            oneOf("write\\.(delete|update|merge)\\.isolation-level", "serializable", "snapshot"),
            oneOf("read\\.(data|delete)-planning-mode", "auto", "local", "distributed"),
            oneOf("write\\.parquet\\.[a-z-]+-enabled\\.column\\..+", "true", "false"),
            number("write\\.parquet\\.bloom-filter-ndv\\.column\\..+", 1, Long.MAX_VALUE),
            parsed("write\\.parquet\\.bloom-filter-fpp\\.column\\..+", Double::parseDouble),
            oneOf("(gc|commit|read|write|engine|compatibility)\\.(.*[.-])?enabled", "true", "false"),
            number("write\\.manifest\\.compression-level", 1, 9),
            number("commit\\.retry\\..+-ms|commit\\..+\\.num-retries", 0, Integer.MAX_VALUE - 1),
            number("commit\\.manifest\\.min-count-to-merge|write\\.summary\\.partition-limit", 0, Integer.MAX_VALUE),
            number("commit\\.status-check\\..+-ms|history\\.expire\\..+-ms", 0, Long.MAX_VALUE),
            number("read\\.split\\.open-file-cost", 0, Long.MAX_VALUE),
            number("history\\.expire\\.min-snapshots-to-keep|read\\.split\\.planning-lookback", 1, Integer.MAX_VALUE),
            number("(read|write)\\..+(batch-size|buffer-size|record-count|row-limit)", 1, Integer.MAX_VALUE),
            number("write\\.(delete\\.)?parquet\\..+-bytes", 1, Integer.MAX_VALUE),
            number("(commit|write)\\..+-bytes|read\\.split\\..*target-size", 1, Long.MAX_VALUE));

    private record Rule(String keys, UnaryOperator<String> check) {}

    private PropertyValues() {}

    /** The value to store. */
    static String checked(TableMetadata table, String key, String given) {
        String known = IcebergProperties.checked(key, given);
        try {
            checkArgument(
                    key.equals(TableProperties.FORMAT_VERSION) || !TableProperties.RESERVED_PROPERTIES.contains(key),
                    "Iceberg derives it from the table");
            String value = RULES.stream()
                    .filter(rule -> key.matches(rule.keys()))
                    .findFirst()
                    .map(rule -> rule.check().apply(known))
                    .orElse(known);
            checkArgument(
                    !key.equals(IcebergProperties.BEGAN_EMPTY) || value.equals(table.location()),
                    "it must be the table's location, %s",
                    table.location());
            checkWritersAccept(table, key, value);
            return value;
        } catch (RuntimeException e) {
            throw new PrestoException(
                    StandardErrorCode.INVALID_TABLE_PROPERTY,
                    "Table property %s cannot be set to '%s': %s".formatted(key, given, TableErrors.describe(e)),
                    e);
        }
    }

    /** Refuses the keys without which the table would be read wrongly, or its files be deleted otherwise. */
    static void checkRemovable(String key) {
        Optional<String> reason = switch (key) {
            case IcebergProperties.CREATED_IN -> Optional.of("it decides whether DROP TABLE deletes files");
            case TableProperties.ENCRYPTION_TABLE_KEY -> Optional.of("the table's files are encrypted under it");
            case TableProperties.DEFAULT_NAME_MAPPING ->
                Optional.of("files without field ids are read by it. Set another mapping");
            default ->
                Optional.of("Iceberg derives it from the table")
                        .filter(any -> TableProperties.RESERVED_PROPERTIES.contains(key));
        };
        reason.ifPresent(text -> {
            throw new PrestoException(
                    StandardErrorCode.INVALID_TABLE_PROPERTY,
                    "Table property %s cannot be removed: %s".formatted(key, text));
        });
    }

    /** Plans a write in the file format that the key is about. A table that could not be written anyway passes. */
    private static void checkWritersAccept(TableMetadata table, String key, String value) {
        if (!key.startsWith("write.")) {
            return;
        }
        Map<String, String> properties = new HashMap<>(table.properties());
        Matcher setting = FORMAT_SETTING.matcher(key);
        String dataKey = key;
        if (setting.matches()) {
            properties.put(TableProperties.DEFAULT_FILE_FORMAT, setting.group(2));
            dataKey = "write." + setting.group(1);
        }
        properties.remove(dataKey);
        try {
            planWrite(table, properties);
        } catch (PrestoException e) {
            return;
        }
        properties.put(dataKey, value);
        planWrite(table, properties);
    }

    private static void planWrite(TableMetadata table, Map<String, String> properties) {
        DataLayout.of(table.replaceProperties(properties), "trial", false);
    }

    private static Rule refused(String keys, String reason) {
        return new Rule(keys, value -> {
            throw new IllegalArgumentException(reason);
        });
    }

    private static Rule parsed(String keys, Consumer<String> parser) {
        return new Rule(keys, value -> {
            parser.accept(value);
            return value;
        });
    }

    private static Rule oneOf(String keys, String... choices) {
        return new Rule(keys, value -> {
            String choice = value.strip().toLowerCase(Locale.ROOT);
            checkArgument(List.of(choices).contains(choice), "it must be one of %s", List.of(choices));
            return choice;
        });
    }

    private static Rule number(String keys, long min, long max) {
        return new Rule(keys, value -> {
            Long number = Longs.tryParse(value.strip());
            if (number == null || number < min || number > max) {
                throw new IllegalArgumentException("it must be a whole number from %d to %d".formatted(min, max));
            }
            return number.toString();
        });
    }
}
