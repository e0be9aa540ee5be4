package io.prestolakehouse.connector.plan;

import com.facebook.presto.spi.TableHandle;
import com.facebook.presto.spi.plan.FilterNode;
import com.facebook.presto.spi.plan.PlanNode;
import com.facebook.presto.spi.plan.TableScanNode;
import com.facebook.presto.spi.relation.RowExpression;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import java.util.List;
import java.util.Optional;

/** Changes the layouts of the scans that lie directly below a filter. */
final class FilteredScans {
    interface Change {
        LakehouseLayoutHandle apply(LakehouseLayoutHandle layout, TableScanNode scan, RowExpression predicate);
    }

    private FilteredScans() {}

    static PlanNode change(PlanNode plan, Change change) {
        if (plan instanceof FilterNode filter
                && filter.getSource() instanceof TableScanNode scan
                && scan.getTable().getLayout().orElse(null) instanceof LakehouseLayoutHandle layout) {
            LakehouseLayoutHandle changed = change.apply(layout, scan, filter.getPredicate());
            return changed.equals(layout) ? plan : filter.replaceChildren(List.of(withLayout(scan, changed)));
        }
        List<PlanNode> sources =
                plan.getSources().stream().map(source -> change(source, change)).toList();
        return sources.equals(plan.getSources()) ? plan : plan.replaceChildren(sources);
    }

    private static TableScanNode withLayout(TableScanNode scan, LakehouseLayoutHandle layout) {
        TableHandle table = scan.getTable();
        return new TableScanNode(
                scan.getSourceLocation(),
                scan.getId(),
                scan.getStatsEquivalentPlanNode(),
                new TableHandle(
                        table.getConnectorId(),
                        table.getConnectorHandle(),
                        table.getTransaction(),
                        Optional.of(layout)),
                scan.getOutputVariables(),
                scan.getAssignments(),
                scan.getTableConstraints(),
                scan.getCurrentConstraint(),
                scan.getEnforcedConstraint(),
                scan.getCteMaterializationInfo());
    }
}
