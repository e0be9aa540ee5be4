package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.procedure.DistributedProcedure;
import io.prestolakehouse.procedures.rewrite.WorkerProcedure;
import io.prestolakehouse.spi.procedure.Arguments;
import java.util.List;
import java.util.Locale;

/** Has Presto scan a {@link RewriteTable} for a procedure. */
public final class DistributedRewrite {
    private final WorkerProcedure procedure;
    private final String catalog;

    DistributedRewrite(WorkerProcedure procedure, String catalog) {
        this.procedure = procedure;
        this.catalog = catalog.toLowerCase(Locale.ENGLISH);
    }

    public SchemaTableName name() {
        return new SchemaTableName("system", procedure.name());
    }

    public List<DistributedProcedure.Argument> arguments() {
        return procedure.arguments().stream()
                .map(argument -> new DistributedProcedure.Argument(
                        argument.getName(), argument.getType(), argument.isRequired(), null))
                .toList();
    }

    public SchemaTableName scannedTable(Object[] values) {
        return new RewriteTable(given(values).table(), catalog, procedure.changesTable()).sqlName();
    }

    /** In SQL. */
    public String filter(Object[] values) {
        return given(values)
                .optional(WorkerProcedure.FILTER, String.class)
                .filter(text -> !text.isBlank())
                .orElse("TRUE");
    }

    private Arguments given(Object[] values) {
        return Arguments.inOrder(procedure.name(), procedure.arguments(), values);
    }
}
