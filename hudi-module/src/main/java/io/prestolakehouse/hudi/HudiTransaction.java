package io.prestolakehouse.hudi;

import io.prestolakehouse.hudi.transaction.StagedCommit;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableTransaction;
import io.prestolakehouse.spi.format.write.WriteGate;
import java.util.List;

/** A Hudi table's part in a transaction of several statements. */
record HudiTransaction(HudiTable opened, StagedCommit staged) implements TableTransaction {
    @Override
    public Table table(QueryContext context) {
        return new HudiTable(opened, staged, context);
    }

    @Override
    public void commit(List<TableFilter> scans, WriteGate gate) {
        staged.commit(scans, gate);
    }

    @Override
    public void end(SwapOutcome outcome) {
        staged.end(outcome);
    }
}
