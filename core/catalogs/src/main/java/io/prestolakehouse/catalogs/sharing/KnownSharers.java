package io.prestolakehouse.catalogs.sharing;

import com.facebook.presto.spi.ErrorCodeSupplier;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.catalogs.sharing.FileSharing.Owner;
import io.prestolakehouse.catalogs.sharing.Footprints.Subject;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares what one search sees with the owner's {@link SharersFile}, and brings that up to date. It only ever spares files. */
final class KnownSharers {
    static final Location UNKNOWN_ROOT = Location.of("");

    private record Seen(SchemaTableName name, Location root) {}

    private record Unread(Location root, String reason) {}

    private final Owner owner;
    private final QueryContext context;
    private final Findings findings;
    private final SharersFile file;
    private final List<Location> directories;
    private final Set<Long> directoryHashes;
    private final Set<Seen> read = ConcurrentHashMap.newKeySet();
    private final Set<Sharer> found = ConcurrentHashMap.newKeySet();
    private final Map<Subject, Unread> unread = new ConcurrentHashMap<>();

    /** From before any table was read, since what is recorded later may be newer than what the search saw. */
    private Optional<List<Sharer>> recorded = Optional.empty();

    private boolean recordFailed;

    KnownSharers(Owner owner, QueryContext context, Findings findings) {
        this.owner = owner;
        this.context = context;
        this.findings = findings;
        this.file = new SharersFile(context.storage(), owner.directories().get(0));
        this.directories = owner.directories().stream().map(this::place).toList();
        this.directoryHashes = directories.stream().map(PathHashes::of).collect(Collectors.toSet());
    }

    void load() {
        try {
            recorded = Optional.of(file.read());
        } catch (StorageRefusedException e) {
            // Most likely there is none. That is made sure of if a table may have gone unread.
            recorded = Optional.empty();
        } catch (RuntimeException e) {
            refuseFor(e);
        }
    }

    /** Whether the table names files in the owner's directories that are outside its own. */
    boolean adopts(Footprint footprint) {
        return footprint.files().anyMatch(directoryHashes::contains);
    }

    void noteRead(SchemaTableName name, Location root, boolean adopts, Collection<Location> home) {
        read.add(new Seen(name, root));
        noteUse(name, root, adopts, home);
    }

    void noteUse(SchemaTableName name, Location root, boolean adopts, Collection<Location> home) {
        Set<Location> overlapping = home.stream().filter(this::overlaps).collect(Collectors.toSet());
        if (adopts || !overlapping.isEmpty()) {
            found.add(Sharer.of(name, root, adopts, overlapping, context));
        }
    }

    void noteUnread(Subject subject, Location root, String reason) {
        unread.put(subject, new Unread(root, reason));
    }

    /** Comes last. Spares what the recorded tables that were not read may use. */
    void settle(SharingConfig.Scope scope) {
        if (recordFailed) {
            return;
        }
        List<Sharer> outdated = new ArrayList<>();
        // A table with the same root reads the same file, also once the owner is dropped.
        boolean allAccountedFor = unread.values().stream()
                .map(Unread::root)
                .noneMatch(root -> root.equals(UNKNOWN_ROOT) || overlaps(root));
        for (Sharer sharer : recorded.orElseGet(this::loadAgain)) {
            if (!isSearched(sharer, scope)) {
                allAccountedFor = false;
                continue;
            }
            Optional<String> doubt = doubtAbout(sharer);
            if (doubt.isPresent()) {
                allAccountedFor = false;
                spare(sharer, doubt.get());
            } else if (recorded.isPresent() && (scope == SharingConfig.Scope.CATALOG || wasRead(sharer))) {
                // Otherwise it may have moved to a schema that was not searched.
                outdated.add(sharer);
            }
        }
        try {
            if (!owner.dropped()) {
                store(outdated);
            } else if (allAccountedFor
                    && found.stream().allMatch(sharer -> sharer.directories().isEmpty())
                    && !recordFailed) {
                file.delete();
            }
        } catch (RuntimeException e) {
            if (!owner.dropped()) {
                context.warnings()
                        .add(new PrestoWarning(
                                StandardWarningCode.PARTIAL_RESULT_WARNING,
                                "The tables that use files of table %s could not be recorded in %s (%s). Make it writable, or set lakehouse.shared-files.skip-unreadable=false"
                                        .formatted(owner.name(), file.location(), TableErrors.describe(e))));
            }
        }
    }

    private List<Sharer> loadAgain() {
        try {
            return unread.isEmpty() && !context.catalog().asksAsUser() ? List.of() : file.readSurely();
        } catch (RuntimeException e) {
            refuseFor(e);
            return List.of();
        }
    }

    /** Two names, also of two catalogs, can lead to one directory and so to one file. */
    private boolean isSearched(Sharer sharer, SharingConfig.Scope scope) {
        return sharer.catalog().equals(context.catalog().identity())
                && (owner.dropped() || !sharer.name().equals(owner.name()))
                && (scope == SharingConfig.Scope.CATALOG
                        || sharer.name().getSchemaName().equals(owner.name().getSchemaName()));
    }

    /** One that was recorded while the catalog would not show it has only its name to go by. */
    private boolean wasRead(Sharer sharer) {
        return sharer.root().equals(UNKNOWN_ROOT)
                ? wasRead(sharer.name())
                : read.contains(new Seen(sharer.name(), sharer.root()));
    }

    private boolean wasRead(SchemaTableName name) {
        return read.stream().map(Seen::name).anyMatch(name::equals);
    }

    /** Empty if the table was read, under any name, or is gone. */
    private Optional<String> doubtAbout(Sharer sharer) {
        Subject subject = Subject.of(sharer.name(), context);
        Unread itself = unread.get(subject);
        if (itself != null) {
            return Optional.of(itself.reason());
        }
        if (wasRead(sharer)) {
            return Optional.empty();
        }
        Optional<String> renamed = unread.values().stream()
                .filter(other -> other.root().equals(sharer.root())
                        || other.root().equals(UNKNOWN_ROOT)
                        || sharer.root().equals(UNKNOWN_ROOT))
                .map(other -> "it may have been renamed or be hidden, and " + other.reason())
                .min(String::compareTo);
        if (renamed.isPresent()) {
            return renamed;
        }
        if (!sharer.root().equals(UNKNOWN_ROOT) && read.stream().map(Seen::root).anyMatch(sharer.root()::equals)) {
            return Optional.empty();
        }
        if (subject.user().filter(user -> !user.equals(sharer.user())).isPresent()) {
            return Optional.of("it may be hidden from this user, since another one saw it");
        }
        try {
            // A listing may leave out what is forbidden.
            return context.catalog()
                    .findTable(sharer.name())
                    .filter(entry -> !wasRead(sharer.name()))
                    .map(entry -> "the catalog has it but does not list it");
        } catch (RuntimeException e) {
            return Optional.of("it cannot be read (%s)".formatted(TableErrors.describe(e)));
        }
    }

    private void spare(Sharer sharer, String doubt) {
        sharer.directories().forEach(findings::addUnreadable);
        if (sharer.adopts()) {
            refuse(
                    StandardErrorCode.NOT_SUPPORTED,
                    "table %s is recorded as using some, but %s".formatted(sharer.name(), doubt),
                    "Mend or unregister that, run this as a user who can read it, delete %s if no table uses them any more"
                            .formatted(file.location()));
        }
    }

    private void refuseFor(RuntimeException failure) {
        recordFailed = true;
        refuse(
                TableErrors.naming("read", owner.name(), failure)::getErrorCode,
                "%s, which lists them, cannot be read (%s)".formatted(file.location(), TableErrors.describe(failure)),
                "Make it readable, delete it while every table that uses them can be read");
    }

    private void refuse(ErrorCodeSupplier code, String reason, String remedy) {
        findings.refuse(SearchLimits.stopped(code, owner.name(), reason, remedy));
    }

    private void store(List<Sharer> outdated) {
        outdated.removeIf(sharer -> found.stream().anyMatch(sharer::saysTheSame));
        if (outdated.isEmpty() && found.isEmpty()) {
            return;
        }
        file.update(now -> {
            List<Sharer> kept =
                    now.stream().filter(sharer -> !outdated.contains(sharer)).toList();
            return Stream.concat(
                            kept.stream(),
                            found.stream().filter(sharer -> kept.stream().noneMatch(sharer::saysTheSame)))
                    .toList();
        });
    }

    private boolean overlaps(Location directory) {
        Location other = place(directory);
        return directories.stream().anyMatch(own -> own.equals(other) || own.isInside(other) || other.isInside(own));
    }

    private Location place(Location directory) {
        return context.storage().canonical(directory).withoutHost();
    }
}
