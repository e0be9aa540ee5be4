package io.prestolakehouse.iceberg.procedures;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.publish.Cherrypick;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.procedure.VersionArguments;
import java.util.List;

/** Publishes a snapshot, or all commits of a branch, on the main branch as it is now. */
record CherrypickSnapshot(IcebergTables tables) implements SystemProcedure {
    @Inject
    CherrypickSnapshot {}

    @Override
    public String name() {
        return "cherrypick_snapshot";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(VersionArguments.number(), VersionArguments.text());
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        Version version = VersionArguments.required(arguments);
        Cherrypick.publish(tables.open(arguments.table(), context), version);
    }
}
