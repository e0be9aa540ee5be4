package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.ddl.Refs;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.NewRef;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.procedure.VersionArguments;
import java.util.List;

/** Starts a branch at a snapshot, by default the current one. In a table without any it starts at a new, empty one. */
record CreateBranch(IcebergTables tables) implements SystemProcedure {
    @Inject
    CreateBranch {}

    @Override
    public String name() {
        return "create_branch";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("name", VARCHAR), VersionArguments.number(), VersionArguments.text());
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        NewRef branch = NewRef.of(RefKind.BRANCH, arguments.text("name"), VersionArguments.optional(arguments));
        Commits.change(tables.open(arguments.table(), context), table -> Refs.create(arguments.table(), table, branch));
    }
}
