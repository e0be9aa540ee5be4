package io.prestolakehouse.procedures.iceberg;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.procedures.SystemProcedure.required;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.IcebergTables;
import io.prestolakehouse.procedures.Arguments;
import io.prestolakehouse.procedures.SystemProcedure;
import java.util.List;

/** Removes a branch. Its snapshots stay until they expire. */
record DropBranch(IcebergTables tables) implements SystemProcedure {
    @Inject
    DropBranch {}

    @Override
    public String name() {
        return "drop_branch";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("name", VARCHAR));
    }

    @Override
    public void call(ConnectorSession session, Arguments arguments) {
        String name = arguments.text("name");
        tables.open(arguments.table())
                .change(table -> table.manageSnapshots().removeBranch(name).commit());
    }
}
