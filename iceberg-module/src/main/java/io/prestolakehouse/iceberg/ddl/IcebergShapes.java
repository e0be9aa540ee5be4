package io.prestolakehouse.iceberg.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.format.TableShape;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;

/** What an Iceberg table hands on to a new table, and what it takes over. */
public final class IcebergShapes {
    /** The names of the columns that identify a row. Only a shape has this property. */
    static final String IDENTIFIER_FIELDS = "identifier-fields";

    /** Other raw properties may speak of the table's own files, field ids, keys or catalog. */
    private static final ImmutableList<String> INHERITED_PREFIXES =
            ImmutableList.of("write.", "read.", "commit.", "history.expire.", Upkeep.PROPERTY_PREFIX);

    private IcebergShapes() {}

    public static TableShape of(TableMetadata metadata) {
        Map<String, Object> properties = new HashMap<>(metadata.properties());
        properties.putAll(IcebergProperties.toSql(metadata, Location.of(metadata.location())));
        properties.keySet().removeIf(name -> !isInherited(name));
        properties.put(
                IDENTIFIER_FIELDS,
                metadata.schema().identifierFieldNames().stream().sorted().toList());
        return new TableShape(
                new DataType.Struct(metadata.schema().columns().stream()
                        .map(IcebergShapes::column)
                        .toList()),
                properties);
    }

    public static TableShape inherit(TableShape shape) {
        Map<String, Object> properties = new HashMap<>(Maps.filterKeys(shape.properties(), IcebergShapes::isInherited));
        if (hasNanoseconds(shape.columns())) {
            properties.putIfAbsent(TableProperties.FORMAT_VERSION, "3");
        }
        return new TableShape(shape.columns(), properties);
    }

    private static boolean isInherited(String name) {
        boolean namesPlace = name.endsWith(".path") || name.equals(TableProperties.WRITE_LOCATION_PROVIDER_IMPL);
        return !namesPlace
                && (name.equals(IDENTIFIER_FIELDS)
                        || INHERITED_PREFIXES.stream().anyMatch(name::startsWith)
                        || IcebergProperties.ALL.stream()
                                .anyMatch(known -> known.name().equals(name)));
    }

    private static Field column(Types.NestedField column) {
        Field field = IcebergTypes.toField(column);
        return new Field(
                field.id(),
                field.name(),
                field.type(),
                field.required(),
                field.comment(),
                Optional.ofNullable(column.writeDefault()).map(value -> IcebergTypes.toValue(field.type(), value)));
    }

    private static boolean hasNanoseconds(DataType type) {
        return (type instanceof DataType.Temporal time && time.unit() == DataType.Unit.NANOS)
                || type.children().stream().map(Field::type).anyMatch(IcebergShapes::hasNanoseconds);
    }
}
