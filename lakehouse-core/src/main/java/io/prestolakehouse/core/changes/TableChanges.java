package io.prestolakehouse.core.changes;

import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.table.Snapshot;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * The commits between two versions of a table that may have changed rows.
 *
 * @param columns those that each change shows
 * @param scanDetails as {@link Snapshot#scanDetails}, for the tasks of all commits
 * @param commits oldest first
 */
public record TableChanges(DataType.Struct columns, String scanDetails, List<Commit> commits) {
    /**
     * One commit.
     *
     * @param version as a user would give it to ask for the changes after this commit
     * @param planner works as {@link Snapshot#plan}. Each task is a {@link Difference}, or gives its rows a {@link
     *     ChangeKind#COLUMN}, as a constant or otherwise
     */
    public record Commit(
            String version,
            OptionalLong epochMillis,
            BiFunction<TableFilter, QueryContext, Stream<ScanTask>> planner) {}
}
