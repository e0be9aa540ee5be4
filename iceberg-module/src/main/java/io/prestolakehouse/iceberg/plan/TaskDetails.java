package io.prestolakehouse.iceberg.plan;

import io.prestolakehouse.iceberg.deletes.Deletes;
import io.prestolakehouse.iceberg.deletes.JoinKey;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What this module needs to know about a scan task on a worker.
 *
 * @param firstRowId absent where rows have no lineage, or {@link #UNASSIGNED}
 * @param laterDeletes for a changelog: if present, the task's rows are just those that these delete
 * @param sharing the same for the tasks that may share their delete files in memory
 * @param residual what a server that planned the task demands of its rows
 */
public record TaskDetails(
        Deletes deletes,
        OptionalLong firstRowId,
        Optional<Deletes> laterDeletes,
        Optional<SharedDeletes.SharingScope> sharing,
        List<JoinKey> joinKeys,
        Optional<Residual> residual) {
    /** The first row id of a file that is not committed yet. Its rows have only the lineage that they store. */
    public static final long UNASSIGNED = -1;

    TaskDetails(
            Deletes deletes,
            OptionalLong firstRowId,
            Optional<Deletes> laterDeletes,
            Optional<SharedDeletes.SharingScope> sharing,
            List<JoinKey> joinKeys) {
        this(deletes, firstRowId, laterDeletes, sharing, joinKeys, Optional.empty());
    }

    public TaskDetails {
        joinKeys = List.copyOf(joinKeys);
    }
}
