package io.prestolakehouse.core.table;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Throwables;
import io.prestolakehouse.core.LakehouseErrorCode;
import java.util.Objects;
import java.util.function.Supplier;

/** Makes a failure say which table it is about. */
public final class TableErrors {
    private TableErrors() {}

    public static <T> T reading(SchemaTableName table, Supplier<T> action) {
        try {
            return action.get();
        } catch (RuntimeException e) {
            throw naming("read", table, e);
        }
    }

    /** Keeps the code of a {@link PrestoException}, also of one that a library has wrapped. */
    public static PrestoException naming(String verb, SchemaTableName table, RuntimeException failure) {
        String prefix = "Cannot " + verb + " table " + table + ": ";
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof PrestoException known) {
                return String.valueOf(known.getMessage()).contains(table.toString())
                        ? known
                        : new PrestoException(known::getErrorCode, prefix + known.getMessage(), failure);
            }
        }
        return new PrestoException(LakehouseErrorCode.LAKEHOUSE_UNREADABLE_TABLE, prefix + describe(failure), failure);
    }

    /** A library's message, followed by that of its first cause where this adds something. */
    public static String describe(Throwable failure) {
        String message = Objects.requireNonNullElseGet(failure.getMessage(), failure::toString);
        String root = Throwables.getRootCause(failure).getMessage();
        return root == null || message.contains(root) ? message : message + ": " + root;
    }
}
