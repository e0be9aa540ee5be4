package io.prestolakehouse.iceberg.compat;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each name of a name mapping with its field. When a column takes the name of one that was dropped or renamed,
 * the library hands the name over, and with it the values in all files without field ids.
 */
public final class NameOwners {
    private NameOwners() {}

    /** The next metadata, with its mapping mended if it changes the columns. */
    public static TableMetadata keep(TableMetadata base, TableMetadata next) {
        String before = base.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        String after = next.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        if (base.currentSchemaId() == next.currentSchemaId()
                || before == null
                || after == null
                || before.equals(after)) {
            return next;
        }
        List<MappedField> kept = keep(
                NameMappingParser.fromJson(before).asMappedFields(),
                NameMappingParser.fromJson(after).asMappedFields());
        return TableMetadata.buildFrom(next)
                .setProperties(
                        Map.of(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(NameMapping.of(kept))))
                .build();
    }

    private static List<MappedField> keep(MappedFields before, MappedFields after) {
        Set<String> taken = before.fields().stream()
                .flatMap(field -> field.names().stream())
                .collect(Collectors.toSet());
        List<MappedField> fields = new ArrayList<>();
        for (MappedField field : after.fields()) {
            MappedField old = field.id() == null ? null : before.field(field.id());
            fields.add(
                    field.id() == null
                            ? field
                            : MappedField.of(
                                    field.id(),
                                    Sets.union(
                                            old == null ? Set.<String>of() : old.names(),
                                            Sets.difference(field.names(), taken)),
                                    nested(old == null ? null : old.nestedMapping(), field.nestedMapping())));
        }
        return fields;
    }

    private static @Nullable MappedFields nested(@Nullable MappedFields before, @Nullable MappedFields after) {
        return before == null || after == null ? after : MappedFields.of(keep(before, after));
    }
}
