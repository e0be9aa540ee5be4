package io.prestolakehouse.iceberg;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.ddl.IcebergShapes;
import io.prestolakehouse.iceberg.inspect.MetadataTables;
import io.prestolakehouse.iceberg.maintenance.DroppedTable;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.read.Changelog;
import io.prestolakehouse.iceberg.read.IcebergChanges;
import io.prestolakehouse.iceberg.read.IcebergSnapshot;
import io.prestolakehouse.iceberg.read.ServerPlannedSnapshot;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.write.Branch;
import io.prestolakehouse.iceberg.write.IcebergTransaction;
import io.prestolakehouse.iceberg.write.IcebergUpkeep;
import io.prestolakehouse.iceberg.write.WritableIcebergTable;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableShape;
import io.prestolakehouse.spi.format.TableTransaction;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableChanges;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.WritableTable;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** An Iceberg table as shared code sees it. Routes each request to the package that serves it. */
final class OpenIcebergTable implements Table {
    private final IcebergTable table;

    OpenIcebergTable(IcebergTable table) {
        this.table = table;
    }

    @Override
    public Map<String, Object> properties() {
        return IcebergProperties.toSql(table.metadata(), table.location());
    }

    @Override
    public Optional<String> comment() {
        return Optional.ofNullable(table.metadata().properties().get(IcebergProperties.COMMENT));
    }

    @Override
    public Optional<Instant> lastCommitTime() {
        return Streams.findLast(table.metadata().snapshotLog().stream())
                .map(entry -> Instant.ofEpochMilli(entry.timestampMillis()));
    }

    @Override
    public TableShape shape() {
        return IcebergShapes.of(table.metadata());
    }

    @Override
    public Snapshot snapshot(TableSelection selection) {
        if (selection.variant().equals(Optional.of(TableSelection.CHANGELOG))) {
            table.checkPlannedByClient("reading $changelog");
            return new Changelog(table, selection);
        }
        if (selection.variant().isPresent()) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Iceberg table %s has no $%s. There are $changelog and $%s"
                            .formatted(
                                    table.name(),
                                    selection.variant().get(),
                                    String.join(", $", MetadataTables.names())));
        }
        return table.planning().isPresent()
                ? new ServerPlannedSnapshot(table, selection)
                : IcebergSnapshot.of(table, selection);
    }

    @Override
    public TableChanges changes(Optional<String> from, Optional<String> to) {
        table.checkPlannedByClient("table_changes");
        return new IcebergChanges(table).between(from, to);
    }

    @Override
    public Optional<MetadataTable> metadataTable(TableSelection selection) {
        return MetadataTables.find(table, selection);
    }

    @Override
    public WritableTable writable(SchemaTableName tableName, TableSelection selection) {
        table.checkWritable();
        return new WritableIcebergTable(Branch.selectedBy(table, selection));
    }

    @Override
    public TableTransaction beginTransaction(SchemaTableName tableName) {
        return new IcebergTransaction(table, OpenIcebergTable::new);
    }

    @Override
    public Upkeep upkeep(SchemaTableName tableName) {
        table.checkPlannedByClient("listing or rewriting its files");
        return new IcebergUpkeep(table);
    }

    @Override
    public void deleteFiles() {
        // Only a table's manifests tell which files are its own. An encrypted table's are for its writer to delete.
        if (table.planning().isEmpty() && !table.isEncrypted()) {
            DroppedTable.deleteFiles(table);
        }
    }
}
