package io.prestolakehouse.connector.function;

import com.facebook.presto.common.type.StandardTypes;
import com.facebook.presto.common.type.TypeManager;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.function.table.AbstractConnectorTableFunction;
import com.facebook.presto.spi.function.table.Argument;
import com.facebook.presto.spi.function.table.ArgumentSpecification;
import com.facebook.presto.spi.function.table.Descriptor;
import com.facebook.presto.spi.function.table.TableFunctionAnalysis;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.ScanTarget;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.transaction.Transactions;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.procedures.Procedures;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.DeletingProcedure;
import io.prestolakehouse.spi.schema.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * {@code TABLE(system.files_to_delete(procedure, ...))}: what a procedure would delete if it were called with the
 * remaining arguments.
 */
public final class FilesToDelete extends AbstractConnectorTableFunction {
    private static final String NAME = ScanTarget.DeletableFiles.FUNCTION;

    private static final String PROCEDURE = "procedure";

    private final List<DeletingProcedure> procedures;
    private final Transactions transactions;
    private final FunctionAccess access;

    @Inject
    FilesToDelete(
            Procedures procedures,
            Transactions transactions,
            FunctionAccess access,
            TypeManager typeManager,
            PrestoTypes types,
            ReturnTypes returnTypes) {
        super(
                "system",
                NAME,
                specifications(procedures.deleting(), typeManager),
                returnTypes.describedTable(Descriptor.descriptor(
                        FileListing.COLUMNS.stream().map(Field::name).toList(),
                        FileListing.COLUMNS.stream()
                                .map(column -> types.of(column.type()))
                                .toList())));
        this.procedures = procedures.deleting();
        this.transactions = transactions;
        this.access = access;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> given) {
        Map<String, Object> values = FunctionArguments.values(session, given);
        Arguments arguments = new Arguments(NAME, values);
        DeletingProcedure procedure = procedure(arguments);
        for (String name : values.keySet()) {
            if (!name.equals(PROCEDURE)
                    && procedure.arguments().stream()
                            .noneMatch(argument -> argument.getName().equals(name))) {
                throw arguments.invalid(procedure.name() + " has no argument " + name);
            }
        }
        Transaction current = transactions.get(transaction);
        access.check(session, "list the files of table", arguments.table(), current.context(session));
        LakehouseTableHandle handle =
                new LakehouseTableHandle(arguments.table(), new ScanTarget.DeletableFiles(arguments.toString()));
        current.addListing(handle, scan -> procedure.filesToDelete(scan, arguments));
        return TableFunctionAnalysis.builder()
                .handle(new FunctionScan(handle, FileListing.COLUMNS))
                .build();
    }

    private DeletingProcedure procedure(Arguments arguments) {
        String name = arguments.text(PROCEDURE);
        return procedures.stream()
                .filter(procedure -> procedure.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> arguments.invalid("procedure is '%s' but must be one of %s"
                        .formatted(
                                name,
                                procedures.stream().map(DeletingProcedure::name).toList())));
    }

    /** All that any of the procedures takes. */
    private static List<ArgumentSpecification> specifications(List<DeletingProcedure> procedures, TypeManager types) {
        Map<String, ArgumentSpecification> byName = new LinkedHashMap<>();
        Stream.concat(
                        Stream.of(new Procedure.Argument(PROCEDURE, StandardTypes.VARCHAR)),
                        procedures.stream().flatMap(procedure -> procedure.arguments().stream()))
                .forEach(
                        argument -> byName.putIfAbsent(argument.getName(), FunctionArguments.declare(argument, types)));
        return List.copyOf(byName.values());
    }
}
