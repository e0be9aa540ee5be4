package io.prestolakehouse.iceberg.metadata;

import static io.prestolakehouse.spi.format.TableProperty.Kind.BOOLEAN;
import static io.prestolakehouse.spi.format.TableProperty.Kind.INTEGER;
import static io.prestolakehouse.spi.format.TableProperty.Kind.LONG;
import static io.prestolakehouse.spi.format.TableProperty.Kind.TEXT;
import static io.prestolakehouse.spi.format.TableProperty.Kind.TEXTS;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.prestolakehouse.files.write.Codec;
import io.prestolakehouse.spi.format.TableProperty;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.storage.Location;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** The table properties that SQL knows. All but two are Iceberg's own, under their own names. */
public final class IcebergProperties {
    /** SQL shows it as the table property {@code type}, and catalogs store it. */
    public static final String FORMAT_NAME = "iceberg";

    public static final int MAX_FORMAT_VERSION = 3;

    /**
     * Marks a table or view as created by this connector. It holds the catalog's identity, so that the table is safe
     * from a DROP in another catalog where it was merely registered. A stored format, which SQL cannot set.
     */
    public static final String CREATED_IN = "lakehouse.created-in";

    /** Holds the table's location if no file lay there before the table. A stored format. */
    public static final String BEGAN_EMPTY = "lakehouse.began-empty";

    public static final String COMMENT = "comment";
    public static final String PARTITIONING = "partitioning";
    public static final String SORTED_BY = "sorted_by";
    public static final ImmutableList<String> ROW_CHANGE_MODES =
            ImmutableList.of(TableProperties.DELETE_MODE, TableProperties.UPDATE_MODE, TableProperties.MERGE_MODE);

    public static final ImmutableList<String> DIRECTORY_PROPERTIES = ImmutableList.of(
            TableProperties.WRITE_DATA_LOCATION,
            TableProperties.WRITE_METADATA_LOCATION,
            "write.folder-storage.path",
            "write.object-storage.path");

    public static final ImmutableList<TableProperty> ALL = ImmutableList.of(
            TableProperty.of(PARTITIONING, TEXTS, "The partition columns, or transforms of them"),
            TableProperty.of(SORTED_BY, TEXTS, "The order of rows within each file"),
            TableProperty.of(TableProperties.FORMAT_VERSION, TEXT, "Iceberg's format version: 1, 2 or 3")
                    .formerly("format_version"),
            TableProperty.of(TableProperties.DEFAULT_FILE_FORMAT, TEXT, "PARQUET, ORC or AVRO")
                    .formerly("format"),
            TableProperty.of(
                            TableProperties.COMMIT_NUM_RETRIES,
                            INTEGER,
                            "How often a commit that lost a race is tried again")
                    .formerly("commit_retries"),
            TableProperty.of(TableProperties.DELETE_MODE, TEXT, "merge-on-read or copy-on-write, for DELETE")
                    .formerly("delete_mode"),
            TableProperty.of(TableProperties.UPDATE_MODE, TEXT, "merge-on-read or copy-on-write, for UPDATE"),
            TableProperty.of(TableProperties.MERGE_MODE, TEXT, "merge-on-read or copy-on-write, for MERGE"),
            TableProperty.of(
                            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                            INTEGER,
                            "How many earlier metadata files to keep track of")
                    .formerly("metadata_previous_versions_max"),
            TableProperty.of(
                            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                            BOOLEAN,
                            "Whether to delete metadata files beyond those")
                    .formerly("metadata_delete_after_commit"),
            TableProperty.of(
                            TableProperties.METRICS_MAX_INFERRED_COLUMN_DEFAULTS,
                            INTEGER,
                            "For how many columns to record statistics")
                    .formerly("metrics_max_inferred_column"),
            TableProperty.of(TableProperties.SPLIT_SIZE, LONG, "Bytes of a file that one split reads"),
            TableProperty.of(
                    TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, LONG, "The size at which a writer starts a new file"),
            TableProperty.of(
                    TableProperties.HIVE_LOCK_ENABLED,
                    BOOLEAN,
                    "Whether commits through a Hive Metastore take its lock"),
            TableProperty.of(TableProperties.WRITE_DATA_LOCATION, TEXT, "The directory for data and delete files"));

    private static final ImmutableSet<String> MAY_BE_ZERO =
            ImmutableSet.of(TableProperties.COMMIT_NUM_RETRIES, TableProperties.METRICS_MAX_INFERRED_COLUMN_DEFAULTS);

    private IcebergProperties() {}

    public static Map<String, Object> toSql(TableMetadata metadata, Location location) {
        Map<String, Object> shown = new HashMap<>();
        for (TableProperty property : ALL) {
            Optional.ofNullable(metadata.properties().get(property.name()))
                    .flatMap(text -> parse(property, text))
                    .ifPresent(value -> shown.put(property.name(), value));
        }
        shown.put("location", location.toString());
        shown.put(TableProperties.FORMAT_VERSION, Integer.toString(metadata.formatVersion()));
        shown.put(
                TableProperties.DEFAULT_FILE_FORMAT,
                metadata.property(TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DEFAULT_FILE_FORMAT_DEFAULT)
                        .toUpperCase(Locale.ROOT));
        shown.put(PARTITIONING, PartitionSpecs.toSql(metadata.spec()));
        shown.put(SORTED_BY, SortOrders.toSql(metadata.sortOrder()));
        shown.values().removeIf(List.of()::equals);
        return shown;
    }

    /** Checks the values, and leaves out the partitioning and the sort order, which Iceberg keeps elsewhere. */
    public static Map<String, String> fromSql(Map<String, Object> properties) {
        Map<String, String> stored = new HashMap<>();
        properties.forEach((name, value) -> {
            if (!name.equals(PARTITIONING) && !name.equals(SORTED_BY)) {
                stored.put(name, checked(name, value.toString()));
            }
        });
        return stored;
    }

    /** The value to store for any Iceberg property. Only the properties that SQL knows are checked. */
    public static String checked(String name, String value) {
        if (name.equals(TableProperties.FORMAT_VERSION)) {
            return oneOf(
                    name, value, IntStream.rangeClosed(1, MAX_FORMAT_VERSION).mapToObj(Integer::toString));
        }
        if (name.equals(TableProperties.DEFAULT_FILE_FORMAT)) {
            return oneOf(name, value, FileFormat.SHARED.stream().map(Enum::name));
        }
        if (ROW_CHANGE_MODES.contains(name)) {
            return oneOf(
                    name, value, Arrays.stream(RowLevelOperationMode.values()).map(RowLevelOperationMode::modeName));
        }
        if (name.equals(TableProperties.WRITE_DATA_LOCATION)) {
            return Location.ofAbsolute(value).toString();
        }
        for (TableProperty property : ALL) {
            if (property.name().equals(name) && property.kind() == BOOLEAN) {
                return oneOf(name, value, Stream.of("true", "false"));
            }
            long min = MAY_BE_ZERO.contains(name) ? 0 : 1;
            if (property.name().equals(name)
                    && (property.kind() == INTEGER || property.kind() == LONG)
                    && parse(property, value)
                            .filter(number -> ((Number) number).longValue() >= min)
                            .isEmpty()) {
                throw invalid(
                        "Table property %s is %s but must be a whole number from %d up".formatted(name, value, min));
            }
        }
        return value;
    }

    /** The property that sets a file format's codec, under the name that the codec has there. */
    public static Map<String, String> compression(FileFormat format, Codec codec) {
        boolean orc = format == FileFormat.ORC;
        String name = switch (codec) {
            case NONE -> orc ? "none" : "uncompressed";
            case GZIP -> orc ? "zlib" : "gzip";
            case SNAPPY, ZSTD, LZ4 -> codec.name().toLowerCase(Locale.ROOT);
        };
        return Map.of("write." + format.name().toLowerCase(Locale.ROOT) + ".compression-codec", name);
    }

    public static PrestoException invalid(String problem) {
        return new PrestoException(StandardErrorCode.INVALID_TABLE_PROPERTY, problem);
    }

    private static String oneOf(String name, String value, Stream<String> allowed) {
        List<String> choices = allowed.toList();
        return choices.stream()
                .filter(value.strip()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() ->
                        invalid("Table property %s is '%s' but must be one of %s".formatted(name, value, choices)));
    }

    private static Optional<Object> parse(TableProperty property, String text) {
        return switch (property.kind()) {
            case TEXT -> Optional.of(text);
            case INTEGER -> Optional.ofNullable(Ints.tryParse(text));
            case LONG -> Optional.ofNullable(Longs.tryParse(text));
            case BOOLEAN -> Optional.of(Boolean.parseBoolean(text));
            case TEXTS -> Optional.empty();
        };
    }

    /** The directories that a table's properties send new files to. */
    public static Set<Location> directories(TableMetadata metadata) {
        return DIRECTORY_PROPERTIES.stream()
                .flatMap(name -> Stream.ofNullable(metadata.properties().get(name)))
                .map(Location::of)
                .collect(Collectors.toSet());
    }

    public static Location metadataDirectory(TableMetadata metadata) {
        return Optional.ofNullable(metadata.properties().get(TableProperties.WRITE_METADATA_LOCATION))
                .map(Location::of)
                .orElseGet(() -> Location.of(metadata.location()).child(MetadataFiles.DIRECTORY));
    }
}
