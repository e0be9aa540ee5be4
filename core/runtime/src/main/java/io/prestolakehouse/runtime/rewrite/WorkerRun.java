package io.prestolakehouse.runtime.rewrite;

import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import java.util.stream.Stream;

/** The coordinator's side of a statement whose jobs run on workers. Its methods are called on several threads. */
public interface WorkerRun extends AutoCloseable {
    /**
     * Chooses the work, and plans each job when it is asked for. Call it once.
     *
     * @param jobBytes a group of files that is larger may be shared between several jobs
     */
    Stream<RewriteJob> jobs(TableFilter partitions, long jobBytes, QueryContext context);

    /** See {@link PendingWrite#isSealed}. */
    boolean isSealed(int job);

    /** Commits if every job has finished, and does what follows. It is called once, also where there was no job. */
    UpkeepResult commit();

    /** Deletes the new files, unless they may have been committed. Safe to call at any time, and more than once. */
    @Override
    void close();
}
