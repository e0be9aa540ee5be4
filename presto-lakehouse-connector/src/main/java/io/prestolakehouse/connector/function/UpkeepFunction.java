package io.prestolakehouse.connector.function;

import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.TypeManager;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.function.table.AbstractConnectorTableFunction;
import com.facebook.presto.spi.function.table.Argument;
import com.facebook.presto.spi.function.table.Descriptor;
import com.facebook.presto.spi.function.table.TableFunctionAnalysis;
import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.spi.PluginLoader;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.schema.Field;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** {@code TABLE(system.name(...))}: the procedure of that name, with its arguments, returning an {@link UpkeepReport}. */
final class UpkeepFunction extends AbstractConnectorTableFunction {
    /** Decides whether the statement may make a call, and what its scan stands for. Changes nothing. */
    interface Analyzer {
        FunctionScan analyze(ConnectorSession session, ConnectorTransactionHandle transaction, Arguments arguments);
    }

    private final Analyzer analyzer;

    UpkeepFunction(
            String name,
            List<Procedure.Argument> arguments,
            TypeManager types,
            ReturnTypes returnTypes,
            Analyzer analyzer) {
        super(
                "system",
                name,
                arguments.stream()
                        .map(argument -> FunctionArguments.declare(argument, types))
                        .toList(),
                returnTypes.describedTable(Descriptor.descriptor(
                        UpkeepReport.COLUMNS.stream().map(Field::name).toList(),
                        Collections.nCopies(UpkeepReport.COLUMNS.size(), BigintType.BIGINT))));
        this.analyzer = analyzer;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> given) {
        Arguments arguments = new Arguments(getName(), FunctionArguments.values(session, given));
        return TableFunctionAnalysis.builder()
                .handle(PluginLoader.call(() -> analyzer.analyze(session, transaction, arguments)))
                .build();
    }
}
