package io.prestolakehouse.catalogs.sharing;

import com.facebook.presto.common.ErrorCode;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Throwables;
import com.google.common.collect.ListMultimap;
import io.prestolakehouse.catalogs.sharing.FileSharing.Owner;
import io.prestolakehouse.catalogs.sharing.Footprints.Subject;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.ListedTable;
import io.prestolakehouse.spi.catalog.SignInFailed;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** One walk over the tables that might use the files of another. It decides what follows if some cannot be read. */
final class TableSearch {
    private record Failure(RuntimeException cause, Optional<TableEntry> entry) {}

    private final Footprints footprints;
    private final SharingConfig config;
    private final Owner owner;
    private final QueryContext context;
    private final SearchLimits limits;
    private final Findings findings;
    private final KnownSharers sharers;
    private final TableVisits visits;

    /** The tables that need no further visit, and the schemas that have been listed. */
    private final Set<Subject> settled = ConcurrentHashMap.newKeySet();

    private final Map<Subject, Failure> failures = new ConcurrentHashMap<>();
    private final AtomicBoolean needsAnotherRound = new AtomicBoolean();

    TableSearch(FileSharing sharing, Owner owner, CandidateFiles<?> candidates, QueryContext context) {
        this.footprints = sharing.footprints();
        this.config = footprints.config();
        this.owner = owner;
        this.context = context;
        this.limits = new SearchLimits(config, owner.name(), context);
        this.findings = new Findings(owner.name(), context.warnings());
        this.sharers = new KnownSharers(owner, context, findings);
        this.visits = new TableVisits(sharing, candidates, context, limits, findings, sharers);
    }

    /**
     * A table that is gone when its turn comes may have been renamed, so the names are then listed again. What fails is
     * tried once more after such a listing, which also tells a denial from a sign-in that has lapsed.
     */
    Findings run() {
        if (config.getScope() == SharingConfig.Scope.NONE) {
            return findings;
        }
        sharers.load();
        do {
            List<ListedTable> tables = Collections.synchronizedList(new ArrayList<>());
            limits.forEach(schemas(), schema -> {
                tables.addAll(unsettledIn(schema));
                limits.checkTables(tables.size());
            });
            // Names that differ only in letter case are one here, and neither may clear the other's failure.
            limits.forEach(
                    tables.stream()
                            .collect(Collectors.groupingBy(ListedTable::name))
                            .values(),
                    this::visit);
        } while (needsAnotherRound.getAndSet(false));

        Subject own = Subject.of(owner.name(), context);
        footprints.endOutages(subject -> !failures.containsKey(subject)
                && (config.getScope() == SharingConfig.Scope.CATALOG
                        ? subject.user().equals(own.user())
                        : subject.isInSchemaOf(own)));
        if (!failures.isEmpty()) {
            ListMultimap<Subject, Footprint> lastKnown = footprints.lastKnown(failures.keySet(), context);
            failures.entrySet().stream()
                    .sorted(Comparator.comparing(failure -> failure.getKey().description()))
                    .forEach(failure -> judge(failure.getKey(), failure.getValue(), lastKnown.get(failure.getKey())));
        }
        sharers.settle(config.getScope());
        return findings;
    }

    private List<String> schemas() {
        return config.getScope() == SharingConfig.Scope.CATALOG
                ? context.catalog().listSchemas()
                : List.of(owner.name().getSchemaName());
    }

    private List<ListedTable> unsettledIn(String name) {
        Subject schema = Subject.of(name, context);
        List<ListedTable> tables;
        try {
            tables = context.catalog().listEntries(name);
        } catch (RuntimeException e) {
            if (settled.contains(schema)) {
                throw e;
            }
            fail(schema, new Failure(e, Optional.empty()));
            return List.of();
        }
        succeed(schema);
        return tables.stream()
                .filter(table -> owner.dropped() || !table.name().equals(owner.name()))
                .filter(table -> !settled.contains(Subject.of(table.name(), context)))
                .toList();
    }

    private void visit(List<ListedTable> namesakes) {
        SchemaTableName name = namesakes.get(0).name();
        Subject subject = Subject.of(name, context);
        Optional<Failure> failure = Optional.empty();
        for (ListedTable table : namesakes) {
            Optional<TableEntry> entry = Optional.empty();
            try {
                entry = table.entry().get();
                if (entry.isEmpty() || !visits.visit(name, entry.get())) {
                    needsAnotherRound.set(true);
                }
            } catch (RuntimeException e) {
                // A catalog's own kind of entry may hold all of a table's metadata.
                failure = Optional.of(
                        new Failure(e, entry.map(found -> new TableEntry.Located(found.format(), found.location()))));
            }
        }
        if (failure.isEmpty()) {
            succeed(subject);
        } else if (fail(subject, failure.get())) {
            settled.add(subject);
        }
    }

    private void succeed(Subject subject) {
        settled.add(subject);
        failures.remove(subject);
        footprints.endOutage(subject);
    }

    /** Returns whether it has failed before. */
    private boolean fail(Subject subject, Failure failure) {
        // The cause may be that the search is to stop.
        limits.check();
        boolean repeated = failures.put(subject, failure) != null;
        if (!repeated) {
            needsAnotherRound.set(true);
        }
        return repeated;
    }

    private void judge(Subject subject, Failure failure, List<Footprint> lastKnown) {
        lastKnown.forEach(visits::noteUnreadable);
        failure.entry().ifPresent(visits::noteUnreadable);

        ErrorCode code =
                TableErrors.naming("read", owner.name(), failure.cause()).getErrorCode();
        String reason =
                "%s cannot be read (%s)".formatted(subject.description(), TableErrors.describe(failure.cause()));
        Location root = failure.entry().map(visits::rootOf).orElse(KnownSharers.UNKNOWN_ROOT);
        sharers.noteUnread(subject, root, reason);
        // Such a table may have taken more files since.
        boolean adopts = lastKnown.stream().anyMatch(sharers::adopts);
        subject.table()
                .ifPresent(table ->
                        sharers.noteUse(new SchemaTableName(subject.schema(), table), root, adopts, List.of()));
        boolean mayPass = isLasting(code, failure.cause()) || hasOutlastedGrace(subject);
        if (!config.isSkipUnreadable()) {
            findings.refuse(refusal(code, reason, "Mend or unregister that"));
        } else if (adopts) {
            findings.refuse(
                    refusal(code, reason + ", and it used some when it was last read", "Mend or unregister that"));
        } else if (mayPass) {
            findings.passOver(reason);
        } else {
            findings.refuse(refusal(
                    code,
                    reason,
                    "It is passed over once it has failed for %s (lakehouse.shared-files.outage-time). Run this again then, mend or unregister that"
                            .formatted(config.getOutageTime())));
        }
    }

    /** Whether this is an answer that waiting will not change. */
    private static boolean isLasting(ErrorCode code, RuntimeException failure) {
        return Throwables.getCausalChain(failure).stream().noneMatch(SignInFailed.class::isInstance)
                && (code.equals(StandardErrorCode.PERMISSION_DENIED.toErrorCode())
                        || code.equals(StandardErrorCode.NOT_SUPPORTED.toErrorCode()));
    }

    private boolean hasOutlastedGrace(Subject subject) {
        return footprints
                        .outage(subject)
                        .compareTo(Duration.ofMillis(config.getOutageTime().toMillis()))
                >= 0;
    }

    private PrestoException refusal(ErrorCode code, String reason, String remedy) {
        return SearchLimits.stopped(() -> code, owner.name(), reason, remedy);
    }
}
