package io.prestolakehouse.procedures.rewrite;

import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.rewrite.WorkerRun;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.ProcedureAccess;
import java.util.List;

/**
 * A procedure whose jobs run on workers. It is offered as {@code CALL system.name(...)} and as a table function of the
 * same name. An argument named {@code filter} becomes the partitions that {@link WorkerRun#jobs} is given.
 */
public interface WorkerProcedure {
    String FILTER = "filter";

    String name();

    /** The first two name the table. */
    List<Procedure.Argument> arguments();

    /** If so the user must own the table, and otherwise have SELECT on it. */
    default boolean changesTable() {
        return true;
    }

    /** For what the user needs beyond that. */
    default void checkAccess(ProcedureAccess access, Arguments arguments) {}

    /** On the coordinator, when the statement runs, and so never under EXPLAIN. */
    WorkerRun start(Upkeep table, Arguments arguments, RewriteRunner runner, QueryContext context);
}
