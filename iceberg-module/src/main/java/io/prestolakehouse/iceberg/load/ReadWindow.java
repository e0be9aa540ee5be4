package io.prestolakehouse.iceberg.load;

import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.storage.ReadAhead;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs requests to storage a few at a time, so that only those few results are ever in memory. */
final class ReadWindow {
    static final int SIZE = 16;

    private ReadWindow() {}

    /** Hands over the results in the order of the items, on the caller's thread. */
    static <T, R> void forEach(List<T> items, Function<T, R> read, Consumer<R> action, QueryContext context) {
        ReadAhead ahead = new ReadAhead(context);
        Deque<Supplier<R>> running = new ArrayDeque<>();
        Iterator<T> waiting = items.iterator();
        try {
            while (waiting.hasNext() || !running.isEmpty()) {
                Cancellation.check();
                while (waiting.hasNext() && running.size() < SIZE) {
                    T item = waiting.next();
                    running.add(ahead.start(() -> read.apply(item)));
                }
                action.accept(running.remove().get());
            }
        } finally {
            ahead.close();
        }
    }
}
