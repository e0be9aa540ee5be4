package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.PushedConstraint;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.Snapshot;
import java.util.Map;

/** Holds the {@code filter} of a procedure to whole partitions. */
final class PartitionFilters {
    private PartitionFilters() {}

    static TableFilter of(
            SchemaTableName table, Snapshot snapshot, Map<ColumnHandle, Domain> domains, SessionClock clock) {
        PushedConstraint pushed = PushedConstraint.of(domains, clock);
        for (ColumnHandle key : domains.keySet()) {
            LakehouseColumnHandle column = (LakehouseColumnHandle) key;
            if (!pushed.columns().containsKey(column)
                    || !snapshot.partitionColumns().contains(column.field().id())) {
                throw bad(table, "it is not partitioned by " + column.field().sqlName());
            }
        }
        return pushed.filter();
    }

    static PrestoException bad(SchemaTableName table, String reason) {
        return new PrestoException(
                StandardErrorCode.INVALID_PROCEDURE_ARGUMENT,
                "The filter must pick whole partitions of table %s, but %s. Compare partition columns with constants, joined by AND"
                        .formatted(table, reason));
    }
}
