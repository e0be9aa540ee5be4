package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.BOOLEAN;
import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.load.Imports;
import io.prestolakehouse.iceberg.load.Migration;
import io.prestolakehouse.iceberg.load.Recursion;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Converts a metastore's Hive table in place. */
record Migrate(Imports imports) implements SystemProcedure {
    @Inject
    Migrate {}

    @Override
    public String name() {
        return "migrate";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(
                optional(ImportArguments.RECURSIVE, VARCHAR), optional(ImportArguments.ALLOW_MISREADING, BOOLEAN));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        try {
            // Hive's readers differ on such directories, so the user must say which rows the table has.
            new Migration(
                            imports,
                            arguments.table(),
                            ImportArguments.recursion(arguments).orElse(Recursion.FAIL),
                            ImportArguments.allowsMisreading(arguments),
                            context)
                    .run();
        } catch (RuntimeException e) {
            throw TableErrors.naming("migrate", arguments.table(), e);
        }
    }
}
