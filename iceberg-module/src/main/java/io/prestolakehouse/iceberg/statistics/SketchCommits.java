package io.prestolakehouse.iceberg.statistics;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.google.common.base.Throwables;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.format.write.WriteGate;
import io.prestolakehouse.spi.statistics.DistinctSketch;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.storage.StorageErrors;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.util.SnapshotUtil;

/** Puts one statement's sketches into a table. Those of a write go into its own commit, and never fail it. */
public final class SketchCommits {
    private static final Logger LOG = Logger.get(SketchCommits.class);

    private final Map<Integer, DistinctSketch> sketches = new TreeMap<>();

    /** The sketches go by the SQL names of the schema's columns. */
    public SketchCommits(Schema schema, Map<String, DistinctSketch> byName) {
        IcebergTypes.toStruct(schema)
                .fields()
                .forEach(column -> Optional.ofNullable(byName.get(column.sqlName()))
                        .ifPresent(sketch -> sketches.put(column.id(), sketch)));
    }

    /** The sketches of the rows of several writes, for the columns that all of them have sketched alike. */
    public static Map<String, DistinctSketch> unite(List<Map<String, DistinctSketch>> writes) {
        return writes.stream()
                .reduce((left, right) -> {
                    Map<String, DistinctSketch> united = new TreeMap<>();
                    left.forEach((column, sketch) -> Optional.ofNullable(right.get(column))
                            .filter(other -> other.hashing().equals(sketch.hashing()))
                            .ifPresent(other -> united.put(column, SketchFiles.unite(sketch, other))));
                    return united;
                })
                .orElse(Map.of());
    }

    /** The same table, on which an append to the branch also commits the sketches, united with its parent's. */
    public Table appendingTo(Table table, String branch) {
        return sketches.isEmpty()
                ? table
                : new BaseTable(new Appending(operations(table), branch), table.name(), report -> {});
    }

    /** For the transaction that creates a table, after its append. */
    public void addTo(Transaction creation, WriteGate write) {
        TableOperations operations = operations(creation.table());
        writeQuietly(operations, operations.current(), creation.table().currentSnapshot())
                .ifPresent(file -> {
                    write.adopt(List.of(Location.of(file.path())));
                    creation.updateStatistics().setStatistics(file).commit();
                });
    }

    /** For sketches of all the snapshot's rows. A snapshot has one statistics file, so its other blobs move to the new one. */
    void replace(IcebergTable table, Snapshot snapshot) {
        if (sketches.isEmpty()) {
            return;
        }
        Commits.change(table, latest -> {
            if (latest.snapshot(snapshot.snapshotId()) == null) {
                throw Commits.conflict(table.name(), "The snapshot that was analyzed has expired");
            }
            StatisticsFile file = write(operations(latest), snapshot, sketches, otherBlobs(latest, snapshot));
            commitOrDelete(
                    latest.io(),
                    file,
                    () -> latest.updateStatistics().setStatistics(file).commit());
        });
    }

    private List<Blob> otherBlobs(Table table, Snapshot snapshot) {
        try {
            return table.statisticsFiles().stream()
                    .filter(file -> file.snapshotId() == snapshot.snapshotId())
                    .flatMap(file -> SketchFiles.otherBlobs(table.io(), file, sketches.keySet()).stream())
                    .toList();
        } catch (RuntimeException e) {
            // A failing store may yet have the blobs. A file that is missing or is no Puffin has none.
            if (!StorageErrors.isCausedByMissingFile(e)
                    && Throwables.getCausalChain(e).stream().anyMatch(PrestoException.class::isInstance)) {
                throw e;
            }
            LOG.warn("ANALYZE replaces an unreadable statistics file of %s: %s", table.location(), e);
            return List.of();
        }
    }

    private Optional<StatisticsFile> writeQuietly(
            TableOperations operations, TableMetadata metadata, Snapshot appended) {
        try {
            return Optional.of(unitedWithEarlier(operations.io(), metadata, appended))
                    .filter(united -> !united.isEmpty())
                    .map(united -> write(operations, appended, united, List.of()));
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("A write to %s goes without distinct counts: %s", metadata.location(), e);
            return Optional.empty();
        }
    }

    /** Leaves out each column for which no sketch covers all the earlier rows. */
    private Map<Integer, DistinctSketch> unitedWithEarlier(FileIO files, TableMetadata metadata, Snapshot appended) {
        if (appended.parentId() == null) {
            return sketches;
        }
        for (Snapshot earlier : SnapshotUtil.ancestorsOf(appended.parentId(), metadata::snapshot)) {
            if (SnapshotTotals.rows(earlier).equals(Optional.of(0L))) {
                return sketches;
            }
            Optional<StatisticsFile> file = metadata.statisticsFiles().stream()
                    .filter(each -> each.snapshotId() == earlier.snapshotId())
                    .findFirst();
            if (file.isPresent()) {
                Map<Integer, DistinctSketch> united = new TreeMap<>();
                SketchFiles.read(files, file.get())
                        .forEach((id, old) -> Optional.ofNullable(sketches.get(id))
                                .filter(added -> added.hashing().equals(old.hashing()))
                                .ifPresent(added -> united.put(id, SketchFiles.unite(old, added))));
                return united;
            }
            // Only a compaction leaves the rows as they were.
            if (!DataOperations.REPLACE.equals(earlier.operation())) {
                break;
            }
        }
        return Map.of();
    }

    private static StatisticsFile write(
            TableOperations operations, Snapshot snapshot, Map<Integer, DistinctSketch> sketches, List<Blob> others) {
        Location location = Location.of(
                operations.metadataFileLocation(snapshot.snapshotId() + "-" + UUID.randomUUID() + ".stats"));
        try {
            return SketchFiles.write(operations.io(), location, snapshot, sketches, others);
        } catch (RuntimeException | LinkageError e) {
            delete(operations.io(), location);
            throw e;
        }
    }

    private static void commitOrDelete(FileIO files, StatisticsFile file, Runnable commit) {
        try {
            commit.run();
        } catch (RuntimeException e) {
            if (!(e instanceof CommitStateUnknownException)) {
                delete(files, Location.of(file.path()));
            }
            throw e;
        }
    }

    private static void delete(FileIO files, Location location) {
        try {
            files.deleteFile(location.toString());
        } catch (RuntimeException e) {
            LOG.warn("Left %s behind: %s", location, e.getMessage());
        }
    }

    private static TableOperations operations(Table table) {
        return ((HasTableOperations) table).operations();
    }

    /** Each attempt at the commit may have another parent, so each writes a statistics file of its own. */
    private final class Appending implements TableOperations {
        private final TableOperations table;
        private final String branch;

        Appending(TableOperations table, String branch) {
            this.table = table;
            this.branch = branch;
        }

        @Override
        public void commit(TableMetadata base, TableMetadata next) {
            writeQuietly(table, next, next.snapshot(next.ref(branch).snapshotId()))
                    .ifPresentOrElse(
                            file -> commitOrDelete(
                                    io(),
                                    file,
                                    () -> table.commit(
                                            base,
                                            TableMetadata.buildFrom(next)
                                                    .setStatistics(file)
                                                    .build())),
                            () -> table.commit(base, next));
        }

        @Override
        public TableMetadata current() {
            return table.current();
        }

        @Override
        public TableMetadata refresh() {
            return table.refresh();
        }

        @Override
        public FileIO io() {
            return table.io();
        }

        @Override
        public String metadataFileLocation(String fileName) {
            return table.metadataFileLocation(fileName);
        }

        @Override
        public LocationProvider locationProvider() {
            return table.locationProvider();
        }

        @Override
        public boolean requireStrictCleanup() {
            return table.requireStrictCleanup();
        }
    }
}
