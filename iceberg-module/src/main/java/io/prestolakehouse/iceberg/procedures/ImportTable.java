package io.prestolakehouse.iceberg.procedures;

import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.load.Imports;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.ProcedureAccess;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Makes a table of a directory of files where they lie. */
record ImportTable(Imports imports) implements SystemProcedure {
    private static final String PARTITION_TYPES = "partition_types";

    @Inject
    ImportTable {}

    @Override
    public String name() {
        return "import_table";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return ImportArguments.declaredWith(optional(PARTITION_TYPES, "map(varchar,varchar)"));
    }

    @Override
    public void checkAccess(ProcedureAccess access, Arguments arguments) {
        access.checkOwnsSchema(
                "import table " + arguments.table(), arguments.table().getSchemaName());
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        try {
            imports.importTable(
                    arguments.table(), ImportArguments.request(arguments), arguments.textMap(PARTITION_TYPES), context);
        } catch (RuntimeException e) {
            throw TableErrors.naming("import", arguments.table(), e);
        }
    }
}
