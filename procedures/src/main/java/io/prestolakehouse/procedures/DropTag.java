package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Removes a tag. Its version stays until it expires. */
record DropTag(WritableTables tables) implements SystemProcedure {
    @Inject
    DropTag {}

    @Override
    public String name() {
        return "drop_tag";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("name", VARCHAR));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        String tag = arguments.text("name");
        tables.open(arguments.table(), context).dropRef(RefKind.TAG, tag, false);
    }
}
