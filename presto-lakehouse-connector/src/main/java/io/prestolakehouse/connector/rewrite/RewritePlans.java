package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.spi.plan.FilterNode;
import com.facebook.presto.spi.plan.PlanNode;
import com.facebook.presto.spi.plan.TableScanNode;
import java.util.Optional;

/** Keeps the plan rules away from a rewrite, and explains a filter that its scan could not take on. */
public final class RewritePlans {
    private RewritePlans() {}

    /** Fails if the plan is a rewrite with a filter left in it. */
    public static boolean isRewrite(PlanNode plan) {
        return scanned(plan).isPresent();
    }

    private static Optional<RewriteTable> scanned(PlanNode node) {
        if (node instanceof TableScanNode scan) {
            return RewriteTable.of(scan.getTable().getConnectorHandle());
        }
        Optional<RewriteTable> below = node.getSources().stream()
                .flatMap(source -> scanned(source).stream())
                .findFirst();
        if (below.isPresent() && node instanceof FilterNode filter) {
            throw PartitionFilters.bad(below.get().name(), filter.getPredicate() + " does not");
        }
        return below;
    }
}
