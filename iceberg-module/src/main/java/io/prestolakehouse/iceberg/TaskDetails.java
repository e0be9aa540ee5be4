package io.prestolakehouse.iceberg;

import io.prestolakehouse.iceberg.deletes.Deletes;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What this module needs to know about a scan task on a worker.
 *
 * @param firstRowId absent where rows have no lineage
 * @param laterDeletes for a changelog: if present, the task's rows are just those that these delete
 */
public record TaskDetails(Deletes deletes, OptionalLong firstRowId, Optional<Deletes> laterDeletes) {}
