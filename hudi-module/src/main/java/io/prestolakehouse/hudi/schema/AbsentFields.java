package io.prestolakehouse.hudi.schema;

import java.util.List;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.Types;

/**
 * Keeps Hudi from reading a dropped field's values for a new field of the same name. Where a file's schema shows no
 * rename, Hudi's Avro reader matches by name, and Spark's next write then stores the old values for good. So the stored
 * history gives the new field's id, in the versions that have the old field, to a name that no file has.
 */
final class AbsentFields {
    private AbsentFields() {}

    static InternalSchema mark(InternalSchema version, InternalSchema latest) {
        Types.RecordType inside = (Types.RecordType) InternalSchemas.map(
                version.getRecord(),
                field -> List.of(
                        field.type() instanceof Types.RecordType old
                                        && latest.findType(field.fieldId()) instanceof Types.RecordType present
                                ? InternalSchemas.withType(field, mark(old, present, version.getMaxColumnId()))
                                : field));
        return with(version, mark(inside, latest.getRecord(), version.getMaxColumnId()));
    }

    static InternalSchema unmark(InternalSchema version) {
        return with(version, (Types.RecordType) InternalSchemas.map(
                version.getRecord(), field -> field.name().endsWith(suffix(field)) ? List.of() : List.of(field)));
    }

    private static Types.RecordType mark(Types.RecordType old, Types.RecordType present, int maxOldId) {
        Types.RecordType marked = old;
        for (Types.Field field : present.fields()) {
            if (field.fieldId() > maxOldId
                    && old.fields().stream()
                            .anyMatch(namesake -> namesake.name().equalsIgnoreCase(field.name()))) {
                marked = InternalSchemas.append(
                        marked, Types.Field.get(field.fieldId(), true, field.name() + suffix(field), field.type()));
            }
        }
        return marked;
    }

    private static String suffix(Types.Field field) {
        return "__absent_" + field.fieldId();
    }

    private static InternalSchema with(InternalSchema version, Types.RecordType record) {
        return new InternalSchema(version.schemaId(), version.getMaxColumnId(), record);
    }
}
