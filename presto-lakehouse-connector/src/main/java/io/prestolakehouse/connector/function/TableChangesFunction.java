package io.prestolakehouse.connector.function;

import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.function.table.AbstractConnectorTableFunction;
import com.facebook.presto.spi.function.table.Argument;
import com.facebook.presto.spi.function.table.Descriptor;
import com.facebook.presto.spi.function.table.ScalarArgumentSpecification;
import com.facebook.presto.spi.function.table.TableFunctionAnalysis;
import com.google.inject.Inject;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.ScanTarget;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.transaction.Transactions;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.runtime.changes.ChangeRows;
import io.prestolakehouse.spi.PluginLoader;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.schema.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code TABLE(system.table_changes(schema, table_name, from_version [, to_version]))}. */
public final class TableChangesFunction extends AbstractConnectorTableFunction {
    private static final String SCHEMA = "schema";
    private static final String TABLE_NAME = "table_name";
    private static final String FROM = "from_version";
    private static final String TO = "to_version";
    private static final String FROM_NUMBER = "from_snapshot_id";
    private static final String TO_NUMBER = "to_snapshot_id";

    private final Transactions transactions;
    private final FunctionAccess access;
    private final PrestoTypes types;

    @Inject
    TableChangesFunction(Transactions transactions, FunctionAccess access, PrestoTypes types, ReturnTypes returnTypes) {
        super(
                "system",
                ScanTarget.Changes.FUNCTION,
                List.of(
                        text(SCHEMA).build(),
                        text(TABLE_NAME).build(),
                        text(FROM).defaultValue(null).build(),
                        text(TO).defaultValue(null).build(),
                        number(FROM_NUMBER),
                        number(TO_NUMBER)),
                returnTypes.genericTable());
        this.transactions = transactions;
        this.access = access;
        this.types = types;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> given) {
        Arguments arguments = new Arguments(getName(), FunctionArguments.values(session, given));
        SchemaTableName table = arguments.table();
        Transaction current = transactions.get(transaction);
        QueryContext context = current.context(session);
        access.check(session, "read the changes of table", table, context);
        Optional<String> from = arguments.version(FROM_NUMBER, FROM).map(Version::text);
        Optional<String> to = arguments.version(TO_NUMBER, TO).map(Version::text);
        ChangeRows rows =
                new ChangeRows(PluginLoader.call(() -> current.tables().changes(table, from, to, context)));
        List<Field> columns = rows.schema().fields();
        Set<String> names = new HashSet<>();
        for (Field column : columns) {
            if (!names.add(column.sqlName())) {
                throw new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "The changes of table %s would have two columns named %s. Rename the table's column"
                                .formatted(table, column.sqlName()));
            }
        }
        ScanTarget target = new ScanTarget.Changes(
                from.map(text -> Version.name(text, false)), to.map(text -> Version.name(text, false)));
        LakehouseTableHandle handle = new LakehouseTableHandle(table, target);
        current.tables().add(handle, rows);
        return TableFunctionAnalysis.builder()
                .returnedType(Descriptor.descriptor(
                        columns.stream().map(Field::sqlName).toList(),
                        columns.stream().map(column -> types.of(column.type())).toList()))
                .handle(new FunctionScan(handle, columns))
                .build();
    }

    private static ScalarArgumentSpecification number(String name) {
        return FunctionArguments.declare(name, BigintType.BIGINT)
                .defaultValue(null)
                .build();
    }

    private static ScalarArgumentSpecification.Builder text(String name) {
        return FunctionArguments.declare(name, VarcharType.VARCHAR);
    }
}
