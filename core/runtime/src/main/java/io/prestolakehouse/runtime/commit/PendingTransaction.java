package io.prestolakehouse.runtime.commit;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.TableTransaction;
import io.prestolakehouse.spi.format.write.WriteGate;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What {@code START TRANSACTION} has staged, on the coordinator. It lets one statement at a time change a table, admits only
 * tables that can commit together, and has the files of all its writes stay or go as one.
 */
public final class PendingTransaction {
    private static final Logger LOG = Logger.get(PendingTransaction.class);

    /** Also those of writes that were only planned. */
    private final Map<SchemaTableName, TableTransaction> tables = new HashMap<>();

    private final Map<SchemaTableName, Changed> changed = new LinkedHashMap<>();
    private final List<PendingWrite> writes = new ArrayList<>();
    private final Gate gate = new Gate();

    /** The query whose change has begun and is not staged yet. */
    private @Nullable String changing;

    private int changes;
    private boolean closed;

    private record Changed(TableFormat format, QueryContext context) {}

    /** Makes a table part of the transaction, unless it is already. */
    public synchronized void join(SchemaTableName name, Supplier<TableTransaction> begin) {
        checkOpen();
        tables.computeIfAbsent(name, key -> begin.get());
    }

    public synchronized Optional<TableTransaction> find(SchemaTableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    /** How many statements have staged a change. */
    public synchronized int changes() {
        return changes;
    }

    /**
     * Called before a statement writes anything to a table that has joined.
     *
     * @param changesSeen what {@link #changes} was when the statement first looked at the table
     */
    public void beginChange(SchemaTableName name, TableFormat format, int changesSeen, QueryContext context) {
        synchronized (this) {
            checkOpen();
            if (changes != changesSeen || (changing != null && !changing.equals(context.queryId()))) {
                throw new PrestoException(
                        NOT_SUPPORTED,
                        "Table %s cannot be changed while another statement of the transaction writes. Run them one after the other"
                                .formatted(name));
            }
            changing = context.queryId();
        }
        admit(name, format, context);
    }

    /** Fails unless the table can commit with those that are changed already. It keeps no other statement from writing. */
    public void admit(SchemaTableName name, TableFormat format, QueryContext context) {
        Optional<SchemaTableName> other;
        boolean sameFormat;
        synchronized (this) {
            checkOpen();
            other = changed.keySet().stream().findFirst().filter(first -> !changed.containsKey(name));
            sameFormat = changed.values().stream()
                    .allMatch(each -> each.format().name().equals(format.name()));
        }
        if (other.isPresent() && !(sameFormat && format.commitsTogether(context))) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Table %s cannot be changed in the transaction that has changed %s: %s. Give each table a transaction of its own"
                            .formatted(
                                    name,
                                    other.get(),
                                    sameFormat
                                            ? "in this catalog, %s tables cannot commit together"
                                                    .formatted(format.name())
                                            : "tables of two formats cannot commit together"));
        }
        synchronized (this) {
            changed.putIfAbsent(name, new Changed(format, context));
        }
    }

    /** The change that began last is staged, with the write's files if it had any. */
    public synchronized void endChange(Optional<PendingWrite> write) {
        checkOpen();
        write.ifPresent(writes::add);
        changing = null;
        changes++;
    }

    /** Commits all tables or none. The writes must be ended afterwards, and then this. */
    public void commit(Function<SchemaTableName, List<TableFilter>> scans) {
        Map<TableTransaction, List<TableFilter>> parts = new LinkedHashMap<>();
        Map.Entry<SchemaTableName, Changed> first;
        synchronized (this) {
            checkOpen();
            closed = true;
            if (changing != null) {
                throw new PrestoException(
                        NOT_SUPPORTED,
                        "Nothing was committed, since the write of query " + changing + " had not finished");
            }
            if (changed.isEmpty()) {
                return;
            }
            first = changed.entrySet().iterator().next();
        }
        changed.keySet().forEach(name -> parts.put(find(name).orElseThrow(), scans.apply(name)));
        if (parts.size() == 1) {
            TableErrors.change(first.getKey(), () -> parts.forEach((table, read) -> table.commit(read, gate)));
        } else {
            first.getValue().format().commitTogether(parts, gate);
        }
    }

    /** The transaction is over, however it went. Never fails. */
    public void end() {
        Map<SchemaTableName, TableTransaction> joined;
        synchronized (this) {
            closed = true;
            joined = Map.copyOf(tables);
            tables.clear();
        }
        SwapOutcome outcome = gate.outcome;
        joined.forEach((name, table) -> cleanUp(name, () -> table.end(outcome)));
        if (outcome == SwapOutcome.REJECTED && !gate.adopted.isEmpty()) {
            Map.Entry<SchemaTableName, Changed> first =
                    changed.entrySet().iterator().next();
            cleanUp(
                    first.getKey(),
                    () -> gate.adopted.forEach(first.getValue().context().storage()::delete));
        }
    }

    private void checkOpen() {
        if (closed) {
            throw Cancellation.error();
        }
    }

    private static void cleanUp(SchemaTableName name, Runnable step) {
        try {
            Cancellation.runRegardless(step);
        } catch (RuntimeException e) {
            LOG.warn("Could not tidy up after a transaction on %s: %s", name, e.getMessage());
        }
    }

    /** Stands for the gates of all writes. Presto ends a transaction once, so nothing else ends them during a commit. */
    private final class Gate implements WriteGate {
        private final List<Location> adopted = new CopyOnWriteArrayList<>();
        private volatile SwapOutcome outcome = SwapOutcome.REJECTED;

        @Override
        public void adopt(List<Location> files) {
            adopted.addAll(files);
        }

        @Override
        public boolean enter() {
            if (!writes.stream().allMatch(PendingWrite::enter)) {
                return false;
            }
            outcome = SwapOutcome.UNKNOWN;
            return true;
        }

        @Override
        public void leave(SwapOutcome result) {
            if (outcome != SwapOutcome.APPLIED) {
                outcome = result;
            }
            writes.forEach(write -> write.leave(result));
        }
    }
}
