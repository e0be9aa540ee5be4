package io.prestolakehouse.prestissimo.plan;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.TypeUtils;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorPlanRewriter;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.SplitContext;
import com.facebook.presto.spi.TableHandle;
import com.facebook.presto.spi.plan.PlanNode;
import com.facebook.presto.spi.plan.TableScanNode;
import com.facebook.presto.spi.plan.ValuesNode;
import com.facebook.presto.spi.relation.ConstantExpression;
import com.facebook.presto.spi.relation.RowExpression;
import com.facebook.presto.spi.relation.VariableReferenceExpression;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.ScanTarget;
import io.prestolakehouse.prestissimo.catalog.NativeServices;
import io.prestolakehouse.prestissimo.wire.Refusals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Deals with the scans that table functions become, which appear after the translation. The coordinator has all rows of
 * {@code files_to_delete} anyway, so they go into the plan as values.
 */
final class FunctionScans extends ConnectorPlanRewriter<Void> {
    private static final String LISTING = ScanTarget.DeletableFiles.FUNCTION;
    private static final int MAX_ROWS = 100_000;

    private final NativeServices services;
    private final ConnectorSession session;

    FunctionScans(PlanBuilder builder) {
        this.services = builder.services();
        this.session = builder.session();
    }

    @Override
    public PlanNode visitTableScan(TableScanNode scan, RewriteContext<Void> context) {
        if (!(scan.getTable().getConnectorHandle() instanceof LakehouseTableHandle origin)) {
            return scan;
        }
        if (origin.showsChanges()) {
            throw Refusals.statement("table_changes for table " + origin.name(), Refusals.JAVA_WORKERS);
        }
        if (origin.target() instanceof ScanTarget.Call call) {
            throw Refusals.statement(
                    "%s as a table function for table %s".formatted(call.procedure(), origin.name()),
                    Refusals.JAVA_WORKERS);
        }
        if (!(origin.target() instanceof ScanTarget.DeletableFiles)) {
            return scan;
        }
        TableHandle table = services.withLayout(session, scan.getTable(), scan.getEnforcedConstraint());
        List<List<RowExpression>> rows = new ArrayList<>();
        services.forEachBatch(
                session,
                table,
                splits -> splits.forEach(split -> {
                    read(scan, table, split, rows);
                    if (rows.size() > MAX_ROWS) {
                        throw Refusals.statement(
                                "%s for more than %d files of table %s".formatted(LISTING, MAX_ROWS, origin.name()),
                                Refusals.JAVA_WORKERS);
                    }
                }));
        return new ValuesNode(
                scan.getSourceLocation(), scan.getId(), scan.getOutputVariables(), rows, Optional.of(LISTING));
    }

    private void read(TableScanNode scan, TableHandle table, ConnectorSplit split, List<List<RowExpression>> rows) {
        List<VariableReferenceExpression> outputs = scan.getOutputVariables();
        List<ColumnHandle> columns =
                outputs.stream().map(scan.getAssignments()::get).toList();
        try (ConnectorPageSource pages = services.own()
                .getPageSourceProvider()
                .createPageSource(
                        table.getTransaction(),
                        session,
                        split,
                        table.getLayout().orElseThrow(),
                        columns,
                        SplitContext.NON_CACHEABLE,
                        new RuntimeStats())) {
            while (!pages.isFinished()) {
                Page page = pages.getNextPage();
                for (int position = 0; page != null && position < page.getPositionCount(); position++) {
                    List<RowExpression> row = new ArrayList<>();
                    for (int channel = 0; channel < outputs.size(); channel++) {
                        Type type = outputs.get(channel).getType();
                        row.add(new ConstantExpression(
                                TypeUtils.readNativeValue(type, page.getBlock(channel), position), type));
                    }
                    rows.add(row);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
