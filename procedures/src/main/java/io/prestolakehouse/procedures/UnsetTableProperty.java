package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Removes a table property, so that its default holds again. */
record UnsetTableProperty(WritableTables tables) implements SystemProcedure {
    @Inject
    UnsetTableProperty {}

    @Override
    public String name() {
        return "unset_table_property";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("key", VARCHAR));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        String key = arguments.text("key");
        tables.open(arguments.table(), context).unsetRawProperty(key);
    }
}
