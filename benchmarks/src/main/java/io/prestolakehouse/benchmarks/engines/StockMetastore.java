package io.prestolakehouse.benchmarks.engines;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Lists Hudi tables for the stock connector, in the files of Presto's file metastore. */
public final class StockMetastore {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ImmutableMap<HoodieTableType, String> INPUT_FORMATS = ImmutableMap.of(
            HoodieTableType.COPY_ON_WRITE, "org.apache.hudi.hadoop.HoodieParquetInputFormat",
            HoodieTableType.MERGE_ON_READ, "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat");

    private final Path root;

    StockMetastore(Path root) {
        this.root = root;
    }

    Path root() {
        return root;
    }

    public void add(String schema, String table, HoodieTableType type, Schema columns, String location) {
        add(schema, table, type, columns, location, List.of());
    }

    /** The partitions are directories such as {@code column=value}, all of one column. */
    public void add(
            String schema,
            String table,
            HoodieTableType type,
            Schema columns,
            String location,
            List<String> partitions) {
        Predicate<Types.NestedField> isPartition =
                column -> !partitions.isEmpty() && partitions.get(0).startsWith(column.name() + "=");
        List<Map<String, String>> data = new ArrayList<>();
        HoodieRecord.HOODIE_META_COLUMNS.forEach(name -> data.add(Map.of("name", name, "type", "string")));
        columns.columns().stream()
                .filter(isPartition.negate())
                .map(StockMetastore::column)
                .forEach(data::add);
        Map<String, Object> storage = Map.of(
                "parameters", Map.of(),
                "serdeParameters", Map.of(),
                "columnStatistics", Map.of(),
                "storageFormat",
                        Map.of(
                                "serDe", "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                                "inputFormat", requireNonNull(INPUT_FORMATS.get(type)),
                                "outputFormat", "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"));

        write(
                root.resolve(schema),
                Map.of("ownerName", "benchmark", "ownerType", "USER"),
                Map.of("parameters", Map.of()));
        Path directory = root.resolve(schema).resolve(table);
        write(
                directory,
                storage,
                Map.of(
                        "owner",
                        "benchmark",
                        "tableType",
                        "EXTERNAL_TABLE",
                        "externalLocation",
                        location,
                        "dataColumns",
                        data,
                        "partitionColumns",
                        columns.columns().stream()
                                .filter(isPartition)
                                .map(StockMetastore::column)
                                .toList()));
        for (String partition : partitions) {
            write(
                    directory.resolve(partition),
                    storage,
                    Map.of("columns", data, "externalLocation", location + "/" + partition));
        }
    }

    private static Map<String, String> column(Types.NestedField field) {
        return Map.of("name", field.name(), "type", hiveType(field.type()));
    }

    private static String hiveType(Type type) {
        return switch (type.typeId()) {
            case LONG -> "bigint";
            case STRUCT ->
                type.asStructType().fields().stream()
                        .map(field -> field.name() + ":" + hiveType(field.type()))
                        .collect(Collectors.joining(",", "struct<", ">"));
            default -> type.toString();
        };
    }

    private static void write(Path directory, Map<String, Object> some, Map<String, Object> more) {
        try {
            JSON.writeValue(
                    Files.createDirectories(directory).resolve(".prestoSchema").toFile(),
                    ImmutableMap.builder().putAll(some).putAll(more).buildOrThrow());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
