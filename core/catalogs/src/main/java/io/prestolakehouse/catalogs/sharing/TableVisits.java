package io.prestolakehouse.catalogs.sharing;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.primitives.ImmutableLongArray;
import io.prestolakehouse.catalogs.sharing.Footprints.Subject;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Brings the footprints of tables up to date for one search, and compares them with its candidates. */
final class TableVisits {
    private static final int MAX_ATTEMPTS = 5;

    private record Reading(Footprint footprint, boolean whole) {}

    private final Footprints footprints;
    private final ReferenceReader reader;
    private final QueryContext context;
    private final SearchLimits limits;
    private final Findings findings;
    private final KnownSharers sharers;
    private final Set<Long> candidates = new HashSet<>();
    private final Set<Long> aboveCandidates;

    TableVisits(
            FileSharing sharing,
            CandidateFiles<?> files,
            QueryContext context,
            SearchLimits limits,
            Findings findings,
            KnownSharers sharers) {
        this.footprints = sharing.footprints();
        this.reader = sharing.reader();
        this.context = context;
        this.limits = limits;
        this.findings = findings;
        this.sharers = sharers;
        Set<String> directories = new HashSet<>();
        for (Location file : files.canonicalLocations()) {
            String path = PathHashes.path(file);
            candidates.add(PathHashes.of(path));
            PathHashes.addAncestors(path, directories);
        }
        this.aboveCandidates = directories.stream().map(PathHashes::of).collect(Collectors.toSet());
    }

    /** Returns false if the name is gone. Fails if the table cannot be read and is not surely damaged. */
    boolean visit(SchemaTableName name, TableEntry first) {
        Subject table = Subject.of(name, context);
        TableEntry entry = first;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            if (!reader.reads(entry)) {
                List<Location> home = entry.location().toString().isEmpty() ? List.of() : List.of(entry.location());
                home.forEach(findings::addOtherFormat);
                sharers.noteRead(name, rootOf(entry), false, home);
                return true;
            }
            reader.likelyRoot(entry).ifPresent(findings::addRoot);
            Reading reading = read(table, name, entry);
            if (reading.whole()) {
                note(reading.footprint());
                sharers.noteRead(
                        name,
                        rootOf(entry),
                        sharers.adopts(reading.footprint()),
                        reading.footprint().directories());
                return true;
            }
            // A file of a table is also missing if a later commit has let it go.
            Optional<TableEntry> now = context.catalog().findTable(name);
            if (now.isEmpty() || now.get().location().equals(entry.location())) {
                // It may be restored.
                noteUnreadable(reading.footprint());
                noteUnreadable(entry);
                if (now.isPresent()) {
                    sharers.noteUnread(table, rootOf(entry), table.description() + " has damaged metadata");
                }
                return now.isPresent();
            }
            entry = now.get();
        }
        throw new RequestRefused("it lacked some of its metadata each time that it was read");
    }

    Location rootOf(TableEntry entry) {
        return reader.reads(entry) ? reader.likelyRoot(entry).orElse(KnownSharers.UNKNOWN_ROOT) : entry.location();
    }

    void noteUnreadable(Footprint lastKnown) {
        note(lastKnown);
        lastKnown.directories().forEach(findings::addUnreadable);
    }

    void noteUnreadable(TableEntry entry) {
        noteIfCandidate(PathHashes.of(context.storage().canonical(entry.location())));
        reader.likelyRoot(entry).ifPresent(findings::addUnreadable);
    }

    private Reading read(Subject table, SchemaTableName name, TableEntry entry) {
        Footprint earlier = footprints.of(table);
        boolean mayReuse = context.isOn(Switch.SHARED_FILES_CACHE);
        Optional<Location> version = reader.isVersion(entry) ? Optional.of(entry.location()) : Optional.empty();
        if (mayReuse
                && version.isPresent()
                && version.equals(earlier.version())
                && (earlier.hasOwnFiles() || !holdCandidates(earlier.homePaths()))) {
            return new Reading(earlier, true);
        }
        FootprintBuilder builder =
                new FootprintBuilder(context.storage(), earlier, mayReuse, this::holdCandidates, limits::check);
        boolean whole;
        try {
            whole = reader.read(name, entry, context, builder);
        } catch (RuntimeException e) {
            footprints.put(table, builder.partial());
            throw e;
        }
        Footprint footprint = whole ? builder.complete(version) : builder.partial();
        footprints.put(table, footprint);
        return new Reading(footprint, whole);
    }

    private void note(Footprint footprint) {
        footprint.files().forEach(this::noteIfCandidate);
        footprint.home().ifPresent(findings::addHome);
    }

    private void noteIfCandidate(long file) {
        if (candidates.contains(file)) {
            findings.addUsed(file);
        }
    }

    private boolean holdCandidates(ImmutableLongArray directories) {
        return directories.stream().anyMatch(aboveCandidates::contains);
    }
}
