package io.prestolakehouse.iceberg.load;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.metadata.NameMappings;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** The names by which files know a table's fields. Other engines match them in exact letter case, so each spelling counts. */
final class ColumnNames {
    private final DataType.Struct schema;
    private final NameMapping earlier;
    private final boolean recorded;
    private final Set<Integer> reusingName = new HashSet<>();
    private final SetMultimap<Integer, String> names = LinkedHashMultimap.create();

    ColumnNames(TableMetadata metadata) {
        this.schema = IcebergTypes.toStruct(metadata.schema());
        this.earlier = NameMappings.of(metadata);
        this.recorded = metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING);
        seed(schema, earlier.asMappedFields());
    }

    /** The field of a struct that a file means by a name. */
    Optional<Field> find(DataType struct, String name) {
        return struct.children().stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .or(() -> withName(struct, name::equals))
                .or(() -> struct.children().stream()
                        .filter(field -> field.name().equalsIgnoreCase(name))
                        .findFirst())
                .or(() -> withName(struct, name::equalsIgnoreCase));
    }

    /** Whether, in files without ids, this name of the field still stands for a column that had it before. */
    boolean isReused(Field field, String name) {
        return reusingName.contains(field.id()) && field.name().equalsIgnoreCase(name);
    }

    void add(Field field, String name) {
        names.put(field.id(), name);
    }

    /** The value of {@code schema.name-mapping.default}. */
    String toJson() {
        return NameMappingParser.toJson(NameMapping.of(mapped(schema, earlier.asMappedFields())));
    }

    private Optional<Field> withName(DataType struct, Predicate<String> wanted) {
        return struct.children().stream()
                .filter(field -> names.get(field.id()).stream().anyMatch(wanted))
                .findFirst();
    }

    /** Without a recorded mapping no file is known to use a former name, so the present names come first. */
    private void seed(DataType parent, @Nullable MappedFields before) {
        for (Field field : parent.children()) {
            MappedField old = earlier.find(field.id());
            if (recorded
                    && before != null
                    && before.fields().stream()
                            .filter(other -> other.id() != null && other.id() != field.id())
                            .anyMatch(other -> other.names().contains(field.name()))) {
                reusingName.add(field.id());
            } else {
                names.put(field.id(), field.name());
            }
            if (old != null) {
                old.names().stream()
                        .sorted()
                        .filter(name -> recorded
                                || parent.children().stream().map(Field::name).noneMatch(name::equals))
                        .forEach(name -> names.put(field.id(), name));
            }
            seed(field.type(), old == null ? null : old.nestedMapping());
        }
    }

    private List<MappedField> mapped(DataType parent, @Nullable MappedFields before) {
        List<MappedField> fields = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (Field field : parent.children()) {
            MappedField old = earlier.find(field.id());
            fields.add(MappedField.of(
                    field.id(),
                    names.get(field.id()),
                    field.type().children().isEmpty()
                            ? null
                            : MappedFields.of(mapped(field.type(), old == null ? null : old.nestedMapping()))));
            taken.addAll(names.get(field.id()));
        }
        // Earlier snapshots still show the fields that were dropped.
        for (MappedField old : before == null ? List.<MappedField>of() : before.fields()) {
            if (old.id() != null && parent.children().stream().noneMatch(field -> field.id() == old.id())) {
                fields.add(MappedField.of(old.id(), Sets.difference(old.names(), taken), old.nestedMapping()));
            }
        }
        return fields;
    }
}
