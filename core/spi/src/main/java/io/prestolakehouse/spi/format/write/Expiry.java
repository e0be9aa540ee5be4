package io.prestolakehouse.spi.format.write;

import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.Collection;

/** The removal of a table's old versions, and of the files that only they use; or that of its orphan files. */
public interface Expiry {
    /** What {@link #run} would delete now, in no order. */
    Collection<StorageEntry> files();

    void run();
}
