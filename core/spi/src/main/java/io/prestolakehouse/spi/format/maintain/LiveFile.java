package io.prestolakehouse.spi.format.maintain;

import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.ScanTask;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A data file or file slice of a table's current version.
 *
 * @param partition the same for files that may be merged
 * @param changeBytes the size of its logs, and of the deletes that no file listed before it has
 * @param changedRows the rows in those, if metadata tells
 * @param changeFiles how many delete files or logs apply to it
 * @param tag the {@link RewriteTarget#tag} that it was written with, if any
 */
public record LiveFile(
        ScanTask task,
        String partition,
        long changeBytes,
        OptionalLong changedRows,
        int changeFiles,
        Optional<String> tag) {
    public boolean hasChanges() {
        return changeFiles > 0;
    }

    /** The size of the base file, or of the changes if there is none. */
    public long bytes() {
        return task.baseFile().map(DataFile::length).orElse(changeBytes);
    }
}
