package io.prestolakehouse.iceberg.maintenance;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.catalogs.sharing.CandidateFiles;
import io.prestolakehouse.catalogs.sharing.Findings;
import io.prestolakehouse.catalogs.sharing.TableHome;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * One search for a table's orphan files. It lists the files, then the running writes, and reads the metadata last. In
 * that order a write that commits meanwhile is seen either running or committed.
 */
public final class OrphanSearch {
    static final String VERSION_HINT = "version-hint.text";

    private final Map<String, Predicate<Location>> formats;
    private final IcebergTable table;
    private final Instant cutoff;
    private final Storage storage;
    private final TableDirectories directories;
    private final CandidateFiles<StorageEntry> orphans;
    private final RunningWrites writes;

    public OrphanSearch(Map<String, Predicate<Location>> formats, IcebergTable table, Instant cutoff) {

        this.formats = formats;
        this.table = table;
        this.cutoff = cutoff;
        this.storage = table.storage();
        this.directories = TableDirectories.of(table);
        this.orphans = new CandidateFiles<>(storage);
        this.writes = new RunningWrites(storage);
    }

    public DeletionCandidates run() {
        table.catalog().checkMayDeleteFiles(table.name());
        checkOnlyIcebergIsAtRoot();
        Location root = storage.canonical(directories.root());
        Location data = storage.canonical(directories.data());
        collect(directories.root(), root, file -> true);
        if (!isWithin(data, root)) {
            collect(
                    directories.data(),
                    data,
                    file -> RunningWrites.writeOf(file.name()).isPresent());
        }
        writes.findIn(directories.metadata());
        keepFilesOfRunningWrites();

        IcebergTable named = new IcebergTables(table.services()).open(table.name(), table.context());
        Location current = MetadataFiles.locationOf(named.metadata());
        // A table that is dropped and created again goes through the same file names, which a cache may still hold.
        IcebergTable latest = MetadataFiles.isVersionFile(current.name())
                ? named.at(IcebergTables.readMetadata(storage, current))
                : named;
        if (!Objects.equals(latest.metadata().uuid(), table.metadata().uuid())
                || !latest.location().equals(table.location())) {
            throw Commits.nameReused(table.name());
        }
        DeletionCandidates.checkAllowed(latest);
        keepUsedOrWrittenForOthers(latest, root);
        keepUsedByNewerMetadata(latest);
        if (!orphans.isEmpty()) {
            Findings others = searchOtherTables(root, data);
            new OwnFiles(latest).keepEarlierOrphans(orphans);
            OtherTables.keepUsed(others, orphans);
        }
        return new DeletionCandidates(storage, orphans);
    }

    /**
     * Fails if the writes that {@link #run} took for running may have ended long ago. Where the store allows no deleting,
     * every journal stays open and hides its write's orphans. Deleting a file that is not there shows that.
     */
    public void checkJournalsCanBeClosed() {
        if (!writes.foundAny()) {
            return;
        }
        try {
            storage.delete(directories.metadata().child("absent-" + UUID.randomUUID()));
        } catch (StorageRefusedException e) {
            throw new StorageRefusedException(
                    "The orphan files of table %s stay, since its storage allows no deleting. Grant that, or leave them to the catalog's own maintenance. (%s)"
                            .formatted(table.name(), e.getMessage()));
        }
    }

    private void keepFilesOfRunningWrites() {
        Location metadata = storage.canonical(directories.metadata());
        orphans.keepIf((canonical, file) -> writes.mayNeed(file, canonical.isInside(metadata)));
    }

    /** A table with the same root writes here too, so its metadata is read again after its running writes. */
    private Findings searchOtherTables(Location root, Location data) {
        Findings others = new OtherTables(table).search(orphans);
        boolean sharesRoot = false;
        for (TableHome other : others.homes()) {
            if (orphans.spellings(other.root()).anyMatch(root::equals)) {
                sharesRoot = true;
                writes.findIn(other.metadata());
            } else {
                keepDirectoriesOf(other, root, data);
            }
        }
        if (!sharesRoot) {
            return others;
        }
        keepFilesOfRunningWrites();
        return new OtherTables(table).search(orphans);
    }

    /**
     * A directory outside the table's location may hold the files of any table of any catalog. A file there is this
     * table's only if its write left a journal here, or another file that the table uses.
     */
    private void keepUsedOrWrittenForOthers(IcebergTable latest, Location root) {
        Set<String> unknownWrites = orphans.files().stream()
                .flatMap(file -> RunningWrites.writeOf(file.name()).stream())
                .collect(Collectors.toCollection(HashSet::new));
        DeletionCandidates.forEachUsed(latest, file -> {
            orphans.keep(file);
            RunningWrites.writeOf(file.name()).ifPresent(unknownWrites::remove);
        });
        Map<String, Boolean> journals = new HashMap<>();
        orphans.keepIf((canonical, file) -> !canonical.isInside(root)
                && RunningWrites.writeOf(file.name())
                        .filter(unknownWrites::contains)
                        .filter(write ->
                                !journals.computeIfAbsent(write, id -> writes.hasJournal(directories.metadata(), id)))
                        .isPresent());
    }

    private void checkOnlyIcebergIsAtRoot() {
        for (Map.Entry<String, Predicate<Location>> format : formats.entrySet()) {
            if (!format.getKey().equals(IcebergProperties.FORMAT_NAME)
                    && format.getValue().test(directories.root().withoutClosingSlash())) {
                throw new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "Table %s shares its directory %s with a %s table, whose files would pass for orphans"
                                .formatted(table.name(), directories.root(), format.getKey()));
            }
        }
    }

    private void collect(Location directory, Location canonicalDirectory, Predicate<StorageEntry> eligible) {
        for (StorageEntry entry : storage.list(directory)) {
            Location canonical = storage.canonical(entry.location());
            boolean link = !canonical.equals(canonicalDirectory.child(entry.name()));
            if (link || isHidden(entry)) {
                continue;
            }
            if (entry.directory()) {
                if (!writes.noteIfJournal(entry) && !holdsAnotherTable(entry, canonical)) {
                    collect(entry.location(), canonical, eligible);
                }
            } else if (entry.modified().isBefore(cutoff)
                    && !entry.name().equals(VERSION_HINT)
                    && eligible.test(entry)) {
                orphans.add(canonical, entry);
            }
        }
    }

    /** Other tools keep their own metadata under such names. A partition's directory may start the same way. */
    private static boolean isHidden(StorageEntry entry) {
        return (entry.name().startsWith(".") || entry.name().startsWith("_"))
                && !(entry.directory() && entry.name().contains("="));
    }

    /** Also one that this catalog does not know. */
    private boolean holdsAnotherTable(StorageEntry directory, Location canonical) {
        return !canonical.equals(storage.canonical(directories.metadata()))
                && formats.values().stream().anyMatch(isAt -> isAt.test(directory.location()));
    }

    /** Leaves alone the directories of another table that lie within the search. */
    private void keepDirectoriesOf(TableHome other, Location root, Location data) {
        for (Location directory : other.directories()) {
            if (orphans.spellings(directory).anyMatch(theirs -> isWithin(theirs, root) || isWithin(theirs, data))) {
                orphans.keepInside(directory);
            }
        }
    }

    /**
     * A metadata file with a higher number than the catalog's is a commit on its way, or shows that the table lives on
     * in another catalog since it was registered here.
     */
    private void keepUsedByNewerMetadata(IcebergTable latest) {
        long version = MetadataFiles.version(
                MetadataFiles.locationOf(latest.metadata()).name());
        for (StorageEntry file : storage.list(directories.metadata())) {
            if (file.name().contains(".metadata.json") && MetadataFiles.version(file.name()) > version) {
                readUnlessDamaged(file.location())
                        .ifPresent(newer -> MetadataDamage.forEachReachable(newer, orphans::keep));
            }
        }
    }

    private Optional<IcebergTable> readUnlessDamaged(Location metadataFile) {
        try {
            return Optional.of(table.at(IcebergTables.readMetadata(storage, metadataFile)));
        } catch (PrestoException e) {
            MetadataDamage.rethrowUnlessCertain(e);
            return Optional.empty();
        }
    }

    private static boolean isWithin(Location location, Location directory) {
        return location.equals(directory) || location.isInside(directory);
    }
}
