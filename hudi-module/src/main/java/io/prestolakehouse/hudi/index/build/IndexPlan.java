package io.prestolakehouse.hudi.index.build;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import io.prestolakehouse.hudi.index.RecordKeys;
import io.prestolakehouse.hudi.index.update.FileStatistics;
import io.prestolakehouse.hudi.index.update.IndexType;
import io.prestolakehouse.hudi.index.update.SparkExpression;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.schema.TableSchema;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.metadata.HoodieIndexVersion;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.jspecify.annotations.Nullable;

/**
 * A checked request for an index: one that the table can have, and that Spark can use and maintain.
 *
 * @param fileGroups if the user chose their number
 * @param settings for the table's properties
 * @param replaces whether it takes the place of the index that the table has in its directory
 */
record IndexPlan(
        String name,
        IndexType type,
        HoodieIndexDefinition definition,
        OptionalInt fileGroups,
        Map<String, String> settings,
        boolean replaces) {
    static final String FILE_GROUPS = "file_groups";
    private static final String EXPRESSION = "expr";
    private static final String SPARK_MAY_MISS_ROWS = "spark_may_miss_rows";
    private static final int MAX_FILE_GROUPS = 10_000;
    private static final ImmutableSet<DataType> SECONDARY_TYPES =
            ImmutableSet.of(DataType.STRING, DataType.INTEGER, DataType.LONG, DataType.DATE);

    static IndexPlan of(
            HudiTableStorage tableStorage, HoodieTableMetaClient table, TableSchema schema, IndexRequest request) {
        String name = request.name().toLowerCase(Locale.ROOT);
        if (!name.matches("[a-z][a-z0-9_]{0,63}")) {
            throw invalid(
                    tableStorage, "an index's name is a letter and up to 63 more letters, digits and underscores");
        }
        IndexType type = type(tableStorage, request);
        obstacle(table.getTableConfig(), schema, type).ifPresent(reason -> {
            throw tableStorage.unsupported(reason);
        });
        Map<String, String> options = new TreeMap<>(request.options());
        OptionalInt fileGroups = fileGroups(tableStorage, options.remove(FILE_GROUPS));
        boolean warned =
                type == IndexType.EXPRESSION_INDEX && Boolean.parseBoolean(options.remove(SPARK_MAY_MISS_ROWS));
        options.computeIfPresent(EXPRESSION, (key, function) -> function.toLowerCase(Locale.ROOT));
        Set<String> unknown = Sets.difference(options.keySet(), optionsOf(type, options.getOrDefault(EXPRESSION, "")));
        if (!unknown.isEmpty()) {
            throw invalid(tableStorage, "this index takes no option " + String.join(", ", unknown));
        }
        List<Field> columns = request.columns().stream()
                .map(column -> column(tableStorage, schema, column))
                .distinct()
                .toList();
        List<String> names = columns.stream().map(Field::name).toList();
        if ((type == IndexType.SECONDARY_INDEX || type == IndexType.EXPRESSION_INDEX) && columns.size() != 1) {
            throw invalid(tableStorage, "an index of the type %s takes exactly one column".formatted(type.text()));
        }

        String directory = type.directory(name);
        HoodieIndexVersion version =
                HoodieIndexVersion.getCurrentVersion(table.getTableConfig().getTableVersion(), directory);
        HoodieIndexDefinition.Builder definition = HoodieIndexDefinition.newBuilder()
                .withIndexName(directory)
                .withIndexType(type.text())
                .withVersion(version)
                .withIndexOptions(options);
        Map<String, String> settings = new HashMap<>();
        type.setting().ifPresent(key -> settings.put(key, "true"));
        switch (type) {
            case COLUMN_STATS -> {
                definition
                        .withIndexFunction(directory)
                        .withSourceFields(statisticsColumns(tableStorage, table, schema, names, version));
                if (!names.isEmpty()) {
                    settings.put(IndexType.STATISTICS_COLUMNS, String.join(",", names));
                }
                if (request.replaces()) {
                    presentColumns(table, schema, version).ifPresent(definition::withSourceFields);
                    Optional.ofNullable(table.getTableConfig().getString(IndexType.STATISTICS_COLUMNS))
                            .ifPresent(list -> settings.put(IndexType.STATISTICS_COLUMNS, list));
                }
            }
            case BLOOM_FILTERS -> requireKey(tableStorage, table, names);
            case RECORD_INDEX -> {
                requireKey(tableStorage, table, names);
                definition.withIndexOptions(Map.of("isPartitioned", "false"));
            }
            case SECONDARY_INDEX -> {
                if (!SECONDARY_TYPES.contains(columns.get(0).type())) {
                    throw tableStorage.unsupported(
                            "a secondary index needs a varchar, integer, bigint or date column, and %s has the type %s"
                                    .formatted(names.get(0), columns.get(0).type()));
                }
                definition.withIndexFunction("identity").withSourceFields(names);
            }
            case EXPRESSION_INDEX -> {
                String function = options.getOrDefault(EXPRESSION, "");
                if (function.equals("identity")
                        || SparkExpression.of(function, options, columns.get(0).type())
                                .isEmpty()) {
                    throw tableStorage.unsupported(
                            "no index can be built with the options %s on %s, which has the type %s. The option expr can be %s"
                                    .formatted(
                                            options,
                                            names.get(0),
                                            columns.get(0).type(),
                                            SparkExpression.OFFERED));
                }
                if (!warned) {
                    throw tableStorage.unsupported(
                            "Spark would use this index for other functions of %s too, and then miss rows. If Spark never filters the table that way, give the option %s the value true"
                                    .formatted(columns.get(0).sqlName(), SPARK_MAY_MISS_ROWS));
                }
                definition
                        .withIndexType(IndexType.COLUMN_STATS.text())
                        .withIndexFunction(function)
                        .withSourceFields(names);
            }
        }
        return new IndexPlan(name, type, definition.build(), fileGroups, settings, request.replaces());
    }

    static PrestoException invalid(HudiTableStorage tableStorage, String reason) {
        return tableStorage.failure(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT, reason);
    }

    String directory() {
        return definition.getIndexName();
    }

    /** As in Spark, statistics with the option {@code expr} are an expression index. */
    private static IndexType type(HudiTableStorage tableStorage, IndexRequest request) {
        boolean ofExpression = request.options().containsKey(EXPRESSION);
        return switch (request.type().toLowerCase(Locale.ROOT)) {
            case "column_stats" -> ofExpression ? IndexType.EXPRESSION_INDEX : IndexType.COLUMN_STATS;
            case "bloom_filters", "bloom_filter" -> {
                if (ofExpression) {
                    throw tableStorage.unsupported(
                            "Spark cannot keep bloom filters of an expression for logs. Use the type expression_index");
                }
                yield IndexType.BLOOM_FILTERS;
            }
            case "record_index", "record" -> IndexType.RECORD_INDEX;
            case "secondary_index", "secondary" -> IndexType.SECONDARY_INDEX;
            case "expression_index", "expression" -> IndexType.EXPRESSION_INDEX;
            default ->
                throw invalid(
                        tableStorage,
                        "'%s' is no type of index. There are %s"
                                .formatted(
                                        request.type(),
                                        Arrays.stream(IndexType.values())
                                                .map(IndexType::text)
                                                .collect(Collectors.joining(", "))));
        };
    }

    /** Why the table can get no index of this type, if it cannot. */
    static Optional<String> obstacle(HoodieTableConfig config, TableSchema schema, IndexType type) {
        if (config.getTableVersion().lesserThan(HoodieTableVersion.EIGHT)) {
            return Optional.of(
                    "indexes are built only from table version 8 on. Upgrade the table, or index it with the engine that made it");
        }
        if (!config.populateMetaFields()) {
            return Optional.of("its files hold no record keys, so no index can be built");
        }
        if (config.shouldDropPartitionColumns()) {
            return Optional.of("its files lack the partition columns, so no index can be built");
        }
        if (!type.isByKey() && type != IndexType.BLOOM_FILTERS && schema.hasLostNames()) {
            return Optional.of("its columns have changed under schema-on-read, and statistics go by their names");
        }
        return Optional.empty();
    }

    /** Those that the table's column statistics cover, as far as it still has them. Empty if it does not record them. */
    private static Optional<List<String>> presentColumns(
            HoodieTableMetaClient table, TableSchema schema, HoodieIndexVersion version) {
        HoodieSchema avro = HoodieSchema.parse(schema.avro());
        return table.getIndexForMetadataPartition(IndexType.COLUMN_STATS.text())
                .toJavaOptional()
                .map(index -> index.getSourceFields().stream()
                        .filter(column -> HoodieSchemaUtils.getNestedField(avro, column)
                                .toJavaOptional()
                                .filter(field -> HoodieTableMetadataUtil.isColumnTypeSupported(
                                        field.getValue().schema(),
                                        Option.of(HoodieRecord.HoodieRecordType.AVRO),
                                        version))
                                .isPresent())
                        .toList())
                .filter(columns -> !columns.isEmpty());
    }

    private static Set<String> optionsOf(IndexType type, String function) {
        if (type != IndexType.EXPRESSION_INDEX) {
            return Set.of();
        }
        return switch (function) {
            case "substring" -> Set.of(EXPRESSION, "pos", "len");
            case "date_format", "from_unixtime" -> Set.of(EXPRESSION, "format");
            default -> Set.of(EXPRESSION);
        };
    }

    private static OptionalInt fileGroups(HudiTableStorage tableStorage, @Nullable String text) {
        if (text == null) {
            return OptionalInt.empty();
        }
        Integer count = Ints.tryParse(text);
        if (count == null || count < 1 || count > MAX_FILE_GROUPS) {
            throw invalid(tableStorage, "%s must be a number from 1 to %s".formatted(FILE_GROUPS, MAX_FILE_GROUPS));
        }
        return OptionalInt.of(count);
    }

    private static Field column(HudiTableStorage tableStorage, TableSchema schema, String name) {
        return schema.dataColumns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(
                        () -> invalid(tableStorage, "it has no column %s that an index could take".formatted(name)));
    }

    private static void requireKey(HudiTableStorage tableStorage, HoodieTableMetaClient table, List<String> columns) {
        List<String> key = RecordKeys.fieldNames(table.getTableConfig());
        if (!columns.isEmpty() && !Set.copyOf(columns).equals(Set.copyOf(key))) {
            throw invalid(
                    tableStorage,
                    "this index is on the record key, so give its columns %s or none. Other columns take a secondary_index"
                            .formatted(key));
        }
    }

    private static List<String> statisticsColumns(
            HudiTableStorage tableStorage,
            HoodieTableMetaClient table,
            TableSchema schema,
            List<String> columns,
            HoodieIndexVersion version) {
        HoodieSchema avro = HoodieSchema.parse(schema.avro());
        if (columns.isEmpty()) {
            return FileStatistics.defaultColumns(table, avro.toAvroSchema());
        }
        for (String column : columns) {
            if (!HoodieTableMetadataUtil.isColumnTypeSupported(
                    avro.getField(column).get().schema(), Option.of(HoodieRecord.HoodieRecordType.AVRO), version)) {
                throw tableStorage.unsupported("Hudi keeps no statistics for the type of its column " + column);
            }
        }
        return Stream.concat(
                        Stream.of(
                                HoodieRecord.COMMIT_TIME_METADATA_FIELD,
                                HoodieRecord.PARTITION_PATH_METADATA_FIELD,
                                HoodieRecord.RECORD_KEY_METADATA_FIELD),
                        columns.stream())
                .toList();
    }
}
