package io.prestolakehouse.hudi.schema;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.Type;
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

    /**
     * Whether the mark fails for the files of a version: Hudi does not look at ids in a record that has the very names and
     * types that it wants.
     */
    static boolean isMistakable(InternalSchema version, InternalSchema latest) {
        return isMistakable(version.getRecord(), latest.getRecord(), version.schemaId() == 0);
    }

    private static boolean isMistakable(Type old, Type present, boolean first) {
        if (!(old instanceof Type.NestedType before) || !(present instanceof Type.NestedType now)) {
            return false;
        }
        List<Types.Field> fields = now.fields();
        return (looksLike(old, present, first)
                        && IntStream.range(0, fields.size())
                                .anyMatch(index -> before.fields().get(index).fieldId()
                                        != fields.get(index).fieldId()))
                || fields.stream()
                        .anyMatch(field -> before.fields().stream()
                                .anyMatch(same -> same.fieldId() == field.fieldId()
                                        && isMistakable(same.type(), field.type(), first)));
    }

    /** The files of the first version may be from before it gained its last fields, or before one was widened. */
    private static boolean looksLike(Type old, Type present, boolean first) {
        if (old instanceof Type.NestedType before && present instanceof Type.NestedType now) {
            List<Types.Field> had = before.fields();
            List<Types.Field> has = now.fields();
            return old.typeId() == present.typeId()
                    && (first ? had.size() >= has.size() : had.size() == has.size())
                    && IntStream.range(0, has.size())
                            .allMatch(index ->
                                    had.get(index).name().equals(has.get(index).name())
                                            && looksLike(
                                                    had.get(index).type(),
                                                    has.get(index).type(),
                                                    first));
        }
        if (old instanceof Types.DecimalBase before && present instanceof Types.DecimalBase now) {
            return before.precision() == now.precision() && before.scale() == now.scale();
        }
        return old.toString().equals(present.toString())
                || (first && old instanceof Types.LongType && present instanceof Types.IntType)
                || (first && old instanceof Types.DoubleType && present instanceof Types.FloatType);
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
