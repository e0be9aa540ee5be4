package io.prestolakehouse.hudi;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableShape;
import io.prestolakehouse.spi.format.TableTransaction;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableChanges;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.WritableTable;
import java.util.Map;
import java.util.Optional;

/** A merge-on-read table under a name that shows its base files alone, as the {@code _ro} entry of a metastore does. */
record ReadOptimizedTable(Table whole) implements Table {
    /** A copy-on-write table has the same kind of entry, and nothing but base files. */
    static Table ifNamedSo(TableEntry entry, Table table) {
        return entry instanceof TableEntry.Synced synced
                        && synced.baseFilesOnly()
                        && "mor".equals(table.properties().get("table_type"))
                ? new ReadOptimizedTable(table)
                : table;
    }

    @Override
    public Map<String, Object> properties() {
        return whole.properties();
    }

    @Override
    public Optional<String> comment() {
        return whole.comment();
    }

    @Override
    public TableShape shape() {
        return whole.shape();
    }

    @Override
    public Snapshot snapshot(TableSelection selection) {
        return whole.snapshot(new TableSelection(
                selection.version(),
                selection.ownSchema(),
                selection.variant().or(() -> Optional.of("ro")),
                selection.until()));
    }

    @Override
    public Optional<MetadataTable> metadataTable(TableSelection selection) {
        return whole.metadataTable(selection);
    }

    @Override
    public WritableTable writable(SchemaTableName name, TableSelection selection) {
        throw unchangeable(name);
    }

    @Override
    public TableTransaction beginTransaction(SchemaTableName name) {
        throw unchangeable(name);
    }

    private static PrestoException unchangeable(SchemaTableName name) {
        return new PrestoException(
                NOT_SUPPORTED,
                "Table " + name
                        + " shows only the base files of a merge-on-read table. Change it through its _rt entry");
    }

    @Override
    public TableChanges changes(Optional<String> from, Optional<String> to) {
        return whole.changes(from, to);
    }
}
