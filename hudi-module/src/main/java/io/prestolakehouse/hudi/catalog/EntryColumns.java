package io.prestolakehouse.hudi.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.schema.SchemaHistory;
import io.prestolakehouse.hudi.schema.TableSchema;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.runtime.catalog.HiveTypes;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaField;
import org.apache.hudi.common.schema.HoodieSchemaType;

/**
 * A table's schema as Hudi's sync tool puts it in an entry: as Hive's columns, and as Spark's parameters. The tool has
 * settings for how, and only an entry's present columns tell them.
 *
 * @param schema with Hudi's own columns
 */
record EntryColumns(HoodieSchema schema, boolean schemaOnRead) {
    private static final String SPARK_SCHEMA = "spark.sql.sources.schema";
    private static final int MAX_PARAMETER_LENGTH = 4000;

    EntryColumns(HoodieSchema schema) {
        this(schema, false);
    }

    static EntryColumns of(HudiSnapshot table) {
        TableSchema schema = table.details().schema();
        return new EntryColumns(HoodieSchema.parse(schema.avro()), schema.usesIds());
    }

    /** A field that is no column of the table is a string. */
    List<MetastoreEntry.Column> partitionColumns(List<String> fields) {
        return fields.stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .map(name -> field(name)
                        .map(field -> column(field, true))
                        .orElseGet(() -> new MetastoreEntry.Column(lowerCase(name), "string", Optional.empty())))
                .toList();
    }

    /** The entry with this schema. It is equal to the given one if that is up to date. */
    MetastoreEntry applyTo(MetastoreEntry entry) {
        // Spark takes these parameters as the options of every read.
        return withColumns(schemaOnRead ? entry.withSerdeParameter(SchemaHistory.SETTING, "true") : entry);
    }

    private MetastoreEntry withColumns(MetastoreEntry entry) {
        Map<String, MetastoreEntry.Column> present = new HashMap<>();
        entry.columns().forEach(column -> present.put(lowerCase(column.name()), column));
        Set<String> partitionKeys = entry.partitionColumns().stream()
                .map(column -> lowerCase(column.name()))
                .collect(ImmutableSet.toImmutableSet());
        boolean omitsHudisOwn = !present.containsKey(HoodieRecord.COMMIT_TIME_METADATA_FIELD)
                && schema.getFields().stream().anyMatch(field -> present.containsKey(lowerCase(field.name())));
        List<HoodieSchemaField> fields = schema.getFields().stream()
                .filter(field -> !partitionKeys.contains(lowerCase(field.name())))
                .filter(field ->
                        !omitsHudisOwn || !HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION.contains(field.name()))
                .toList();
        boolean hasTimestamps = fields.stream()
                .noneMatch(field -> isAmong(present, column(field, false)) && !isAmong(present, column(field, true)));
        List<MetastoreEntry.Column> columns = fields.stream()
                .map(field -> column(field, hasTimestamps))
                .map(column -> keeping(present, column))
                .toList();

        // Spark itself writes a schema that says more than ours, so one that is not out of date stays.
        boolean hasSparkSchema = entry.parameters().keySet().stream().anyMatch(EntryColumns::isSparkSchema);
        if (entry.parameter(MetastoreEntry.SPARK_PROVIDER).isEmpty()
                || (hasSparkSchema && columns.equals(entry.columns()))) {
            return entry.withColumns(columns);
        }
        return entry.withColumns(columns)
                .withParameters(
                        sparkParameters(fields, entry.partitionColumns()),
                        Sets.filter(entry.parameters().keySet(), EntryColumns::isSparkSchema));
    }

    /** Spark wants the partition columns last, and names in their own letter case. */
    private Map<String, String> sparkParameters(List<HoodieSchemaField> fields, List<MetastoreEntry.Column> keys) {
        Map<String, String> parameters = new HashMap<>();
        List<JsonNode> all = new ArrayList<>();
        fields.forEach(field -> all.add(SyncedTypes.sparkField(field.name(), field.schema())));
        for (int index = 0; index < keys.size(); index++) {
            Optional<HoodieSchemaField> field = field(keys.get(index).name());
            String name =
                    field.map(HoodieSchemaField::name).orElse(keys.get(index).name());
            all.add(SyncedTypes.sparkField(
                    name,
                    field.map(HoodieSchemaField::schema)
                            .orElseGet(() -> HoodieSchema.create(HoodieSchemaType.STRING))));
            parameters.put(SPARK_SCHEMA + ".partCol." + index, name);
        }
        if (!keys.isEmpty()) {
            parameters.put(SPARK_SCHEMA + ".numPartCols", Integer.toString(keys.size()));
        }
        List<String> parts = Splitter.fixedLength(MAX_PARAMETER_LENGTH)
                .splitToList(SyncedTypes.sparkStruct(all).toString());
        parameters.put(SPARK_SCHEMA + ".numParts", Integer.toString(parts.size()));
        for (int index = 0; index < parts.size(); index++) {
            parameters.put(SPARK_SCHEMA + ".part." + index, parts.get(index));
        }
        return parameters;
    }

    private Optional<HoodieSchemaField> field(String name) {
        return schema.getFields().stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .findFirst();
    }

    private static boolean isSparkSchema(String parameter) {
        return parameter.equals(SPARK_SCHEMA) || parameter.startsWith(SPARK_SCHEMA + ".");
    }

    /** Tools differ in the letter case, spaces and quotes of a type. */
    private static boolean isAmong(Map<String, MetastoreEntry.Column> present, MetastoreEntry.Column column) {
        MetastoreEntry.Column old = present.get(column.name());
        return old != null && old.type().replaceAll("[\\s`]", "").equalsIgnoreCase(column.type());
    }

    /** A comment may have been written in the metastore alone. */
    private static MetastoreEntry.Column keeping(
            Map<String, MetastoreEntry.Column> present, MetastoreEntry.Column column) {
        MetastoreEntry.Column old = present.get(column.name());
        if (old == null) {
            return column;
        }
        return isAmong(present, column) ? old : new MetastoreEntry.Column(column.name(), column.type(), old.comment());
    }

    private static MetastoreEntry.Column column(HoodieSchemaField field, boolean hasTimestamps) {
        return new MetastoreEntry.Column(
                lowerCase(field.name()),
                SyncedTypes.hive(field.schema(), hasTimestamps),
                field.doc().toJavaOptional().filter(text -> !text.isEmpty()).map(HiveTypes::comment));
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ENGLISH);
    }
}
