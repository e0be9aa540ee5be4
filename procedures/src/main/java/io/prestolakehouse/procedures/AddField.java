package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;

/** Adds a field at the end of a row inside a column. The rows that exist hold NULL in it. */
record AddField(WritableTables tables, SqlTypes types) implements SystemProcedure {
    @Inject
    AddField {}

    @Override
    public String name() {
        return "add_field";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("field", VARCHAR), required("type", VARCHAR));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        String path = arguments.text("field");
        int dot = path.lastIndexOf('.');
        if (dot <= 0 || dot == path.length() - 1) {
            throw arguments.invalid(
                    "%s is no path such as a.b. Add a column with ALTER TABLE ... ADD COLUMN".formatted(path));
        }
        String name = path.substring(dot + 1);
        String type = arguments.text("type");
        tables.alter(arguments.table(), context, (table, schema) -> {
            FieldPaths paths = new FieldPaths(schema, arguments);
            Field row = paths.row(path.substring(0, dot));
            paths.requireFree(row.type().children(), name);
            table.addField(
                    row,
                    Field.optional(
                            Field.NO_ID,
                            name,
                            types.parse(path, type)
                                    .orElseThrow(() -> arguments.invalid("%s is no type".formatted(type)))));
        });
    }
}
