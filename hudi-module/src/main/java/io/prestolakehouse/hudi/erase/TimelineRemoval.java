package io.prestolakehouse.hudi.erase;

import com.google.common.collect.ImmutableSet;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.io.Directories;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.timeline.CreationMarker;
import io.prestolakehouse.runtime.erase.Sidecars;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/**
 * Deletes the archive, the markers, staged rows and all instants but some. They name partitions, and the staged files hold
 * rows. The caller holds the lock.
 */
record TimelineRemoval(HudiWriteContext writeContext, Set<String> kept) {
    private static final String META = HudiTableStorage.META_DIRECTORY;
    private static final String OLD_ARCHIVE = "archived";
    private static final String OLD_ARCHIVE_FILE = ".commits_";
    private static final Pattern INSTANT_FILE = Pattern.compile("(?s)(\\d+)[._].*");

    /** Besides the timeline and the archive, which a table may have named otherwise. */
    private static final ImmutableSet<String> KNOWN_DIRECTORIES = ImmutableSet.of(
            OLD_ARCHIVE,
            "timeline",
            "metadata",
            ".temp",
            ".aux",
            ".heartbeat",
            ".locks",
            ".schema",
            ".index_defs",
            ".bucket_index",
            ".lakehouse");

    /** Those in directories of {@code .hoodie} that Hudi does not use, such as a backup of the metadata table. */
    static List<Location> unknownFiles(HudiWriteContext writeContext, HoodieTableMetaClient table) {
        HudiTableStorage tableStorage = writeContext.tableStorage();
        Set<String> named = Set.copyOf(List.of(
                table.getTimelinePath().getName(), table.getArchivePath().getName()));
        List<Location> files = new ArrayList<>();
        tableStorage.list(META).stream()
                .filter(entry ->
                        entry.directory() && !KNOWN_DIRECTORIES.contains(entry.name()) && !named.contains(entry.name()))
                .forEach(entry -> Directories.forEachFile(
                        tableStorage.storage(), entry.location(), file -> files.add(file.location())));
        return files;
    }

    /** The gate fails if another writer has begun, whose files the listings might hold. */
    void run(Instant began, Runnable gate) {
        HudiTableStorage tableStorage = writeContext.tableStorage();
        Storage storage = tableStorage.storage();
        HoodieTableMetaClient table = writeContext.metaClient();
        Location meta = tableStorage.location(META);
        Set<Location> timelines = new LinkedHashSet<>(List.of(
                tableStorage.location(HoodieTableMetaClient.AUXILIARYFOLDER_NAME),
                meta,
                tableStorage.location(table.getTimelinePath())));

        List<Location> scratch =
                new ArrayList<>(List.of(tableStorage.location(HoodieTableMetaClient.SAMPLE_WRITES_FOLDER_PATH)));
        Stream.of(HoodieTableMetaClient.TEMPFOLDER_NAME, CreationMarker.DIRECTORY)
                .flatMap(directory -> tableStorage.list(directory).stream())
                .filter(StorageEntry::directory)
                .forEach(directory -> scratch.add(directory.location()));
        List<StorageEntry> files = new ArrayList<>();
        scratch.forEach(directory -> Directories.forEachFile(storage, directory, files::add));
        files.addAll(archive(table));
        timelines.forEach(directory -> files.addAll(instants(directory)));

        gate.run();
        for (StorageEntry file : files) {
            Cancellation.check();
            storage.delete(file.location());
            UpkeepResult.Tally.DELETED.count(writeContext.queryContext(), 1, file.length());
        }
        scratch.forEach(storage::deleteEmptyDirectories);
        timelines.forEach(directory -> Sidecars.deleteLeftIn(storage, directory, began));
    }

    /** In an order that leaves a readable archive at each step: the pointer to the manifest, the manifests, the oldest entries. */
    private List<StorageEntry> archive(HoodieTableMetaClient table) {
        HudiTableStorage tableStorage = writeContext.tableStorage();
        Location meta = tableStorage.location(META);
        return Stream.of(tableStorage.location(table.getArchivePath()), meta.child(OLD_ARCHIVE), meta)
                .distinct()
                .flatMap(directory -> tableStorage.storage().list(directory).stream()
                        .filter(file -> !file.directory()
                                && (!directory.equals(meta) || file.name().startsWith(OLD_ARCHIVE_FILE))))
                .sorted(Comparator.comparing((StorageEntry file) -> !file.name().equals("_version_"))
                        .thenComparing(file -> !file.name().startsWith("manifest_"))
                        .thenComparing(StorageEntry::modified)
                        .thenComparing(file -> file.name().length())
                        .thenComparing(StorageEntry::name))
                .toList();
    }

    /** The oldest first, as Hudi archives. Without its completed file, an instant would look unfinished, so that goes last. */
    private List<StorageEntry> instants(Location directory) {
        return writeContext.tableStorage().storage().list(directory).stream()
                .filter(file -> !file.directory()
                        && instantOf(file)
                                .filter(instant -> !kept.contains(instant))
                                .isPresent())
                .sorted(Comparator.comparing(
                                (StorageEntry file) -> instantOf(file).orElseThrow())
                        .thenComparing(file -> !file.name().endsWith(".requested")
                                && !file.name().endsWith(".inflight")))
                .toList();
    }

    private static Optional<String> instantOf(StorageEntry file) {
        Matcher name = INSTANT_FILE.matcher(file.name());
        return name.matches() ? Optional.of(name.group(1)) : Optional.empty();
    }
}
