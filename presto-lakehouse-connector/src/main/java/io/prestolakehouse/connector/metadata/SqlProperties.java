package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.type.ArrayType;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.session.PropertyMetadata;
import java.util.List;

/** The names that may stand in the WITH clause of a schema or a table. */
public final class SqlProperties {
    static final String TYPE = "type";
    static final String LOCATION = "location";

    private SqlProperties() {}

    public static List<PropertyMetadata<?>> ofSchemas() {
        return List.of(text(LOCATION, "The directory for the schema's new tables"));
    }

    public static List<PropertyMetadata<?>> ofTables() {
        return List.of(
                text(TYPE, "The table format: iceberg or hudi"),
                text(LOCATION, "The table's directory"),
                texts("partitioning", "The partition columns, or transforms of them"),
                text("format-version", "Iceberg: the format version"),
                text("write.format.default", "Iceberg: PARQUET, ORC or AVRO"),
                text("table_type", "Hudi: cow for copy-on-write, mor for merge-on-read"),
                texts("primary_key", "Hudi: the columns of the record key"),
                text("ordering_field", "Hudi: the column that decides between two versions of a row"));
    }

    private static PropertyMetadata<String> text(String name, String description) {
        return PropertyMetadata.stringProperty(name, description, null, false);
    }

    private static PropertyMetadata<Object> texts(String name, String description) {
        return new PropertyMetadata<>(
                name,
                description,
                new ArrayType(VarcharType.VARCHAR),
                Object.class,
                null,
                false,
                value -> value,
                value -> value);
    }
}
