package io.prestolakehouse.core.storage;

import io.prestolakehouse.core.LakehouseErrorCode;

/** An open file. Each read is one request to the store, so callers ask for few and large ranges. */
public interface StorageInput extends AutoCloseable {
    String location();

    long length();

    /** Fails with {@link LakehouseErrorCode#LAKEHOUSE_CORRUPT_FILE} if the file ends before the range does. */
    void readFully(long position, byte[] buffer, int offset, int length);

    @Override
    void close();
}
