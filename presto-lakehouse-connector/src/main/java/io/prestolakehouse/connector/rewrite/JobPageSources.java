package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.files.write.WriteJournal;
import io.prestolakehouse.runtime.rewrite.RewriteJob;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.WritePlan;
import java.util.OptionalInt;

/** Starts one catalog's rewrite jobs on a worker. */
public final class JobPageSources {
    private final QueryContexts contexts;
    private final RewriteRunner runner;
    private final JobSlots slots;

    JobPageSources(QueryContexts contexts, RewriteRunner runner, JobSlots slots) {
        this.contexts = contexts;
        this.runner = runner;
        this.slots = slots;
    }

    /** For a CALL, whose scan counts the rows. */
    ConnectorPageSource start(ConnectorSession session, RewriteJob job, RuntimeStats statistics, int columns) {
        QueryContext context = taskContext(session, job);
        return new JobPageSource(steps(job, context, () -> {}), context, statistics, OptionalInt.of(columns));
    }

    /** For a table function. Presto does not tell the coordinator when a split has ended, so the job seals its work. */
    public ConnectorPageSource startSealing(ConnectorSession session, RewriteJob job, RuntimeStats statistics) {
        QueryContext context = taskContext(session, job);
        Runnable seal = () -> new WriteJournal(job.plan().journal(), context).seal(job.number());
        return new JobPageSource(steps(job, context, seal), context, statistics, OptionalInt.empty());
    }

    private QueryContext taskContext(ConnectorSession session, RewriteJob job) {
        WritePlan plan = job.plan();
        return contexts.ofTask(
                session, new QueryContext.TaskTable(plan.table(), plan.format(), plan.staging()), new RuntimeStats());
    }

    private JobPageSource.Steps steps(RewriteJob job, QueryContext context, Runnable atEnd) {
        return new JobPageSource.Steps(job.plan().table(), () -> runner.startJob(job, context), atEnd, slots);
    }
}
