package io.prestolakehouse.procedures.hudi;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.procedures.SystemProcedure.required;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.hudi.indexing.Declarations;
import io.prestolakehouse.procedures.Arguments;
import io.prestolakehouse.procedures.SystemProcedure;
import java.util.List;

/** Removes an index of a Hudi table, whichever engine built it. */
record DropIndex(Targets targets) implements SystemProcedure {
    @Inject
    DropIndex {}

    @Override
    public String name() {
        return "drop_index";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("index_name", VARCHAR));
    }

    @Override
    public void call(ConnectorSession session, Arguments arguments) {
        new Declarations(targets.open(arguments.table())).drop(arguments.text("index_name"));
    }
}
