package io.prestolakehouse.procedures.rewrite;

import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.rewrite.WorkerRun;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.schema.DataType;

/** A procedure that is one rewrite of a table's files. */
public interface RewriteProcedure extends WorkerProcedure {
    RewriteRequest request(Arguments arguments, DataType.Struct columns);

    @Override
    default WorkerRun start(Upkeep table, Arguments arguments, RewriteRunner runner, QueryContext context) {
        return runner.start(table, request(arguments, table.snapshot().schema()), context);
    }
}
