package io.prestolakehouse.core.storage;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.core.LakehouseErrorCode;

/** The failures that every store words alike. */
public final class StorageErrors {
    private StorageErrors() {}

    public static PrestoException missing(String location) {
        return new PrestoException(LakehouseErrorCode.LAKEHOUSE_MISSING_FILE, "File " + location + " does not exist");
    }

    public static boolean isMissing(PrestoException failure) {
        return failure.getErrorCode().equals(LakehouseErrorCode.LAKEHOUSE_MISSING_FILE.toErrorCode());
    }

    public static PrestoException cannot(String action, String location, String reason) {
        return new PrestoException(
                LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR, "Cannot " + action + " " + location + ": " + reason);
    }

    public static PrestoException truncated(String location, long position, int length) {
        return new PrestoException(
                LakehouseErrorCode.LAKEHOUSE_CORRUPT_FILE,
                "File %s is truncated or corrupt: it has no %d bytes at offset %d"
                        .formatted(location, length, position));
    }

    public static void checkRange(StorageInput file, long position, int length) {
        if (position < 0 || position > file.length() - length) {
            throw truncated(file.location(), position, length);
        }
    }
}
