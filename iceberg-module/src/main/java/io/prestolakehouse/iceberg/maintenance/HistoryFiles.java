package io.prestolakehouse.iceberg.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.prestolakehouse.catalogs.sharing.CandidateFiles;
import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.plan.FilePlanner;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.runtime.erase.Obstacles;
import io.prestolakehouse.runtime.erase.Sidecars;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.Erasure;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * The files that an erasure deletes: all that the table once used and no longer does, and its orphans. Where expiry and
 * orphan removal would spare a file in silence, that file is an obstacle here.
 */
final class HistoryFiles {
    private static final String METADATA_JSON = ".metadata.json";

    private final IcebergTable table;
    private final Erasure.Rules rules;
    private final Storage storage;
    private final TableDirectories directories;
    private final Instant began = Instant.now();

    /** As the metadata spells them. */
    private final Set<Location> onceCommitted = new HashSet<>();

    private final Set<String> metadataRead = new HashSet<>();
    private final Set<Long> snapshotsRead = new HashSet<>();
    private final Set<String> manifestsRead = new HashSet<>();

    /** What another engine has written since is that of a running write, and holds nothing from before the erasure. */
    private final Set<Location> storedAtStart = new HashSet<>();

    private final Set<Location> withSidecars = new HashSet<>();

    HistoryFiles(IcebergTable table, Erasure.Rules rules) {
        this.table = table;
        this.rules = rules;
        this.storage = table.storage();
        this.directories = TableDirectories.of(table);
    }

    /** Before anything has changed. */
    void check(RunningWrites writes, Obstacles obstacles) {
        CandidateFiles<StorageEntry> files = list();
        storedAtStart.addAll(files.canonicalLocations());
        Collection<StorageEntry> orphans = orphans();
        IcebergTable latest = latest();
        DeletionCandidates.forEachUsed(latest, onceCommitted::add);
        noteFilesOf(latest);
        readLog(latest);
        addOutsiders(files);
        Snapshot current = latest.metadata().currentSnapshot();
        if (current != null) {
            try (Stream<FileScanTask> tasks = FilePlanner.plan(latest, current, TableFilter.ALL_ROWS)) {
                tasks.filter(task -> task.deletes().isEmpty() && task.file().recordCount() > 0)
                        .forEach(task -> files.keep(ContentFiles.location(task.file())));
            }
        }
        Set<Location> committed = committedAmong(files);
        Location metadata = storage.canonical(directories.metadata());
        files.keepIf((canonical, file) ->
                !committed.contains(canonical) && writes.mayNeed(file, canonical.isInside(metadata)));
        writes.markersIn(directories.metadata()).forEach(marker -> files.keepInside(marker.parent()));
        leaveNextCommit(latest, files, committed, obstacles);
        choose(latest, files, orphans, obstacles);
    }

    /** Deletes those that the table no longer refers to. */
    void delete() {
        CandidateFiles<StorageEntry> files = list();
        Collection<StorageEntry> orphans = orphans();
        IcebergTable latest = latest();
        readLog(latest);
        addOutsiders(files);
        DeletionCandidates.forEachUsed(latest, files::keep);
        Obstacles obstacles = new Obstacles(table.name());
        List<StorageEntry> chosen = choose(latest, files, orphans, obstacles);
        obstacles.requireNone();
        // A file goes before the one that names it, so that a repeat finds it again.
        Map<Integer, DeletionCandidates> rounds = new TreeMap<>();
        for (StorageEntry file : chosen) {
            if (MetadataFiles.isVersionFile(file.name())
                    && rules.protectsOrphan(file.modified()).isPresent()) {
                blank(file, latest.metadata());
            } else {
                rounds.computeIfAbsent(round(file), round -> new DeletionCandidates(storage))
                        .add(storage.canonical(file.location()), file);
            }
        }
        rounds.values().forEach(round -> round.delete(table.name(), table.context()));
    }

    /** Those of partitions that have no file left. */
    void deleteDirectories() {
        withSidecars.forEach(directory -> Sidecars.deleteLeftIn(storage, directory, began));
        Set.copyOf(directories.all()).forEach(storage::deleteEmptySubdirectories);
    }

    /** Returns the files that may go, and makes obstacles of the others. */
    private List<StorageEntry> choose(
            IcebergTable latest,
            CandidateFiles<StorageEntry> files,
            Collection<StorageEntry> orphans,
            Obstacles obstacles) {
        Set<Location> committed = committedAmong(files);
        Set<Location> orphaned =
                orphans.stream().map(file -> storage.canonical(file.location())).collect(Collectors.toSet());
        OwnFiles own = new OwnFiles(latest);
        Predicate<Location> inOwnDirectories = directories.holding(storage);
        CandidateFiles<StorageEntry> chosen = new CandidateFiles<>(storage);
        CandidateFiles<StorageEntry> unknown = new CandidateFiles<>(storage);
        List<Location> adopted = new ArrayList<>();
        List<StorageEntry> young = new ArrayList<>();
        files.keepIf((canonical, file) -> {
            if (committed.contains(canonical)) {
                if (inOwnDirectories.test(canonical) && own.wasWritten(canonical, () -> Optional.of(file))) {
                    chosen.add(canonical, file);
                } else {
                    adopted.add(file.location());
                }
            } else if (isSuperseded(file, latest) && (orphaned.contains(canonical) || isOfThisTable(file))) {
                chosen.add(canonical, file);
            } else if (orphaned.contains(canonical) && RunningWrites.madeByThisConnector(file.location())) {
                chosen.add(canonical, file);
            } else if (storedAtStart.contains(canonical)) {
                if (!orphaned.contains(canonical)) {
                    unknown.add(canonical, file);
                } else if (rules.protectsOrphan(file.modified()).isPresent()) {
                    young.add(file);
                } else {
                    chosen.add(canonical, file);
                }
            }
            return true;
        });
        obstacles.add(
                "Files that it has adopted hold old rows, and are not its own to delete",
                adopted,
                "Call compact_table, and then delete them yourself");
        addYoung(young, obstacles);
        List<StorageEntry> wanted = List.copyOf(chosen.files());
        obstacles.addShared(takeOutShared(chosen));
        Location root = storage.canonical(directories.root());
        // A directory outside the table's location may serve other tables too.
        obstacles.addShared(takeOutShared(unknown).stream()
                .filter(file -> storage.canonical(file).isInside(root))
                .toList());
        obstacles.addUnknown(
                unknown.files().stream().map(StorageEntry::location).toList());
        return wanted;
    }

    private List<Location> takeOutShared(CandidateFiles<StorageEntry> files) {
        Set<StorageEntry> shared = new HashSet<>(files.files());
        new OtherTables(table).keepUsed(files);
        files.files().forEach(shared::remove);
        return shared.stream().map(StorageEntry::location).toList();
    }

    private void addYoung(List<StorageEntry> files, Obstacles obstacles) {
        files.stream()
                .flatMap(file -> rules.protectsOrphan(file.modified()).stream())
                .findFirst()
                .ifPresent(reason -> obstacles.add(
                        "Another writer may be about to commit files that nothing refers to yet",
                        Lists.transform(files, StorageEntry::location),
                        "They are " + reason));
    }

    /** The next metadata file is that of a commit on its way or of a failed one. Its files are orphans once the table has passed it. */
    private void leaveNextCommit(
            IcebergTable latest, CandidateFiles<StorageEntry> files, Set<Location> committed, Obstacles obstacles) {
        long version = versionOf(latest);
        List<StorageEntry> newer = files.files().stream()
                .filter(file -> isMetadata(file) && MetadataFiles.version(file.name()) > version && isOfThisTable(file))
                .toList();
        obstacles.add(
                "It lives on in another catalog, which has committed",
                newer.stream()
                        .filter(file -> MetadataFiles.version(file.name()) > version + 1)
                        .map(StorageEntry::location)
                        .toList(),
                "Erase it there");
        addYoung(
                newer.stream()
                        .filter(file -> rules.protectsOrphan(file.modified()).isPresent())
                        .toList(),
                obstacles);
        for (StorageEntry file : newer) {
            read(file.location())
                    .ifPresent(next -> MetadataDamage.forEachReachable(table.at(next), used -> {
                        if (files.spellings(used).noneMatch(committed::contains)) {
                            files.keep(used);
                        }
                    }));
        }
    }

    private CandidateFiles<StorageEntry> list() {
        CandidateFiles<StorageEntry> files = new CandidateFiles<>(storage);
        Set<Location> listed = new HashSet<>();
        directories.all().forEach(directory -> list(directory, listed, files));
        return files;
    }

    private void list(Location directory, Set<Location> listed, CandidateFiles<StorageEntry> files) {
        Location place = storage.canonical(directory);
        if (!listed.add(place)) {
            return;
        }
        Cancellation.check();
        for (StorageEntry entry : storage.list(directory)) {
            Location canonical = storage.canonical(entry.location());
            if (!canonical.equals(place.child(entry.name()))) {
                continue;
            }
            if (entry.directory()) {
                if (!holdsAnotherTable(entry, canonical)) {
                    list(entry.location(), listed, files);
                }
            } else if (Sidecars.includes(entry)) {
                withSidecars.add(directory);
            } else if (!entry.name().equals(OrphanSearch.VERSION_HINT)) {
                files.add(canonical, entry);
            }
        }
    }

    private boolean holdsAnotherTable(StorageEntry directory, Location canonical) {
        return !canonical.equals(storage.canonical(directories.metadata()))
                && rules.formats().values().stream().anyMatch(format -> format.test(directory.location()));
    }

    private void addOutsiders(CandidateFiles<StorageEntry> files) {
        Predicate<Location> listed = directories.holding(storage);
        for (Location location : onceCommitted) {
            if (files.spellings(location).noneMatch(listed)) {
                storage.stat(location).ifPresent(file -> files.add(storage.canonical(location), file));
            }
        }
    }

    private Set<Location> committedAmong(CandidateFiles<StorageEntry> files) {
        return onceCommitted.stream()
                .flatMap(files::spellings)
                .filter(files.canonicalLocations()::contains)
                .collect(Collectors.toSet());
    }

    /** An expiry has deleted much of what earlier metadata names. */
    private void readLog(IcebergTable latest) {
        for (TableMetadata.MetadataLogEntry entry : latest.metadata().previousFiles()) {
            Cancellation.check();
            if (metadataRead.add(entry.file())) {
                read(Location.of(entry.file())).map(table::at).ifPresent(this::noteFilesOf);
            }
        }
    }

    private void noteFilesOf(IcebergTable earlier) {
        ReachableFiles.forEachInMetadata(earlier, onceCommitted::add);
        for (Snapshot snapshot : earlier.metadata().snapshots()) {
            if (snapshotsRead.add(snapshot.snapshotId())) {
                for (ManifestFile manifest :
                        unlessDamaged(() -> earlier.manifests(snapshot)).orElse(List.of())) {
                    if (manifestsRead.add(manifest.path())) {
                        unlessDamaged(() -> {
                            ReachableFiles.forEachIn(earlier, manifest, onceCommitted::add);
                            if (manifest.hasDeletedFiles()) {
                                ReachableFiles.forEachRemovedIn(earlier, manifest, onceCommitted::add);
                            }
                            return true;
                        });
                    }
                }
            }
        }
    }

    private Collection<StorageEntry> orphans() {
        return new OrphanSearch(rules.formats(), table, Instant.MAX).run().files();
    }

    /** Comes after the listing, so that no file of a commit in between passes for unused. */
    private IcebergTable latest() {
        IcebergTable latest = new IcebergTables(table.services()).open(table.name(), table.context());
        if (!Objects.equals(latest.metadata().uuid(), table.metadata().uuid())
                || !TableDirectories.of(latest).equals(directories)) {
            throw Obstacles.overtaken(table.name(), "it was replaced or given other directories");
        }
        return latest;
    }

    /** Whether it is a metadata file that can no longer become the current one. */
    private static boolean isSuperseded(StorageEntry file, IcebergTable latest) {
        long version = MetadataFiles.version(file.name());
        return isMetadata(file) && version >= 0 && version <= versionOf(latest);
    }

    private boolean isOfThisTable(StorageEntry metadataFile) {
        return read(metadataFile.location())
                .filter(metadata -> metadata.uuid() != null
                        && metadata.uuid().equals(table.metadata().uuid()))
                .isPresent();
    }

    /**
     * In a hadoop catalog, a writer that has read the version before this one would take a free name for its success, and
     * its commit would be lost. So the name stays taken.
     */
    private void blank(StorageEntry versionFile, TableMetadata latest) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream output = versionFile.name().contains(".gz") ? new GZIPOutputStream(bytes) : bytes) {
            output.write(TableMetadataParser.toJson(latest).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        storage.overwrite(versionFile.location(), bytes.toByteArray());
        storage.delete(versionFile.location().parent().child("." + versionFile.name() + ".crc"));
    }

    private int round(StorageEntry file) {
        if (isMetadata(file)) {
            return 3;
        }
        if (file.name().startsWith("snap-")) {
            return 2;
        }
        return file.location().parent().equals(directories.metadata()) ? 1 : 0;
    }

    private Optional<TableMetadata> read(Location metadataFile) {
        return unlessDamaged(() -> IcebergTables.readMetadata(storage, metadataFile));
    }

    private static <T> Optional<T> unlessDamaged(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (RuntimeException e) {
            MetadataDamage.rethrowUnlessCertain(e);
            return Optional.empty();
        }
    }

    private static boolean isMetadata(StorageEntry file) {
        return file.name().contains(METADATA_JSON);
    }

    private static long versionOf(IcebergTable table) {
        return MetadataFiles.version(MetadataFiles.locationOf(table.metadata()).name());
    }
}
