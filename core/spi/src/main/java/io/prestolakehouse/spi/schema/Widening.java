package io.prestolakehouse.spi.schema;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Changes of type that need no file rewritten. */
public final class Widening {
    public static final String RULE =
            "Only integer to bigint, real to double and a decimal to more digits (38 at most) of the same scale are possible";

    private Widening() {}

    public static boolean isPossible(DataType from, DataType to) {
        if (from instanceof DataType.Decimal narrow && to instanceof DataType.Decimal wide) {
            return narrow.scale() == wide.scale() && narrow.precision() < wide.precision();
        }
        return (from.equals(DataType.INTEGER) && to.equals(DataType.LONG))
                || (from.equals(DataType.FLOAT) && to.equals(DataType.DOUBLE));
    }

    /** The new types, by field id, that give a column the wanted one. Fails unless each is wider than the old. */
    public static Map<Integer, DataType> steps(Field column, DataType wanted) {
        Map<Integer, DataType> steps = new LinkedHashMap<>();
        add(steps, column.name(), column, wanted);
        return steps;
    }

    private static void add(Map<Integer, DataType> steps, String path, Field field, DataType wanted) {
        List<Field> parts = field.type().children();
        if (isPossible(field.type(), wanted)) {
            steps.put(field.id(), wanted);
        } else if (!parts.isEmpty() && field.type().getClass() == wanted.getClass()) {
            if (wanted instanceof DataType.Struct && !names(field.type()).equals(names(wanted))) {
                throw new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "The fields of column %s must keep their names and order: %s"
                                .formatted(path, names(field.type())));
            }
            for (int index = 0; index < parts.size(); index++) {
                Field part = parts.get(index);
                add(
                        steps,
                        path + "." + part.name(),
                        part,
                        wanted.children().get(index).type());
            }
        } else if (!field.type().equals(wanted)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Column %s cannot go from %s to %s. %s".formatted(path, field.type(), wanted, RULE));
        }
    }

    private static List<String> names(DataType type) {
        return type.children().stream().map(Field::sqlName).toList();
    }
}
