package io.prestolakehouse.connector.transaction;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.context.QueryContext;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds a transaction that writes to one sender. Presto lets whoever knows its id send statements into it, who would then see
 * what is staged, and have their own writes committed in the first sender's name.
 */
final class Senders {
    private final BiPredicate<QueryContext, QueryContext> alike;
    private @Nullable QueryContext first;
    private final Set<String> admitted = new HashSet<>();
    private boolean several;
    private boolean writing;

    Senders(BiPredicate<QueryContext, QueryContext> alike) {
        this.alike = alike;
    }

    synchronized void note(QueryContext sender) {
        if (admitted.contains(sender.queryId())) {
            return;
        }
        if (first == null) {
            first = sender;
        } else if (!alike.test(first, sender)) {
            several = true;
            if (writing) {
                throw refusal();
            }
        }
        admitted.add(sender.queryId());
    }

    /** The context's query, acting for the sender also where the context is that of a view's owner. */
    synchronized QueryContext writer(QueryContext context) {
        note(context);
        if (several) {
            throw refusal();
        }
        writing = true;
        return context.asUserOf(requireNonNull(first));
    }

    private static PrestoException refusal() {
        return new PrestoException(
                StandardErrorCode.PERMISSION_DENIED,
                "All statements of a transaction that writes must have the same user, extra credentials and Nessie reference. Roll it back and start another");
    }
}
