package io.prestolakehouse.spi.format;

import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.write.WriteGate;
import java.util.List;

/**
 * One table's part in {@code START TRANSACTION ... COMMIT}, on the coordinator. It stages the writes of several statements,
 * which nobody else sees, and makes one commit of them. Beginning one changes nothing in storage.
 *
 * <p>Statements come one after the other, from the user who began it, and one that fails aborts the transaction. Only
 * {@link #end} may come at any time, from any thread.
 */
public interface TableTransaction {
    /**
     * The table as it stood when the transaction first read it, with what has been staged so far. Asked anew for each
     * statement, and again after a write. Workers must be able to read its scan tasks.
     *
     * <p>Its {@code WritableTable} stages instead of committing: in {@code TableWrite.commit}, {@code FileDrop.commit} and
     * {@code truncate}. Nothing else of it is called that would change the table. A staging write may have its gate adopt
     * files, and neither enters nor leaves it. Its journal stays open, and its clean-up is not called, until the transaction
     * ends: then all the journals' files are kept or deleted.
     */
    Table table(QueryContext context);

    /**
     * Makes all that was staged visible in one commit, or none of it, passing through {@code gate} for each attempt. Does
     * nothing if nothing was staged.
     *
     * @param scans the filters of all the transaction's scans of this table, to find conflicting commits by. They include
     *     those that its writes were given, and those of its queries and file drops
     */
    void commit(List<TableFilter> scans, WriteGate gate);

    /**
     * Called once, after the clean-up of each write, and never while a commit is inside its gate. A failure is only logged.
     *
     * @param outcome rejected also after a rollback, and if no commit entered the gate. Only then may files be deleted that a
     *     commit would refer to
     */
    void end(SwapOutcome outcome);
}
