package io.prestolakehouse.hudi.timeline;

import com.facebook.presto.spi.ErrorCodeSupplier;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import io.prestolakehouse.spi.format.read.Version;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the state of a table that a version in SQL names. */
public final class TimelineVersions {
    static final ErrorCodeSupplier NO_SUCH_VERSION = StandardErrorCode.NOT_FOUND;

    private static final int INSTANT_DIGITS = 17;
    private static final DateTimeFormatter INSTANT_FORMAT = new DateTimeFormatterBuilder()
            .appendValue(ChronoField.YEAR, 4)
            .appendPattern("MMddHHmmssSSS")
            .toFormatter(Locale.ROOT);

    private final Timeline timeline;
    private final ZoneId zone;

    /** @param zone that of the table's instants */
    public TimelineVersions(Timeline timeline, ZoneId zone) {
        this.timeline = timeline;
        this.zone = zone;
    }

    /** Any other name is that of a tag. */
    public static boolean isInstant(String name) {
        return !name.isEmpty() && CharMatcher.inRange('0', '9').matchesAllOf(name);
    }

    public TableState stateAt(Version version) {
        if (version.kind() == Version.Kind.NAME && !isInstant(version.text())) {
            return stateAt(Version.name(instantOf(version.text()), version.before()));
        }
        // With completion times, an archived commit may have completed after an active one.
        if (!timeline.hasCompletionTimes()) {
            List<Commit> active = timeline.activeCommits();
            int count = countCompleted(active, version).orElse(0);
            if (count > 0 && active.get(count - 1).instant().compareTo(timeline.start()) >= 0) {
                return stateAfter(active, count);
            }
        }
        List<Commit> commits = timeline.allCommits();
        int count = countCompleted(commits, version)
                .orElseThrow(() -> failure("%s is no completed commit".formatted(version.text()), commits));
        if (count == 0) {
            throw failure("it has no version " + version, commits);
        }
        return stateAfter(commits, count);
    }

    /** The state that each commit left, of those that completed after one commit up to and with another. */
    public List<TableState> statesBetween(Optional<String> from, Optional<String> to) {
        Optional<TableState> start = from.map(instant -> stateAt(Version.name(instant, false)));
        List<Commit> commits = start.map(state -> Stream.concat(state.commits().stream(), state.laterCommits().stream())
                        .toList())
                .orElseGet(timeline::allCommits);
        if (start.isEmpty()
                && !commits.isEmpty()
                && timeline.metadata(commits.get(0)).getMetadata(Timeline.ERASURE) != null) {
            throw timeline.tableStorage()
                    .failure(
                            NO_SUCH_VERSION,
                            "its history before commit %1$s has been erased, and from_version must be %1$s or later"
                                    .formatted(commits.get(0).instant()));
        }
        int first = start.map(state -> state.commits().size()).orElse(0);
        int last = to.map(instant -> commits.size()
                        - stateAt(Version.name(instant, false)).laterCommits().size())
                .orElse(commits.size());
        if (last < first) {
            throw timeline.tableStorage()
                    .failure(
                            NO_SUCH_VERSION,
                            "commit %s completed after %s. Give the older version first"
                                    .formatted(from.orElseThrow(), to.orElseThrow()));
        }
        return IntStream.rangeClosed(first + 1, last)
                .mapToObj(count -> stateAfter(commits, count))
                .toList();
    }

    /** Old instants have no milliseconds. Empty for one that is no time, as bootstrapping writes them. */
    public OptionalLong millisOf(String instant) {
        try {
            String digits = (instant + "0".repeat(INSTANT_DIGITS)).substring(0, INSTANT_DIGITS);
            return OptionalLong.of(LocalDateTime.parse(digits, INSTANT_FORMAT)
                    .atZone(zone)
                    .toInstant()
                    .toEpochMilli());
        } catch (DateTimeParseException e) {
            return OptionalLong.empty();
        }
    }

    private String instantOf(String name) {
        Map<String, String> tags = Tags.all(timeline.tableStorage(), timeline.metaClient());
        Optional<String> instant = name.equals(Tags.MAIN)
                ? TableState.present(timeline).last().map(Commit::instant)
                : Optional.ofNullable(tags.get(name));
        return instant.orElseThrow(() -> failure(
                "%s is no completed commit, and none of its tags %s".formatted(name, tags.keySet()),
                timeline.allCommits()));
    }

    private TableState stateAfter(List<Commit> commits, int count) {
        if (count < commits.size() && timeline.isErased(commits.get(count - 1))) {
            throw failure(
                    "commit %s has been erased".formatted(commits.get(count - 1).instant()), commits);
        }
        return new TableState(timeline, commits.subList(0, count), commits.subList(count, commits.size()));
    }

    /** How many of the commits belong to the version. Empty if it names an instant that is not among them. */
    private OptionalInt countCompleted(List<Commit> commits, Version version) {
        int included = version.before() ? 0 : 1;
        if (version.kind() == Version.Kind.TIME) {
            return OptionalInt.of((int) commits.stream()
                    .takeWhile(commit -> Long.compare(completionMillis(commit), version.asLong()) < included)
                    .count());
        }
        return IntStream.range(0, commits.size())
                .filter(index -> isNamed(commits.get(index), version))
                .map(index -> index + included)
                .findFirst();
    }

    private long completionMillis(Commit commit) {
        return millisOf(commit.completion()).orElse(Long.MIN_VALUE);
    }

    /** A number has lost the zeros that the instants of bootstrapping start with. */
    private static boolean isNamed(Commit commit, Version version) {
        return version.kind() == Version.Kind.NUMBER
                ? Long.parseLong(commit.instant()) == version.asLong()
                : commit.instant().equals(version.text());
    }

    private PrestoException failure(String problem, List<Commit> commits) {
        String available = commits.isEmpty()
                ? "It has no commits"
                : "Its commits go from %s to %s"
                        .formatted(describe(commits.get(0)), describe(Iterables.getLast(commits)));
        String cleaned = timeline.earliestRetained()
                .map(earliest -> ", and the cleaner has kept those from " + earliest)
                .orElse("");
        return timeline.tableStorage().failure(NO_SUCH_VERSION, problem + ". " + available + cleaned);
    }

    private String describe(Commit commit) {
        long millis = completionMillis(commit);
        return commit.instant() + (millis == Long.MIN_VALUE ? "" : " (" + Instant.ofEpochMilli(millis) + ")");
    }
}
