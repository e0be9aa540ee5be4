package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Widening;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives a column, or a field inside one, a type that holds all its values. No file is rewritten. */
record WidenColumn(WritableTables tables) implements SystemProcedure {
    @Inject
    WidenColumn {}

    @Override
    public String name() {
        return "widen_column";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("column", VARCHAR), required("type", VARCHAR));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        String column = arguments.text("column");
        String type = arguments.text("type");
        tables.alter(arguments.table(), context, (table, schema) -> {
            Field field = new FieldPaths(schema, arguments).find(column).field();
            DataType wider = parse(type)
                    .filter(wanted -> Widening.isPossible(field.type(), wanted))
                    .orElseThrow(() -> arguments.invalid("column %s of table %s cannot go from %s to %s. %s"
                            .formatted(column, arguments.table(), field.type(), type, Widening.RULE)));
            table.setColumnType(field, wider);
        });
    }

    /** Knows only the types that something can be widened to. */
    private static Optional<DataType> parse(String type) {
        String text = type.toLowerCase(Locale.ROOT).replaceAll("\\s", "");
        Matcher decimal = Pattern.compile("decimal\\((3[0-8]|[12]\\d|[1-9])(?:,(\\d{1,2}))?\\)")
                .matcher(text);
        if (decimal.matches()) {
            int precision = Integer.parseInt(decimal.group(1));
            int scale = Integer.parseInt(Objects.requireNonNullElse(decimal.group(2), "0"));
            return scale > precision ? Optional.empty() : Optional.of(new DataType.Decimal(precision, scale));
        }
        return switch (text) {
            case "bigint", "long" -> Optional.of(DataType.LONG);
            case "double", "doubleprecision" -> Optional.of(DataType.DOUBLE);
            default -> Optional.empty();
        };
    }
}
