package io.prestolakehouse.spi.format;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableChanges;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.WritableTable;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A table as it stood when it was opened: later commits do not show. Safe to call from any thread. */
public interface Table {
    /** The table properties that {@code SHOW CREATE TABLE} gives besides {@code type}: each of its declared kind. */
    Map<String, Object> properties();

    Optional<String> comment();

    /** When its rows or files last changed. Empty before the first commit. */
    default Optional<Instant> lastCommitTime() {
        return Optional.empty();
    }

    /** By default its columns, and none of its properties. */
    default TableShape shape() {
        return new TableShape(snapshot(TableSelection.CURRENT).schema(), Map.of());
    }

    /** Fails with an error that names the table and says what is available if there is no such version or variant. */
    Snapshot snapshot(TableSelection selection);

    /**
     * The changes after one version up to and with another, each as a user spells it. Without {@code from} they start with
     * the table, and without {@code to} they reach the present. Fails if a version or the history between is gone.
     */
    TableChanges changes(Optional<String> from, Optional<String> to);

    /** Empty if the selection's variant names no metadata table. */
    default Optional<MetadataTable> metadataTable(TableSelection selection) {
        return Optional.empty();
    }

    /** Fails with the reason if the selected version or variant cannot be changed. */
    default WritableTable writable(SchemaTableName name, TableSelection selection) {
        throw new PrestoException(
                NOT_SUPPORTED,
                "Table " + name + " is read-only here: its format can only be read. Change it with another engine");
    }

    /** Starts to stage the writes of a transaction of several statements, on top of the table as it was opened. */
    default TableTransaction beginTransaction(SchemaTableName name) {
        throw new PrestoException(
                NOT_SUPPORTED,
                "Table " + name
                        + " cannot be changed inside a transaction. Run the statement after COMMIT or ROLLBACK");
    }

    /** For clustering, compaction and {@code $layout}. It works on a read-only table too, up to the rewrite itself. */
    default Upkeep upkeep(SchemaTableName name) {
        throw new PrestoException(
                NOT_SUPPORTED, "The files of table " + name + " cannot be rewritten here. Use another engine");
    }

    /** Called after DROP TABLE took the name away. Deletes the files that are the table's alone and ours to delete. */
    default void deleteFiles() {}
}
