package io.prestolakehouse.iceberg.ddl;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.prestolakehouse.files.write.Codec;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.metadata.PartitionSpecs;
import io.prestolakehouse.iceberg.metadata.SortOrders;
import io.prestolakehouse.iceberg.table.IcebergConfig;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableProperty;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;

/** The first metadata of a table. */
public final class NewMetadata {
    private NewMetadata() {}

    public static TableMetadata of(NewTable table, Codec codec, IcebergConfig config, QueryContext context) {
        try {
            Map<String, String> properties = properties(table, codec, config, context);
            Schema schema = identifiedBy(
                    TableProperty.texts(table.properties().get(IcebergShapes.IDENTIFIER_FIELDS)),
                    schema(
                            table.schema(),
                            Integer.parseInt(requireNonNull(properties.get(TableProperties.FORMAT_VERSION)))));
            SortOrder.Builder order = SortOrder.builderFor(schema);
            SortOrders.addTo(order, TableProperty.texts(table.properties().get(IcebergProperties.SORTED_BY)), schema);
            return TableMetadata.newTableMetadata(
                    schema,
                    PartitionSpecs.fromSql(
                            TableProperty.texts(table.properties().get(IcebergProperties.PARTITIONING)), schema),
                    order.build(),
                    table.location().toString(),
                    properties);
        } catch (IllegalArgumentException | ValidationException e) {
            throw IcebergProperties.invalid(TableErrors.describe(e));
        }
    }

    /** The properties that someone asked for: the statement's, and the connector's defaults where they were changed. */
    public static Map<String, String> chosen(NewTable table, Codec codec, IcebergConfig config, QueryContext context) {
        IcebergConfig unset = new IcebergConfig();
        Map<String, String> all = properties(table, codec, config, context);
        Map<String, String> chosen = new HashMap<>(all);
        properties(table, unset.getCompressionCodec(), unset, context).forEach(chosen::remove);
        if (codec == unset.getCompressionCodec()) {
            FileFormat.SHARED.forEach(
                    format -> IcebergProperties.compression(format, codec).forEach(chosen::remove));
        }
        chosen.putAll(Maps.filterKeys(all, given(table)::containsKey));
        return chosen;
    }

    private static Map<String, String> given(NewTable table) {
        Map<String, String> properties = IcebergProperties.fromSql(
                Maps.filterKeys(table.properties(), name -> !name.equals(IcebergShapes.IDENTIFIER_FIELDS)));
        table.comment().ifPresent(comment -> properties.put(IcebergProperties.COMMENT, comment));
        return properties;
    }

    /** Under LIKE a nested field is not required, and so can identify no row. */
    private static Schema identifiedBy(List<String> names, Schema schema) {
        List<Types.NestedField> fields = names.stream()
                .flatMap(name -> Stream.ofNullable(schema.caseInsensitiveFindField(name)))
                .filter(Types.NestedField::isRequired)
                .toList();
        return fields.size() < names.size()
                ? schema
                : new Schema(
                        schema.columns(),
                        fields.stream().map(Types.NestedField::fieldId).collect(Collectors.toSet()));
    }

    /** No row is older than a first column, so its default is for writes alone. */
    private static Schema schema(DataType.Struct columns, int formatVersion) {
        List<Types.NestedField> plain =
                IcebergTypes.toIceberg(columns).asStructType().fields();
        return new Schema(Streams.zip(
                        columns.fields().stream(),
                        plain.stream(),
                        (column, field) -> Types.NestedField.from(field)
                                .withWriteDefault(ColumnDefaults.literal(
                                        column, column.initialDefault().orElse(Value.ofNull()), formatVersion))
                                .build())
                .toList());
    }

    private static Map<String, String> properties(
            NewTable table, Codec codec, IcebergConfig config, QueryContext context) {

        Map<String, String> properties = given(table);
        properties.put(IcebergProperties.CREATED_IN, context.catalog().identity());
        properties.putIfAbsent(TableProperties.FORMAT_VERSION, "2");
        FileFormat format = FileFormat.valueOf(properties.computeIfAbsent(
                TableProperties.DEFAULT_FILE_FORMAT,
                name -> config.getFileFormat().name()));
        IcebergProperties.compression(format, codec).forEach(properties::putIfAbsent);
        properties.putIfAbsent(
                TableProperties.COMMIT_NUM_RETRIES, Integer.toString(TableProperties.COMMIT_NUM_RETRIES_DEFAULT));
        properties.putIfAbsent(
                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, Integer.toString(config.getPreviousMetadataVersions()));
        properties.putIfAbsent(
                TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                Boolean.toString(config.isDeleteMetadataAfterCommit()));
        properties.putIfAbsent(
                TableProperties.METRICS_MAX_INFERRED_COLUMN_DEFAULTS, Integer.toString(config.getColumnsWithMetrics()));
        // Written out, because other engines take a missing mode for copy-on-write.
        for (String mode : List.of(TableProperties.DELETE_MODE, TableProperties.UPDATE_MODE)) {
            if ("1".equals(properties.get(TableProperties.FORMAT_VERSION))) {
                properties.put(mode, RowLevelOperationMode.COPY_ON_WRITE.modeName());
            }
            properties.putIfAbsent(mode, RowLevelOperationMode.MERGE_ON_READ.modeName());
        }
        return properties;
    }
}
