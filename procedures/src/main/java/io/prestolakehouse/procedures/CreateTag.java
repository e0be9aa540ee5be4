package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.NewRef;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.procedure.VersionArguments;
import java.util.List;

/** Names a version, by default the current one, and so keeps it from expiring. */
record CreateTag(WritableTables tables) implements SystemProcedure {
    @Inject
    CreateTag {}

    @Override
    public String name() {
        return "create_tag";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("name", VARCHAR), VersionArguments.number(), VersionArguments.text());
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        NewRef tag = NewRef.of(RefKind.TAG, arguments.text("name"), VersionArguments.optional(arguments));
        tables.open(arguments.table(), context).createRef(tag);
    }
}
