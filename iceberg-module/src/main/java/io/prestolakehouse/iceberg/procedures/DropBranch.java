package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.ddl.Refs;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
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
    public void call(QueryContext context, Arguments arguments) {
        String branch = arguments.text("name");
        Commits.change(
                tables.open(arguments.table(), context), table -> Refs.drop(table, RefKind.BRANCH, branch, false));
    }
}
