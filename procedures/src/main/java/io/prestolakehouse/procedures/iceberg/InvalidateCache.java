package io.prestolakehouse.procedures.iceberg;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.core.security.AccessRules;
import io.prestolakehouse.procedures.Arguments;
import io.prestolakehouse.procedures.SystemProcedure;
import java.util.List;

/** Lets scripts for Presto's own Iceberg connector run. No file is cached beyond a query, so there is nothing to drop. */
record InvalidateCache(String name) implements SystemProcedure {
    @Override
    public List<Procedure.Argument> arguments() {
        return List.of();
    }

    /** Open to everyone: it names no table, and neither shows nor changes one. */
    @Override
    public void checkAccess(AccessRules rules, String user, Arguments arguments) {}

    @Override
    public void call(ConnectorSession session, Arguments arguments) {}
}
