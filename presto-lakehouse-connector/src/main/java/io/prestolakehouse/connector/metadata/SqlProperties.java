package io.prestolakehouse.connector.metadata;

import static com.facebook.presto.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.facebook.presto.common.type.ArrayType;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.WarningCode;
import com.facebook.presto.spi.WarningCollector;
import com.facebook.presto.spi.session.PropertyMetadata;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.TableProperty;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The names that may stand in the WITH clause of a schema, a table or a column. */
public final class SqlProperties {
    static final String TYPE = "type";
    static final String LOCATION = "location";
    static final String COLUMN_PARTITIONING = "partitioning";

    /** Holds the {@link Inherited} of LIKE ... INCLUDING PROPERTIES. No WITH clause can name it. */
    static final String INHERITED = "$inherited";

    /** Presto hands a table's properties on as they are. Kept apart, they give way to those that the statement names. */
    record Inherited(String format, Map<String, Object> properties) {}

    private static final WarningCode OLD_NAME = new WarningCode(0x0540_0000, "USE_OF_DEPRECATED_TABLE_PROPERTY");

    private SqlProperties() {}

    public static List<PropertyMetadata<?>> ofSchemas() {
        return List.of(property(LOCATION, TableProperty.Kind.TEXT, "The directory for the schema's new tables", false));
    }

    public static List<PropertyMetadata<?>> ofTables(TableFormats formats) {
        Map<String, PropertyMetadata<?>> all = new LinkedHashMap<>();
        Stream.concat(
                        Stream.of(
                                TableProperty.of(TYPE, TableProperty.Kind.TEXT, "The table format: iceberg or hudi"),
                                TableProperty.of(LOCATION, TableProperty.Kind.TEXT, "The table's directory")),
                        formats.all().stream().flatMap(format -> format.tableProperties().stream()))
                .forEach(known -> {
                    all.putIfAbsent(known.name(), property(known.name(), known.kind(), known.description(), false));
                    known.oldName()
                            .ifPresent(old -> all.putIfAbsent(
                                    old, property(old, known.kind(), "The old name of " + known.name(), true)));
                });
        return List.copyOf(all.values());
    }

    /** Takes one transform or an array of them, through Presto's cast to the first of these types that fits. */
    public static List<PropertyMetadata<?>> ofColumns() {
        return List.of(texts(
                        COLUMN_PARTITIONING,
                        "Transforms of an added column to partition by, such as 'day' or 'bucket(8)'",
                        false)
                .withAdditionalTypeHandler(VarcharType.VARCHAR, List::of));
    }

    /** Fails for a property of another format, and warns of each old name. */
    static Map<String, Object> underCurrentNames(
            Map<String, Object> given, TableFormat format, WarningCollector warnings) {
        Map<String, Object> properties = new HashMap<>();
        given.forEach((name, value) -> {
            TableProperty property = format.tableProperties().stream()
                    .filter(known ->
                            known.name().equals(name) || known.oldName().equals(Optional.of(name)))
                    .findFirst()
                    .orElseThrow(() -> new PrestoException(
                            INVALID_TABLE_PROPERTY, "%s is no property of %s tables".formatted(name, format.name())));
            if (properties.put(property.name(), value) != null) {
                throw new PrestoException(
                        INVALID_TABLE_PROPERTY,
                        "\"%s\" is given twice, once under its old name %s"
                                .formatted(property.name(), property.oldName().orElseThrow()));
            }
            if (!property.name().equals(name)) {
                warnings.add(new PrestoWarning(
                        OLD_NAME, "Table property %s is deprecated; use \"%s\"".formatted(name, property.name())));
            }
        });
        return properties;
    }

    private static PropertyMetadata<?> property(
            String name, TableProperty.Kind kind, String description, boolean hidden) {
        return switch (kind) {
            case TEXT -> PropertyMetadata.stringProperty(name, description, null, hidden);
            case BOOLEAN -> PropertyMetadata.booleanProperty(name, description, null, hidden);
            case INTEGER -> PropertyMetadata.integerProperty(name, description, null, hidden);
            case LONG -> PropertyMetadata.longProperty(name, description, null, hidden);
            case TEXTS -> texts(name, description, hidden);
        };
    }

    private static PropertyMetadata<Object> texts(String name, String description, boolean hidden) {
        return new PropertyMetadata<>(
                name,
                description,
                new ArrayType(VarcharType.VARCHAR),
                Object.class,
                null,
                hidden,
                value -> value,
                value -> value);
    }
}
