package io.prestolakehouse.spi.mapping;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A table or view as Hive Metastore and Glue keep it. An absent text is the empty string.
 *
 * @param type such as {@code EXTERNAL_TABLE}
 */
public record MetastoreEntry(
        String type,
        String owner,
        Map<String, String> parameters,
        String location,
        FileLayout layout,
        List<Column> columns,
        List<Column> partitionColumns,
        String viewText) {
    public static final String VIEW = "VIRTUAL_VIEW";
    /** The parameter in which Spark names a table's format. */
    public static final String SPARK_PROVIDER = "spark.sql.sources.provider";
    /** The parameter in which Iceberg's library, and some other tools, name a table's format. */
    public static final String TABLE_TYPE = "table_type";

    /**
     * A column of the metastore's copy of the schema.
     *
     * @param type in Hive's words
     */
    public record Column(String name, String type, Optional<String> comment) {}

    /** The classes with which Hive would read and write the files. */
    public record FileLayout(
            String inputFormat, String outputFormat, String serde, Map<String, String> serdeParameters) {
        public static final FileLayout NONE = new FileLayout("", "", "", Map.of());
    }

    /** A table whose files the metastore neither moves nor deletes. */
    public static MetastoreEntry external(
            String owner,
            Map<String, String> parameters,
            String location,
            FileLayout layout,
            List<Column> columns,
            List<Column> partitionColumns) {
        return new MetastoreEntry("EXTERNAL_TABLE", owner, parameters, location, layout, columns, partitionColumns, "")
                .withParameters(Map.of("EXTERNAL", "TRUE"), Set.of());
    }

    /** Where the files lie. Spark keeps that in a parameter for its own tables, and a placeholder as the location. */
    public String directory() {
        return layout.serdeParameters().getOrDefault("path", location);
    }

    public boolean isView() {
        return type.equals(VIEW);
    }

    public String parameter(String key) {
        return parameters.getOrDefault(key, "");
    }

    public MetastoreEntry withColumns(List<Column> newColumns) {
        return new MetastoreEntry(type, owner, parameters, location, layout, newColumns, partitionColumns, viewText);
    }

    public MetastoreEntry withSerdeParameter(String key, String value) {
        Map<String, String> all = new HashMap<>(layout.serdeParameters());
        all.put(key, value);
        FileLayout changed = new FileLayout(layout.inputFormat(), layout.outputFormat(), layout.serde(), all);
        return new MetastoreEntry(type, owner, parameters, location, changed, columns, partitionColumns, viewText);
    }

    public MetastoreEntry withParameters(Map<String, String> set, Set<String> removed) {
        Map<String, String> all = new HashMap<>(parameters);
        all.keySet().removeAll(removed);
        all.putAll(set);
        return new MetastoreEntry(type, owner, all, location, layout, columns, partitionColumns, viewText);
    }
}
