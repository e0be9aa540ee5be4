package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Renames a field of a row inside a column. It keeps its values. */
record RenameField(WritableTables tables) implements SystemProcedure {
    @Inject
    RenameField {}

    @Override
    public String name() {
        return "rename_field";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("field", VARCHAR), required("new_name", VARCHAR));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        String path = arguments.text("field");
        String newName = arguments.text("new_name");
        if (newName.contains(".")) {
            throw arguments.invalid("new_name is the field's own name, without a dot. A field cannot move");
        }
        tables.alter(arguments.table(), context, (table, schema) -> {
            FieldPaths paths = new FieldPaths(schema, arguments);
            FieldPaths.Found found = paths.nested(path, "RENAME COLUMN");
            paths.requireFree(found.parent().children(), newName);
            table.renameColumn(found.field(), newName);
        });
    }
}
