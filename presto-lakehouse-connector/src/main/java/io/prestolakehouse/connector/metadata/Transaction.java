package io.prestolakehouse.connector.metadata;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.write.PendingWrite;
import io.prestolakehouse.core.write.TableWrite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** What the coordinator keeps for one transaction: the tables it has opened, and the writes it has planned. */
public final class Transaction {
    private final OpenTables tables;
    private final Storage storage;
    /** By query id. A transaction commits one at most, but can EXPLAIN any number. */
    private final Map<String, PendingWrite> writes = new HashMap<>();

    private final Map<SchemaTableName, Set<TableFilter>> scans = new HashMap<>();
    private final Map<SchemaTableName, Set<Field>> joinKeys = new HashMap<>();
    private final List<Runnable> endings = new ArrayList<>();
    private boolean ended;

    Transaction(OpenTables tables, Storage storage) {
        this.tables = tables;
        this.storage = storage;
    }

    public OpenTables tables() {
        return tables;
    }

    /** Notes that a table is being read, and returns whether a write needs each of its files in one split. */
    public synchronized boolean startScan(ConnectorSession session, SchemaTableName table, TableFilter filter) {
        PendingWrite write = writes.get(session.getQueryId());
        if (write == null || !write.plan().table().equals(table)) {
            return false;
        }
        scans.computeIfAbsent(table, key -> new HashSet<>()).add(filter);
        return write.plan().wholeFiles();
    }

    /** Whether the statement writes to the table. */
    public synchronized boolean changes(ConnectorSession session, SchemaTableName table) {
        PendingWrite write = writes.get(session.getQueryId());
        return write != null && write.plan().table().equals(table);
    }

    /** Notes that a dynamic filter will test the column. */
    public synchronized void noteJoinKey(SchemaTableName table, Field column) {
        joinKeys.computeIfAbsent(table, key -> new HashSet<>()).add(column);
    }

    public synchronized List<Field> joinKeys(SchemaTableName table) {
        return List.copyOf(joinKeys.getOrDefault(table, Set.of()));
    }

    /** Whether the statement has planned a write, as one that changes rows does before it is optimized. */
    public synchronized boolean isWriting(ConnectorSession session) {
        return writes.containsKey(session.getQueryId());
    }

    synchronized List<TableFilter> scansOf(SchemaTableName table) {
        return List.copyOf(scans.getOrDefault(table, Set.of()));
    }

    /** The statement's write, which is planned on first use. */
    synchronized PendingWrite write(ConnectorSession session, Supplier<TableWrite> planner) {
        if (ended) {
            throw new PrestoException(StandardErrorCode.USER_CANCELED, "The statement has ended");
        }
        return writes.computeIfAbsent(session.getQueryId(), id -> new PendingWrite(planner.get(), storage));
    }

    /** Runs an action when the transaction ends, or now if it has. */
    public synchronized void atEnd(Runnable action) {
        if (ended) {
            action.run();
        } else {
            endings.add(action);
        }
    }

    synchronized void end() {
        ended = true;
        endings.forEach(Runnable::run);
        writes.values().forEach(PendingWrite::end);
    }
}
