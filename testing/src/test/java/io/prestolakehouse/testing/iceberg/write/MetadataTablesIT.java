package io.prestolakehouse.testing.iceberg.write;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.SharedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The metadata tables say what Iceberg's library says. */
class MetadataTablesIT {
    private static final ImmutableList<String> ALL = ImmutableList.of(
            "properties",
            "history",
            "snapshots",
            "manifests",
            "partitions",
            "files",
            "delete_files",
            "entries",
            "all_manifests",
            "refs",
            "metadata_log_entries",
            "changelog");
    private static final String MILLIS = "CAST(round(to_unixtime(%s) * 1000) AS bigint)";

    private static Client sql;
    private static Table table;
    private static Snapshot first;
    private static Snapshot undone;
    private static Snapshot last;

    @BeforeAll
    static void createTable() {
        sql = Sandbox.newSchema("inspect");
        sql.query(
                "CREATE TABLE t (id bigint, region varchar, ts timestamp, tags array(varchar)) WITH (partitioning = ARRAY['region', 'day(ts)'])");
        first = commit(
                "INSERT INTO t VALUES (1, 'eu', TIMESTAMP '2024-01-01 10:00:00', NULL), (NULL, 'eu', TIMESTAMP '2024-01-01 11:00:00', NULL), (5, NULL, NULL, ARRAY['x'])");
        undone = commit("INSERT INTO t VALUES (100, 'us', NULL, NULL)");
        table.manageSnapshots()
                .createTag("undone", undone.snapshotId())
                .setMaxRefAgeMs("undone", 1_000_000_000)
                .rollbackTo(first.snapshotId())
                .commit();
        last = commit("INSERT INTO t VALUES (9, 'eu', TIMESTAMP '2024-01-01 12:00:00', NULL)");
    }

    @Test
    void snapshotsHistoryAndRefs() {
        assertThat(sql.query("SELECT %s, snapshot_id, parent_id, operation, manifest_list, summary FROM \"t$snapshots\""
                                .formatted(MILLIS.formatted("committed_at")))
                        .rows())
                .containsExactlyElementsOf(Stream.of(first, undone, last)
                        .map(snapshot -> row(
                                snapshot.timestampMillis(),
                                snapshot.snapshotId(),
                                snapshot.parentId(),
                                "append",
                                snapshot.manifestListLocation(),
                                snapshot.summary()))
                        .toList());
        assertThat(sql.query("SELECT %s, snapshot_id, parent_id, is_current_ancestor FROM \"t$history\""
                                .formatted(MILLIS.formatted("made_current_at")))
                        .rows())
                .hasSize(4)
                .containsExactlyElementsOf(table.history().stream()
                        .map(entry -> row(
                                entry.timestampMillis(),
                                entry.snapshotId(),
                                table.snapshot(entry.snapshotId()).parentId(),
                                entry.snapshotId() != undone.snapshotId()))
                        .toList());
        assertThat(sql.query("SELECT * FROM \"t$refs\"").rows())
                .containsExactlyInAnyOrder(
                        row("main", "BRANCH", last.snapshotId(), null, null, null),
                        row("undone", "TAG", undone.snapshotId(), 1_000_000_000, null, null));
    }

    @Test
    void propertiesAndMetadataLog() {
        assertThat(sql.query("SELECT map_agg(key, value) FROM \"t$properties\"").value())
                .isEqualTo(table.properties());
        assertThat(sql.query("SELECT key FROM \"t$properties\" WHERE is_supported_by_presto")
                        .column())
                .contains("write.delete.mode")
                .doesNotContain("lakehouse.created-in");

        TableMetadata metadata = ((HasTableOperations) table).operations().current();
        List<List<Object>> log = sql.query(
                        "SELECT file, latest_snapshot_id, latest_schema_id, latest_sequence_number FROM \"t$metadata_log_entries\" ORDER BY timestamp")
                .rows();
        assertThat(log)
                .hasSize(metadata.previousFiles().size() + 1)
                .startsWith(row(metadata.previousFiles().get(0).file(), null, null, null))
                .contains(row(metadata.previousFiles().get(1).file(), first.snapshotId(), 0, 1))
                .endsWith(row(metadata.metadataFileLocation(), last.snapshotId(), 0, 3));
    }

    @Test
    void manifestsAndFiles() {
        assertThat(sql.query(
                                "SELECT path, length, partition_spec_id, added_snapshot_id, added_data_files_count FROM \"t$manifests\"")
                        .rows())
                .containsExactlyElementsOf(last.allManifests(table.io()).stream()
                        .map(manifest -> row(
                                manifest.path(),
                                manifest.length(),
                                0,
                                manifest.snapshotId(),
                                manifest.addedFilesCount()))
                        .toList());
        assertThat(sql.query("SELECT partitions FROM \"t@%d$manifests\"".formatted(first.snapshotId()))
                        .value())
                .isEqualTo(row(row(true, "eu", "eu"), row(true, "2024-01-01", "2024-01-01")));

        assertThat(sql.query(
                                "SELECT content, file_path, file_format, record_count, file_size_in_bytes, split_offsets FROM \"t$files\"")
                        .rows())
                .containsExactlyInAnyOrderElementsOf(Library.tasks(sql, "t").stream()
                        .map(task -> row(
                                0,
                                task.file().location(),
                                "PARQUET",
                                task.file().recordCount(),
                                task.file().fileSizeInBytes(),
                                task.file().splitOffsets()))
                        .toList());
        assertThat(sql.query(
                                "SELECT lower_bounds[1], upper_bounds[3], null_value_counts[1] FROM \"t$files@%d\" WHERE record_count = 2"
                                        .formatted(first.snapshotId()))
                        .rows())
                .containsExactly(row("1", "2024-01-01T11:00:00", 1));
    }

    @Test
    void partitions() {
        Result result = sql.query("SELECT * FROM \"t$partitions\"");
        assertThat(result.columnNames())
                .containsExactly("region", "ts_day", "row_count", "file_count", "total_size", "id", "ts");
        assertThat(sql.query("SELECT region, ts_day, row_count, file_count, id, ts.max FROM \"t$partitions\"")
                        .rows())
                .containsExactlyInAnyOrder(
                        row("eu", "2024-01-01", 3, 2, row(1, 9, 1), "2024-01-01 12:00:00.000"),
                        row(null, null, 1, 1, row(5, 5, 0), null));
        assertThat(sql.query("SELECT sum(row_count) FROM \"t@%d$partitions\"".formatted(undone.snapshotId()))
                        .value())
                .isEqualTo(4L);
    }

    @Test
    void aBranchShowsItsOwnSnapshotsEntriesAndDeletes() {
        sql.query("CREATE TABLE b (id bigint, region varchar) WITH (partitioning = ARRAY['region'])");
        sql.query("INSERT INTO b VALUES (1, 'eu'), (2, 'eu'), (3, 'us')");
        Table library = Library.table(sql, "b");
        Snapshot fork = library.currentSnapshot();
        library.manageSnapshots().createBranch("audit", fork.snapshotId()).commit();
        sql.query("INSERT INTO b VALUES (4, 'eu')");
        sql.query("DELETE FROM \"b.branch_audit\" WHERE id = 1");
        sql.query("DELETE FROM \"b.branch_audit\" WHERE region = 'us'");
        library = Library.table(sql, "b");
        Snapshot dropped = library.snapshot("audit");
        Snapshot deleted = library.snapshot(dropped.parentId());
        Map<Long, DataFile> byRows = Maps.uniqueIndex(fork.addedDataFiles(library.io()), DataFile::recordCount);
        DeleteFile deletes = Iterables.getOnlyElement(deleted.addedDeleteFiles(library.io()));

        for (String kind : List.of("snapshots", "history")) {
            assertThat(sql.query("SELECT snapshot_id FROM \"b.branch_audit$%s\"".formatted(kind))
                            .column())
                    .containsExactly(fork.snapshotId(), deleted.snapshotId(), dropped.snapshotId());
        }
        assertThat(sql.query("SELECT file_path FROM \"b.branch_audit$files\"").column())
                .containsExactly(byRows.get(2L).location());
        assertThat(sql.query("SELECT rowdata.id FROM \"b.branch_audit$changelog\"")
                        .column())
                .containsExactlyInAnyOrder(1L, 3L);
        assertThat(sql.query("SELECT * FROM \"b$delete_files\"").rows()).isEmpty();
        assertThat(sql.query(
                                "SELECT content, file_path, record_count, file_size_in_bytes, referenced_data_file FROM \"b.branch_audit$delete_files\"")
                        .rows())
                .containsExactly(row(
                        1,
                        deletes.location(),
                        1,
                        deletes.fileSizeInBytes(),
                        byRows.get(2L).location()));
        assertThat(sql.query(
                                "SELECT status, snapshot_id, sequence_number, content, file_path, lower_bounds[1] FROM \"b.branch_audit$entries\" WHERE content = 0")
                        .rows())
                .containsExactlyInAnyOrder(
                        row(
                                0,
                                fork.snapshotId(),
                                fork.sequenceNumber(),
                                0,
                                byRows.get(2L).location(),
                                "1"),
                        row(
                                2,
                                dropped.snapshotId(),
                                fork.sequenceNumber(),
                                0,
                                byRows.get(1L).location(),
                                "3"));
        assertThat(sql.query("SELECT status, snapshot_id, file_path FROM \"b.branch_audit$entries\" WHERE content = 1")
                        .rows())
                .containsExactly(row(1, deleted.snapshotId(), deletes.location()));
        FileIO files = library.io();
        assertThat(sql.query("SELECT reference_snapshot_id, path, content FROM \"b$all_manifests\"")
                        .rows())
                .containsExactlyInAnyOrderElementsOf(Streams.stream(library.snapshots())
                        .flatMap(snapshot -> snapshot.allManifests(files).stream()
                                .map(manifest -> row(
                                        snapshot.snapshotId(),
                                        manifest.path(),
                                        manifest.content().id())))
                        .toList());
    }

    @Test
    void aHudiTablesDeleteFilesAreItsLogs() throws IOException {
        sql.query(
                "CREATE TABLE h WITH (type = 'hudi', table_type = 'mor', primary_key = ARRAY['id']) AS SELECT * FROM (VALUES 1, 2) t (id)");
        assertThat(sql.query("SELECT * FROM \"h$delete_files\"").rows()).isEmpty();
        sql.query("DELETE FROM h WHERE id = 1");
        Path base = Path.of((String) sql.query("SELECT \"$path\" FROM h").value());
        try (Stream<Path> files = Files.list(base.getParent())) {
            assertThat(sql.query("SELECT file_path, referenced_data_file FROM \"h$delete_files\"")
                            .rows())
                    .hasSize(1)
                    .containsExactlyElementsOf(
                            files.filter(file -> file.getFileName().toString().contains(".log."))
                                    .map(log -> row(log.toString(), base.toString()))
                                    .toList());
        }
    }

    @Test
    void badNames() {
        long id = first.snapshotId();
        for (String name : List.of("t$nothing", "t@" + id + "$history", "t@" + id + "$files@" + id)) {
            assertThat(failure(sql, "SELECT * FROM \"" + name + "\"").errorName())
                    .as(name)
                    .isEqualTo("NOT_SUPPORTED");
        }
        assertThat(failure(sql, "SELECT * FROM \"t@1$files\"")).hasMessageStartingWith("Invalid snapshot [1]");
        assertThat(failure(sql, "SELECT * FROM \"none$files\"")).hasMessageContaining("does not exist");
    }

    @Test
    void aTableWithoutCommitsHasThemAll() {
        sql.query("CREATE TABLE empty (id bigint)");
        assertThat(ALL)
                .filteredOn(name -> !sql.query("SELECT * FROM \"empty$" + name + "\"")
                        .rows()
                        .isEmpty())
                .containsExactly("properties", "metadata_log_entries");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"v1_deprecated_metadata", "v1_timestamptz_hour", "v2_uuid", "v3_default_partition_evolution"})
    void otherWritersTablesHaveThemToo(String name) {
        Path root = SharedTables.register(sql, name);
        for (String kind : ALL) {
            String query = "SELECT * FROM \"%s$%s\"".formatted(name, kind);
            if (kind.equals("entries") && name.equals("v1_deprecated_metadata")) {
                assertThat(failure(sql, query)).hasMessageContaining("without their counts");
            } else {
                sql.query(query);
            }
        }
        assertThat(sql.query("SELECT file_path FROM \"%s$files\"".formatted(name))
                        .column())
                .isNotEmpty()
                .allSatisfy(file ->
                        assertThat(Path.of((String) file)).startsWith(root).exists());
    }

    private static Snapshot commit(String statement) {
        sql.query(statement);
        table = Library.table(sql, "t");
        return table.currentSnapshot();
    }
}
