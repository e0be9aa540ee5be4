package io.prestolakehouse.core.storage;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.core.LakehouseErrorCode;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/**
 * Every byte of every table passes through here. A location is a path or a URI exactly as a table records it: nothing
 * in it is decoded. A failure is a {@link PrestoException} that names the location, with the code
 * {@link LakehouseErrorCode#LAKEHOUSE_MISSING_FILE} where the file is not there. Safe to call from any thread.
 */
public interface Storage {
    StorageInput open(String location);

    /** Empty if there is neither a file nor a directory. */
    Optional<StorageEntry> stat(String location);

    /** What lies directly inside, in no order. Empty if the directory does not exist. */
    List<StorageEntry> list(String directory);

    /** Makes a file and the directories above it. Fails if the file exists. It is durable once the stream is closed. */
    OutputStream create(String location);

    /** Deletes a file. It is no failure if there is none. */
    void delete(String location);

    /** Removes a directory and those below it, as far as they hold no file. An object store has none to remove. */
    default void deleteEmptyDirectories(String directory) {}

    /** A spelling that is the same for all locations of one file or directory. For comparing, not for showing. */
    String canonical(String location);
}
