package io.prestolakehouse.procedures.iceberg;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.core.table.Version;
import io.prestolakehouse.iceberg.History;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** Finds snapshots in a table that is being changed, with the errors of time travel. */
final class Snapshots {
    private Snapshots() {}

    static TableMetadata metadata(Table table) {
        return ((HasTableOperations) table).operations().current();
    }

    static long existing(SchemaTableName name, Table table, long id) {
        return resolve(name, table, Version.number(id, false));
    }

    static long resolve(SchemaTableName name, Table table, Version version) {
        return new History(name, metadata(table)).resolve(version, false).snapshotId();
    }
}
