package io.prestolakehouse.iceberg.metadata;

import static io.prestolakehouse.iceberg.metadata.IcebergErrorCode.ICEBERG_INVALID_SNAPSHOT_ID;
import static io.prestolakehouse.iceberg.metadata.IcebergErrorCode.ICEBERG_INVALID_TABLE_TIMESTAMP;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import io.prestolakehouse.spi.format.read.Version;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Finds the snapshot that a version names. Times go by the snapshot log and not by parent links, so a rollback counts
 * and a commit to a branch does not. Messages start as those of Presto's own Iceberg connector do.
 */
public record SnapshotHistory(SchemaTableName table, TableMetadata metadata) {
    private static final int SNAPSHOTS_TO_NAME = 10;

    /** Set {@code inName} if the version came from {@code "t@id"}, whose errors are worded differently. */
    public Snapshot resolve(Version version, boolean inName) {
        return switch (version.kind()) {
            case NUMBER -> {
                Snapshot snapshot = byId(version.asLong(), inName);
                yield version.before() ? byTime(Version.time(snapshot.timestampMillis(), true)) : snapshot;
            }
            case NAME ->
                isSnapshotId(version.text())
                        ? resolve(Version.number(version.asLong(), version.before()), inName)
                        : byId(metadata.ref(refName(version.text())).snapshotId(), false);
            case TIME -> byTime(version);
        };
    }

    /** Digits are a snapshot's id, unless a branch or tag has them for its name. */
    public boolean isSnapshotId(String text) {
        return metadata.ref(text) == null && Longs.tryParse(text) != null;
    }

    /** Empty if the table had no snapshot then, or if that one has expired. */
    public Optional<Snapshot> currentAt(long epochMillis) {
        return Streams.findLast(metadata.snapshotLog().stream().filter(entry -> entry.timestampMillis() <= epochMillis))
                .map(entry -> metadata.snapshot(entry.snapshotId()));
    }

    private Snapshot byId(long id, boolean inName) {
        Snapshot snapshot = metadata.snapshot(id);
        if (snapshot == null) {
            String problem = inName
                    ? "Invalid snapshot [%d] for table %s. "
                    : "Iceberg snapshot ID does not exists: %d in table %s. ";
            throw new PrestoException(ICEBERG_INVALID_SNAPSHOT_ID, problem.formatted(id, table) + availableSnapshots());
        }
        return snapshot;
    }

    /** A branch or tag as the table spells it. Presto turns one that is part of a table's name to lower case. */
    public String refName(String name) {
        List<String> matches = metadata.ref(name) != null
                ? List.of(name)
                : metadata.refs().keySet().stream()
                        .filter(ref -> ref.toLowerCase(Locale.ENGLISH).equals(name))
                        .toList();
        if (matches.size() != 1) {
            throw new PrestoException(
                    ICEBERG_INVALID_SNAPSHOT_ID,
                    "Could not find Iceberg table branch or tag: %s in table %s. Its branches and tags are %s"
                            .formatted(
                                    name, table, new TreeSet<>(metadata.refs().keySet())));
        }
        return matches.get(0);
    }

    private Snapshot byTime(Version time) {
        return currentAt(time.before() ? time.asLong() - 1 : time.asLong())
                .orElseThrow(() -> new PrestoException(
                        ICEBERG_INVALID_TABLE_TIMESTAMP,
                        "No history found based on timestamp for table %s %s. %s"
                                .formatted(table, time, earliestTime())));
    }

    private String earliestTime() {
        return metadata.snapshotLog().stream()
                .filter(entry -> metadata.snapshot(entry.snapshotId()) != null)
                .findFirst()
                .map(HistoryEntry::timestampMillis)
                .map(millis -> "The earliest readable time is " + Instant.ofEpochMilli(millis))
                .orElse("It has no history");
    }

    private String availableSnapshots() {
        List<String> newest = metadata.snapshots().stream()
                .sorted(Comparator.comparingLong(Snapshot::timestampMillis).reversed())
                .limit(SNAPSHOTS_TO_NAME)
                .map(snapshot ->
                        "%d (%s)".formatted(snapshot.snapshotId(), Instant.ofEpochMilli(snapshot.timestampMillis())))
                .toList();
        return newest.isEmpty()
                ? "It has no snapshots"
                : "It has %d snapshot(s); the newest are %s"
                        .formatted(metadata.snapshots().size(), String.join(", ", newest));
    }
}
