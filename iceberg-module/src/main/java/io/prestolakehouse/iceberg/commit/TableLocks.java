package io.prestolakehouse.iceberg.commit;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.prestolakehouse.core.Cancellation;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets one coordinator's commits to a table go in turn, so that they do not use up their retries on each other. Safety
 * does not rest on this but on the catalog's swap.
 */
public final class TableLocks {
    private final LoadingCache<SchemaTableName, ReentrantLock> locks =
            CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock(true)));

    void inTurn(SchemaTableName table, Runnable action) {
        ReentrantLock lock = locks.getUnchecked(table);
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Cancellation.error();
        }
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
