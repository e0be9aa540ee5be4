package io.prestolakehouse.core.rewrite;

import com.facebook.presto.common.Page;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.scan.PageStream;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.scan.TaskScan;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.table.TableFormat;
import io.prestolakehouse.core.write.WritePlan;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The live rows of some tasks, one task after the other, in stored form. */
final class SourceRows implements PageStream {
    private final Iterator<ScanTask> tasks;
    private final Function<ScanTask, PageStream> opener;
    private Optional<PageStream> current = Optional.empty();

    SourceRows(
            RewriteServices services,
            WritePlan plan,
            String scanDetails,
            List<ScanTask> tasks,
            List<Field> columns,
            QueryContext context) {
        this.tasks = tasks.iterator();
        this.opener = task -> {
            RowChanges changes = services.formats()
                    .named(plan.format())
                    .rowChanges(new TableFormat.TaskRequest(
                            plan.table(),
                            scanDetails,
                            task,
                            TaskScan.columnsToAdd(task, columns, TableFilter.ALL_ROWS),
                            context));
            return new TaskScan(
                    services.files(), task, ByteRange.WHOLE_FILE, changes, columns, TableFilter.ALL_ROWS, context);
        };
    }

    @Override
    public Optional<Page> next() {
        Optional<Page> page = current.flatMap(PageStream::next);
        if (page.isPresent()) {
            return page.map(Page::getLoadedPage);
        }
        // Opened before the last is closed, so that deletes which the two share stay loaded.
        Optional<PageStream> next = tasks.hasNext() ? Optional.of(opener.apply(tasks.next())) : Optional.empty();
        close();
        current = next;
        return next.map(opened -> new Page(0));
    }

    @Override
    public long retainedBytes() {
        return current.map(PageStream::retainedBytes).orElse(0L);
    }

    @Override
    public void close() {
        Optional<PageStream> closing = current;
        current = Optional.empty();
        closing.ifPresent(PageStream::close);
    }
}
