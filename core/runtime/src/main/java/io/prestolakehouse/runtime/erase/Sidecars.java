package io.prestolakehouse.runtime.erase;

import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The files that file systems and jobs put beside a table's: checksums, drafts of small files and marks of success. They
 * would keep alive a directory that is named after a value, and a draft can hold one.
 */
public final class Sidecars {
    private static final Pattern CHECKSUM = Pattern.compile("(?s)\\.(.+)\\.crc");
    private static final Pattern DRAFT = Pattern.compile("\\.[0-9a-f-]{36}\\.tmp");
    private static final String SUCCESS = "_SUCCESS";
    private static final Pattern OWN_RECORDS = Pattern.compile("\\.?\\.lakehouse-sharers(\\.guard)?");

    private Sidecars() {}

    public static boolean includes(StorageEntry file) {
        return isSuccess(file)
                || CHECKSUM.matcher(file.name()).matches()
                || DRAFT.matcher(file.name()).matches()
                || OWN_RECORDS.matcher(file.name()).matches();
    }

    /** Deletes those directly in a directory that serve no file any more. A draft since {@code began} may yet be moved into place. */
    public static void deleteLeftIn(Storage storage, Location directory, Instant began) {
        Cancellation.check();
        List<StorageEntry> entries = storage.list(directory);
        Set<String> names = entries.stream().map(StorageEntry::name).collect(Collectors.toSet());
        boolean deserted = entries.stream().allMatch(Sidecars::includes);
        for (StorageEntry file : entries) {
            Matcher checksum = CHECKSUM.matcher(file.name());
            boolean left = checksum.matches()
                    ? deserted || !names.contains(checksum.group(1))
                    : (deserted && isSuccess(file))
                            || (DRAFT.matcher(file.name()).matches()
                                    && file.modified().isBefore(began));
            if (left && !file.directory()) {
                storage.delete(file.location());
            }
        }
    }

    private static boolean isSuccess(StorageEntry file) {
        return file.name().equals(SUCCESS) && file.length() == 0;
    }
}
