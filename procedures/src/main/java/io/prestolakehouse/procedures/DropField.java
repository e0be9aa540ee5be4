package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Drops a field of a row inside a column. No file is rewritten. */
record DropField(WritableTables tables) implements SystemProcedure {
    @Inject
    DropField {}

    @Override
    public String name() {
        return "drop_field";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("field", VARCHAR));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        String path = arguments.text("field");
        tables.alter(arguments.table(), context, (table, schema) -> {
            FieldPaths.Found found = new FieldPaths(schema, arguments).nested(path, "DROP COLUMN");
            if (found.parent().children().size() == 1) {
                throw arguments.invalid("%s is the only field of its row in table %s. Drop what holds the row"
                        .formatted(path, arguments.table()));
            }
            table.dropColumn(found.field());
        });
    }
}
