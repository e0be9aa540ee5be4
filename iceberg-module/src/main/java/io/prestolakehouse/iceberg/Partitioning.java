package io.prestolakehouse.iceberg;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;

/** A partition spec in the words of the table property {@code partitioning}. */
final class Partitioning {
    private static final Pattern WITH_ARGUMENT = Pattern.compile("(\\w+)\\[(\\d+)]");

    private Partitioning() {}

    static List<String> toSql(PartitionSpec spec) {
        return liveFields(spec)
                .map(field -> toSql(field, spec.schema().findColumnName(field.sourceId())))
                .toList();
    }

    /** Format version 1 keeps a dropped partition field in the spec, with the void transform. */
    static Stream<PartitionField> liveFields(PartitionSpec spec) {
        return spec.fields().stream().filter(field -> !field.transform().isVoid());
    }

    private static String toSql(PartitionField field, String column) {
        String transform = field.transform().toString();
        Matcher withArgument = WITH_ARGUMENT.matcher(transform);
        if (withArgument.matches()) {
            return "%s(%s, %s)".formatted(withArgument.group(1), column, withArgument.group(2));
        }
        return field.transform().isIdentity() ? column : transform + "(" + column + ")";
    }
}
