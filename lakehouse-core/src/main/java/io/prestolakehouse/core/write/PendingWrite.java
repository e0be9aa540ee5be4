package io.prestolakehouse.core.write;

import com.facebook.airlift.log.Logger;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.catalog.Caller;
import io.prestolakehouse.core.catalog.SwapOutcome;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.statistics.DistinctSketch;
import io.prestolakehouse.core.storage.Storage;
import java.util.List;
import java.util.Map;

/**
 * Decides, on the coordinator, whether the files of a write stay or go. The statement may end on any thread at any
 * time, also in the middle of the commit; the files go only once it is sure that no commit has them or will.
 */
public final class PendingWrite implements CommitGate {
    private static final Logger LOG = Logger.get(PendingWrite.class);

    private enum State {
        PLANNED,
        OPEN,
        SWAPPING,
        KEPT,
        CLOSED
    }

    private final TableWrite write;
    private final WriteJournal journal;
    private State state = State.PLANNED;
    private boolean ended;

    public PendingWrite(TableWrite write, Storage storage) {
        this.write = write;
        this.journal = new WriteJournal(
                Caller.pinned(Storage.class, storage), write.plan().journal());
    }

    public WritePlan plan() {
        return write.plan();
    }

    /** Lets workers hand in files. */
    public synchronized void open() {
        if (state == State.PLANNED && !ended) {
            state = State.OPEN;
            journal.open();
        }
    }

    public void offer(Map<String, DistinctSketch> sketches) {
        write.offer(sketches);
    }

    public void commit(List<String> fragments, List<TableFilter> scans, QueryContext context) {
        write.commit(fragments, scans, this, context);
    }

    /** Takes charge of files that the commit itself has written. */
    public void adopt(List<String> files) {
        journal.record(files);
    }

    @Override
    public synchronized boolean enter() {
        if (state != State.OPEN || Thread.currentThread().isInterrupted()) {
            return false;
        }
        state = State.SWAPPING;
        return true;
    }

    @Override
    public synchronized void leave(SwapOutcome outcome) {
        if (state == State.SWAPPING) {
            state = outcome == SwapOutcome.REJECTED ? State.OPEN : State.KEPT;
            if (ended) {
                end();
            }
        }
    }

    /** The statement is over, however it went. Never fails. */
    public synchronized void end() {
        ended = true;
        if (state == State.OPEN) {
            state = State.CLOSED;
            journal.discardFiles();
            try {
                write.tidyUp();
            } catch (RuntimeException e) {
                LOG.warn("Could not tidy up after a write to %s: %s", plan().table(), e.getMessage());
            }
        } else if (state == State.KEPT) {
            state = State.CLOSED;
            journal.keepFiles();
        }
    }
}
