package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a type in Hive's words, or a simple one in Presto's. */
final class DeclaredTypes {
    private static final Pattern NESTED = Pattern.compile("(?si)(array|map|struct)\\s*<(.*)>");
    private static final Pattern MEMBER = Pattern.compile("(?s)\\s*(?:`((?:[^`]|``)+)`|([^:]+?))\\s*:(.*)");
    private static final Pattern DECIMAL = Pattern.compile("decimal(?:\\((\\d{1,2})(?:,(\\d{1,2}))?\\))?");
    private static final String DEFAULT_PRECISION = "10";

    private DeclaredTypes() {}

    /** The fields have no ids. */
    static DataType parse(String text) {
        Matcher nested = NESTED.matcher(text.strip());
        if (!nested.matches()) {
            return scalar(text);
        }
        List<String> parts = split(nested.group(2));
        String kind = nested.group(1).toLowerCase(Locale.ROOT);
        if (kind.equals("struct")) {
            return new DataType.Struct(
                    parts.stream().map(part -> member(part, text)).toList());
        }
        if (parts.size() != (kind.equals("map") ? 2 : 1)) {
            throw unknown(text);
        }
        return kind.equals("map")
                ? new DataType.MapOf(field("key", parts.get(0)), field("value", parts.get(1)))
                : new DataType.ListOf(field("element", parts.get(0)));
    }

    private static Field member(String text, String whole) {
        Matcher member = MEMBER.matcher(text);
        if (!member.matches()) {
            throw unknown(whole);
        }
        return field(member.group(1) == null ? member.group(2) : member.group(1).replace("``", "`"), member.group(3));
    }

    private static Field field(String name, String type) {
        return Field.optional(Field.NO_ID, name, parse(type));
    }

    private static DataType scalar(String text) {
        String name = text.toLowerCase(Locale.ROOT).replaceAll("\\s", "");
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            try {
                return new DataType.Decimal(
                        Integer.parseInt(Objects.requireNonNullElse(decimal.group(1), DEFAULT_PRECISION)),
                        Integer.parseInt(Objects.requireNonNullElse(decimal.group(2), "0")));
            } catch (IllegalArgumentException e) {
                throw unknown(text);
            }
        }
        return switch (name.replaceFirst("^(var)?char\\(\\d+\\)$", "string")) {
            case "boolean" -> DataType.BOOLEAN;
            case "tinyint", "smallint", "int", "integer" -> DataType.INTEGER;
            case "bigint" -> DataType.LONG;
            case "float", "real" -> DataType.FLOAT;
            case "double", "doubleprecision" -> DataType.DOUBLE;
            case "string", "varchar" -> DataType.STRING;
            case "binary", "varbinary" -> DataType.BINARY;
            case "date" -> DataType.DATE;
            case "timestamp", "timestamp_ntz" ->
                new DataType.Temporal(DataType.Meaning.WALL_CLOCK, DataType.Unit.MICROS);
            case "timestampwithlocaltimezone", "timestampwithtimezone" ->
                new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.MICROS);
            default -> throw unknown(text);
        };
    }

    /** At the commas outside of brackets and quotes. */
    private static List<String> split(String text) {
        List<String> parts = new ArrayList<>();
        int depth = 0;
        int start = 0;
        boolean quoted = false;
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            quoted ^= next == '`';
            if (!quoted) {
                depth += next == '<' || next == '(' ? 1 : next == '>' || next == ')' ? -1 : 0;
                if (next == ',' && depth == 0) {
                    parts.add(text.substring(start, index));
                    start = index + 1;
                }
            }
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static PrestoException unknown(String type) {
        return ImportErrors.unsupported(
                "An imported column cannot have the type '%s'. Give it another".formatted(type.strip()));
    }
}
