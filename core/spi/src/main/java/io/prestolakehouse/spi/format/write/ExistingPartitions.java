package io.prestolakehouse.spi.format.write;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;

/** What an INSERT does about the files that lie in the partitions it writes to. A table without partitions counts as one. */
public enum ExistingPartitions {
    APPEND,
    /** Removes them in the same commit. The one partition of a table that has none is emptied even by an INSERT of no rows. */
    OVERWRITE,
    /** Fails if there are any. */
    ERROR;

    public static final String SESSION_PROPERTY = "insert_existing_partitions_behavior";

    /** The failure under {@link #ERROR}. The partition's path is empty for a table that has none. */
    public static PrestoException occupied(SchemaTableName table, String partition) {
        return new PrestoException(
                StandardErrorCode.ALREADY_EXISTS,
                "Cannot insert into table %s: %s has data files, and %s is ERROR. Set it to APPEND or OVERWRITE"
                        .formatted(table, partition.isEmpty() ? "it" : "its partition " + partition, SESSION_PROPERTY));
    }
}
