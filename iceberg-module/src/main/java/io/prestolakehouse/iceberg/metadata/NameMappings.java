package io.prestolakehouse.iceberg.metadata;

import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.FieldMapping;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/** Says how to find a table's fields in files that record no ids, such as those adopted from Hive. */
public final class NameMappings {
    /** The place of a list's or a map's children, which the shared mapping knows by order and Iceberg's by name. */
    private static final List<String> ORDER = List.of("element", "key", "value");

    private NameMappings() {}

    public static String scanDetails(TableMetadata metadata) {
        return Json.write(new FieldMapping(true, entries(of(metadata).asMappedFields())));
    }

    /** Without a usable mapping, such files can only date from the table's beginning, and have its first names. */
    public static NameMapping of(TableMetadata metadata) {
        return Optional.ofNullable(metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .map(NameMappingParser::fromJson)
                .filter(recorded -> metadata.schemas().stream()
                        .allMatch(schema -> fits(
                                recorded.asMappedFields(), null, schema, TypeUtil.indexParents(schema.asStruct()))))
                .orElseGet(() -> MappingUtil.create(
                        Collections.min(metadata.schemas(), Comparator.comparingInt(Schema::schemaId))));
    }

    /**
     * Whether each field has the same parent in the mapping as in the schema, which no evolution can change. Hive,
     * when it migrates a table with nested columns, records a mapping with ids other than the ones it then assigns.
     */
    private static boolean fits(
            @Nullable MappedFields fields, @Nullable Integer parent, Schema schema, Map<Integer, Integer> parents) {
        return fields == null
                || fields.fields().stream()
                        .filter(field -> field.id() != null && schema.findField(field.id()) != null)
                        .allMatch(field -> Objects.equals(parents.get(field.id()), parent)
                                && fits(field.nestedMapping(), field.id(), schema, parents));
    }

    private static List<FieldMapping.Entry> entries(@Nullable MappedFields fields) {
        if (fields == null) {
            return List.of();
        }
        return fields.fields().stream()
                .sorted(Comparator.comparingInt(NameMappings::place))
                .map(field -> new FieldMapping.Entry(
                        Objects.requireNonNullElse(field.id(), Field.NO_ID),
                        List.copyOf(field.names()),
                        entries(field.nestedMapping())))
                .toList();
    }

    private static int place(MappedField field) {
        return field.names().stream().mapToInt(ORDER::indexOf).max().orElse(-1);
    }
}
