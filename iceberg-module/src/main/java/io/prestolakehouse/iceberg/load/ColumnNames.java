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
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** The names by which files know a table's fields. Other engines match them in exact letter case, so each spelling counts. */
final class ColumnNames {
    private final DataType.Struct schema;
    private final NameMapping earlier;
    private final SetMultimap<Integer, String> names = LinkedHashMultimap.create();

    ColumnNames(TableMetadata metadata) {
        this.schema = IcebergTypes.toStruct(metadata.schema());
        this.earlier = NameMappings.of(metadata);
        seed(schema);
    }

    /** The field of a struct that a file means by a name. */
    Optional<Field> find(DataType struct, String name) {
        return withName(struct, name::equals).or(() -> withName(struct, name::equalsIgnoreCase));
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

    /** A former name stays with its field, unless another has taken it since. */
    private void seed(DataType parent) {
        for (Field field : parent.children()) {
            names.put(field.id(), field.name());
            Optional.ofNullable(earlier.find(field.id())).stream()
                    .flatMap(mapped -> mapped.names().stream().sorted())
                    .filter(name -> parent.children().stream()
                            .noneMatch(other ->
                                    other.id() != field.id() && other.name().equals(name)))
                    .forEach(name -> names.put(field.id(), name));
            seed(field.type());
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
            if (old.id() != null && !names.containsKey(old.id())) {
                fields.add(MappedField.of(old.id(), Sets.difference(old.names(), taken), old.nestedMapping()));
            }
        }
        return fields;
    }
}
