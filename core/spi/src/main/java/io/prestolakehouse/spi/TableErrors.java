package io.prestolakehouse.spi;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Throwables;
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

    public static <T> T writing(SchemaTableName table, Supplier<T> action) {
        try {
            return action.get();
        } catch (RuntimeException e) {
            throw changing(table, e);
        }
    }

    public static PrestoException changing(SchemaTableName table, RuntimeException failure) {
        return naming("change", table, failure, LakehouseErrorCode.LAKEHOUSE_WRITE_FAILED);
    }

    public static <T> T creating(SchemaTableName table, Supplier<T> action) {
        try {
            return action.get();
        } catch (RuntimeException e) {
            throw naming("create", table, e, LakehouseErrorCode.LAKEHOUSE_WRITE_FAILED);
        }
    }

    public static void change(SchemaTableName table, Runnable action) {
        writing(table, () -> {
            action.run();
            return true;
        });
    }

    /** Keeps the code of a {@link PrestoException}, also of one that a library has wrapped. */
    public static PrestoException naming(String verb, SchemaTableName table, RuntimeException failure) {
        return naming(verb, table, failure, LakehouseErrorCode.LAKEHOUSE_UNREADABLE_TABLE);
    }

    private static PrestoException naming(
            String verb, SchemaTableName table, RuntimeException failure, LakehouseErrorCode otherwise) {
        String prefix = "Cannot " + verb + " table " + table + ": ";
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof PrestoException known) {
                return String.valueOf(known.getMessage()).contains(table.toString())
                        ? known
                        : new PrestoException(known::getErrorCode, prefix + known.getMessage(), failure);
            }
        }
        return new PrestoException(otherwise, prefix + describe(failure), failure);
    }

    /** Refuses what needs to see all files of a table whose catalog shows only those of a plan. */
    public static PrestoException plannedByServer(SchemaTableName table, String what) {
        return new PrestoException(
                StandardErrorCode.NOT_SUPPORTED,
                "The catalog plans the scans of table %s itself (scan-planning-mode=server) and may hide rows, so %s is not possible. Have the catalog allow planning by clients"
                        .formatted(table, what));
    }

    /** Whether the commit that failed so may be in the table. */
    public static boolean isOutcomeUnknown(RuntimeException failure) {
        return failure instanceof PrestoException known
                && known.getErrorCode().equals(LakehouseErrorCode.LAKEHOUSE_COMMIT_OUTCOME_UNKNOWN.toErrorCode());
    }

    public static boolean isCommitConflict(RuntimeException failure) {
        return failure instanceof PrestoException known
                && known.getErrorCode().equals(LakehouseErrorCode.LAKEHOUSE_COMMIT_CONFLICT.toErrorCode());
    }

    /** A library's message, followed by that of its first cause where this adds something. */
    public static String describe(Throwable failure) {
        String message = Objects.requireNonNullElseGet(failure.getMessage(), failure::toString);
        String root = Throwables.getRootCause(failure).getMessage();
        return root == null || message.contains(root) ? message : message + ": " + root;
    }
}
