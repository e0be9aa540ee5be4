package io.prestolakehouse.testing.model;

import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.iceberg.write.Library;
import io.prestolakehouse.testing.model.Model.Version;
import java.util.List;

/** Changes a new branch of an Iceberg table, and often main too, and then publishes the branch. */
record CherrypickStep(Subject table, Model model, Driver driver) {
    private static final String BRANCH = "audit";

    /** False if there is nothing to branch from. */
    boolean take(Step step) {
        if (model.rows().isEmpty()) {
            return false;
        }
        Dice dice = step.dice("step");
        Version base = model.current().orElseThrow();
        RowSteps statements = new RowSteps(table, model, driver);
        table.call("create_branch", step, "name => " + Sql.literal(BRANCH));
        int choice = dice.below(10);
        if (choice < 2) {
            Filter one =
                    Filter.equal(ModelColumn.SERIAL, dice.pick(model.rows()).serial());
            onBranch(step, () -> statements.delete(step, one));
            model.goTo(base);
            onMain(step, () -> statements.delete(step, one));
            table.refuses("conflicts with the main branch", () -> publish(step));
        } else {
            // One side only adds rows, so the two cannot conflict.
            boolean branchAdds = choice < 5;
            for (int part = dice.between(1, 3); part > 0; part--) {
                Step statement = step.part(part, branchAdds ? Action.INSERT : change(dice));
                onBranch(step, () -> statements.take(statement));
            }
            List<Row> onBranch = model.rows();
            model.goTo(base);
            if (choice < 9) {
                onMain(step, () -> statements.take(step.part(4, branchAdds ? change(dice) : Action.INSERT)));
            }
            List<Row> onMain = model.rows();
            publish(step);
            model.setRows(branchAdds ? onMain : onBranch);
            model.append((branchAdds ? onBranch : onMain)
                    .stream().filter(row -> !base.rows().contains(row)).toList());
        }
        table.call("drop_branch", step, "name => " + Sql.literal(BRANCH));
        return true;
    }

    private void publish(Step step) {
        table.call("cherrypick_snapshot", step, "version => " + Sql.literal(BRANCH));
    }

    private void onBranch(Step step, Runnable statement) {
        table.onBranch(BRANCH, statement);
        model.committed(
                step,
                String.valueOf(
                        Library.table(table.client, table.name).snapshot(BRANCH).snapshotId()));
    }

    private void onMain(Step step, Runnable statement) {
        statement.run();
        model.committed(step, driver.version().orElseThrow());
    }

    private static Action change(Dice dice) {
        return dice.pick(List.of(Action.INSERT, Action.UPDATE, Action.DELETE, Action.MERGE));
    }
}
