package io.prestolakehouse.catalogs.sharing;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import com.google.common.primitives.ImmutableLongArray;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Takes down the files of one table, and saves its reader what an earlier search has read. A snapshot names manifests,
 * a manifest names files, and neither ever changes.
 */
public final class FootprintBuilder {
    private final Storage storage;
    private final Footprint earlier;
    private final boolean mayReuse;
    private final Predicate<ImmutableLongArray> holdCandidates;
    private final Runnable check;

    private final Set<Long> manifests = new HashSet<>();
    private final Set<Long> unreadable = new HashSet<>();
    private final Map<Long, ImmutableLongArray> filesByManifest = new HashMap<>();
    private final Set<Long> otherFiles = new HashSet<>();
    private Optional<TableHome> home = Optional.empty();
    private List<String> homePaths = List.of();
    private boolean withOwnFiles;
    private Footprint reused = Footprint.UNKNOWN;
    private Set<Long> reusedManifests = Set.of();
    private Set<Long> snapshots = Set.of();

    /**
     * Starts with no files.
     *
     * @param holdCandidates whether any of these directories holds a file that is to be deleted
     * @param check fails if the search is to stop
     */
    FootprintBuilder(
            Storage storage,
            Footprint earlier,
            boolean mayReuse,
            Predicate<ImmutableLongArray> holdCandidates,
            Runnable check) {
        this.storage = storage;
        this.earlier = earlier;
        this.mayReuse = mayReuse;
        this.holdCandidates = holdCandidates;
        this.check = check;
    }

    /** Comes before all else. */
    public void begin(TableHome directories) {
        home = Optional.of(directories);
        homePaths = directories.directories().stream()
                .flatMap(this::paths)
                .distinct()
                .sorted()
                .toList();
        withOwnFiles = earlier.hasOwnFiles() || holdCandidates.test(homeHashes());
        if (mayReuse && earlier.homePaths().equals(homeHashes()) && earlier.hasOwnFiles() == withOwnFiles) {
            reused = earlier;
            reusedManifests = new HashSet<>(earlier.manifests().asList());
        }
    }

    /** For a file that no manifest names. */
    public void add(Location file) {
        Hashes hashes = new Hashes();
        hashes.add(file);
        hashes.build().forEach(otherFiles::add);
    }

    /**
     * Has each snapshot read whose manifests must be {@linkplain #addManifest added}. Those are the new ones, or all if
     * one has gone, since its manifests may have gone with it.
     */
    public <S> void addSnapshots(List<S> all, Function<S, String> identity, Consumer<S> reading) {
        snapshots = all.stream().map(identity).map(PathHashes::of).collect(Collectors.toSet());
        Optional<Set<Long>> known =
                reused.snapshots().map(hashes -> Set.copyOf(hashes.asList())).filter(snapshots::containsAll);
        if (known.isPresent()) {
            takeOverManifests();
        }
        for (S snapshot : all) {
            if (!known.orElse(Set.of()).contains(PathHashes.of(identity.apply(snapshot)))) {
                check.run();
                reading.accept(snapshot);
            }
        }
    }

    /** Has the manifest's files given to it, unless they are known or it has failed to before. */
    public void addManifest(String identity, Consumer<Consumer<Location>> reading) {
        long manifest = PathHashes.of(identity);
        if (manifests.contains(manifest) || unreadable.contains(manifest)) {
            return;
        }
        ImmutableLongArray files = reusedManifests.contains(manifest)
                ? reused.filesByManifest().getOrDefault(manifest, ImmutableLongArray.of())
                : read(manifest, reading);
        manifests.add(manifest);
        if (!files.isEmpty()) {
            filesByManifest.put(manifest, files);
        }
    }

    Footprint complete(Optional<Location> version) {
        return build(version, home, Optional.of(ImmutableLongArray.copyOf(snapshots)));
    }

    /** What could be read, and all that the table was known to use before. */
    Footprint partial() {
        if (home.isEmpty()) {
            return earlier;
        }
        takeOverManifests();
        (reused.equals(earlier) ? earlier.otherFiles().stream() : earlier.files()).forEach(otherFiles::add);
        Set<Location> before = earlier.directories();
        return build(
                Optional.empty(),
                home.map(now -> new TableHome(now.root(), now.metadata(), Sets.union(now.directories(), before))),
                Optional.empty());
    }

    private Footprint build(
            Optional<Location> version, Optional<TableHome> directories, Optional<ImmutableLongArray> readSnapshots) {
        return new Footprint(
                version,
                directories,
                homeHashes(),
                withOwnFiles,
                readSnapshots,
                ImmutableLongArray.copyOf(manifests),
                ImmutableMap.copyOf(filesByManifest),
                ImmutableLongArray.copyOf(otherFiles));
    }

    private void takeOverManifests() {
        manifests.addAll(reusedManifests);
        filesByManifest.putAll(reused.filesByManifest());
    }

    private ImmutableLongArray read(long manifest, Consumer<Consumer<Location>> reading) {
        check.run();
        Hashes hashes = new Hashes();
        try {
            reading.accept(hashes::add);
        } catch (RuntimeException e) {
            unreadable.add(manifest);
            hashes.build().forEach(otherFiles::add);
            throw e;
        }
        return hashes.build();
    }

    private ImmutableLongArray homeHashes() {
        return ImmutableLongArray.copyOf(homePaths.stream().mapToLong(PathHashes::of));
    }

    /** To an engine whose default file system is remote a bare path lies there, whatever it leads to on this node. */
    private Stream<String> paths(Location location) {
        return Stream.of(location, storage.canonical(location))
                .distinct()
                .map(PathHashes::path)
                .distinct();
    }

    private final class Hashes {
        private final LongStream.Builder files = LongStream.builder();
        private final Set<String> directories = new HashSet<>();

        void add(Location file) {
            paths(file).forEach(path -> {
                boolean own = homePaths.stream()
                        .anyMatch(directory -> path.startsWith(directory) && path.startsWith("/", directory.length()));
                if (!own) {
                    PathHashes.addAncestors(path, directories);
                }
                if (!own || withOwnFiles) {
                    files.add(PathHashes.of(path));
                }
            });
        }

        ImmutableLongArray build() {
            return ImmutableLongArray.copyOf(
                    LongStream.concat(files.build(), directories.stream().mapToLong(PathHashes::of)));
        }
    }
}
