package io.prestolakehouse.iceberg.read;

import static io.prestolakehouse.iceberg.load.LoadFixture.NAME;
import static io.prestolakehouse.iceberg.read.LibraryTable.SIMPLE;
import static io.prestolakehouse.iceberg.read.LibraryTable.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.load.LoadFixture;
import io.prestolakehouse.iceberg.maintenance.DroppedTable;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.relocate.MovedTable;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that Iceberg's library wrote, and reads again after {@code relocate_table}. */
class RelocatedTablesTest {
    private Path original;
    private Path copy;
    private LoadFixture lake;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        original = directory.toRealPath().resolve("old/t");
        copy = directory.toRealPath().resolve("a new and longer place/t");
        lake = new LoadFixture(directory.resolve("warehouse"));
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @ParameterizedTest
    @CsvSource({"1, PARQUET", "2, PARQUET", "2, ORC", "2, AVRO", "3, PARQUET"})
    void everySnapshotReadsAsBeforeWithoutTheOriginal(int version, FileFormat format) throws IOException {
        LibraryTable table = new LibraryTable(original, version, format, SIMPLE, spec -> spec.identity("name"));
        DataFile first = table.append(values(1, "a"), values(2, "a"), values(3, "a"));
        DataFile second = table.append(values(4, "b"), values(5, "b"));
        table.library().manageSnapshots().createTag("early", table.snapshotId()).commit();
        if (version > 1) {
            table.commit(table.positionDeletes(first, 1), table.positionDeletes(second, 0));
            table.commit(table.equalityDeletes(first, List.of("id"), values(3)));
            table.append(values(3, "a"));
        }
        table.library().newDelete().deleteFile(second).commit();
        table.library().rewriteManifests().clusterBy(file -> 1).commit();
        Path statistics = Files.writeString(original.resolve("metadata/some.stats"), "x");
        table.library()
                .updateStatistics()
                .setStatistics(new GenericStatisticsFile(table.snapshotId(), statistics.toString(), 1, 1, List.of()))
                .commit();
        Map<Long, List<String>> expected = history(table.library());
        copy();
        MoreFiles.deleteRecursively(original, RecursiveDeleteOption.ALLOW_INSECURE);

        moved().register(
                        Location.of(copy.toString()),
                        Optional.of(table.metadataFile().getFileName().toString()),
                        found -> {});

        assertThat(history(lake.table())).isEqualTo(expected);
        assertThat(lake.table().refs()).containsKey("early");
        assertThat(lake.table().statisticsFiles().get(0).path()).isEqualTo(copy + "/metadata/some.stats");
        ModuleScan.of(Path.of(lake.open().metadata().metadataFileLocation()))
                .checkIds(version > 1 ? new int[] {1, 3} : new int[] {1, 2, 3});
        lake.open().checkWritable();
    }

    @Test
    void theOriginalKeepsEveryFileWhateverTheCopyDoes() throws IOException {
        LibraryTable table = new LibraryTable(original, SIMPLE);
        Path shared = original.resolveSibling("shared");
        table.library()
                .updateProperties()
                .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1")
                .set(TableProperties.WRITE_DATA_LOCATION, shared.toString())
                .set(IcebergProperties.CREATED_IN, lake.context().catalog().identity())
                .commit();
        table.commit(table.positionDeletes(table.append(values(1, "a"), values(2, "a")), 0));
        copy();
        List<Path> before = LoadFixture.files(original.getParent());
        TableEntry entry = register(copy.resolve(original.relativize(table.metadataFile())));

        moved().repoint(entry, Optional.empty(), opened -> {});

        assertThat(history(lake.table())).isEqualTo(history(table.library()));
        assertThat(lake.table().properties())
                .doesNotContainKeys(TableProperties.WRITE_DATA_LOCATION, IcebergProperties.CREATED_IN);
        for (String key : List.of("a", "b", "c")) {
            Commits.change(
                    lake.open(),
                    latest -> latest.updateProperties().set(key, "").commit());
        }
        DroppedTable.deleteFiles(lake.open());
        assertThat(LoadFixture.files(original.getParent())).isEqualTo(before);
    }

    @Test
    void anEntryFollowsItsTableOnlyToTheSameVersion() throws IOException {
        LibraryTable table = new LibraryTable(original, SIMPLE);
        table.append(values(1, "a"));
        copy();
        table.append(values(2, "a"));
        TableEntry entry = register(table.metadataFile());
        Optional<Location> target = Optional.of(Location.of(copy.toString()));
        assertThatThrownBy(() -> moved().repoint(entry, target, opened -> {}))
                .hasMessageContaining("Copy the table again");

        copy();
        List<Path> before = LoadFixture.files(copy);
        lake.beforeOpening(
                table.metadataFile().getFileName().toString(),
                () -> lake.table().updateProperties().set("meanwhile", "").commit());
        assertThatThrownBy(() -> moved().repoint(entry, target, opened -> {}))
                .hasMessageContaining("changed by someone else");
        assertThat(LoadFixture.files(copy)).isEqualTo(before);

        copy();
        MoreFiles.deleteRecursively(original, RecursiveDeleteOption.ALLOW_INSECURE);
        moved().repoint(lake.context().catalog().findTable(NAME).orElseThrow(), target, opened -> {});
        assertThat(lake.table().location()).isEqualTo(copy.toString());
        ModuleScan.of(Path.of(lake.open().metadata().metadataFileLocation())).checkIds(1, 2);
    }

    @Test
    void aCatalogThatTakesOnlyChangesIsRefusedBeforeAnyFileIsWritten() throws IOException {
        LibraryTable table = new LibraryTable(original, SIMPLE);
        table.append(values(1, "a"));
        copy();
        List<Path> before = LoadFixture.files(copy);
        CommitProtocol onlyChanges = new CommitProtocol() {
            @Override
            public boolean takesWholeMetadata() {
                return false;
            }

            @Override
            public Attempt prepare(SchemaTableName name, Optional<TableMetadata> base, TableMetadata next) {
                throw new AssertionError("Nothing may be sent");
            }
        };
        MovedTable moved = new MovedTable(NAME, lake.services().committingBy(onlyChanges), lake.context());

        assertThatThrownBy(() -> moved.repoint(
                        register(table.metadataFile()), Optional.of(Location.of(copy.toString())), opened -> {}))
                .hasMessageContaining("unregister_table");
        assertThat(LoadFixture.files(copy)).isEqualTo(before);
    }

    private MovedTable moved() {
        return new MovedTable(NAME, lake.services(), lake.context());
    }

    private TableEntry register(Path metadataFile) {
        TableEntry entry = new TableEntry.Located("iceberg", Location.of(metadataFile.toString()));
        lake.context().catalog().register(NAME, entry);
        return entry;
    }

    private void copy() throws IOException {
        for (Path file : LoadFixture.files(original)) {
            Path target = copy.resolve(original.relativize(file));
            Files.createDirectories(target.getParent());
            Files.write(target, Files.readAllBytes(file));
        }
    }

    /** Each snapshot's rows, and what its files have inherited. */
    private static Map<Long, List<String>> history(Table table) throws IOException {
        Map<Long, List<String>> history = new HashMap<>();
        for (Snapshot snapshot : table.snapshots()) {
            try (CloseableIterable<Record> rows = IcebergGenerics.read(table)
                            .useSnapshot(snapshot.snapshotId())
                            .build();
                    CloseableIterable<FileScanTask> tasks =
                            table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
                history.put(
                        snapshot.snapshotId(),
                        Stream.concat(
                                        Streams.stream(rows).map(row -> row.get(0) + " " + row.get(1)),
                                        Streams.stream(tasks)
                                                .map(task -> task.file().dataSequenceNumber() + " from row "
                                                        + task.file().firstRowId()))
                                .sorted()
                                .toList());
            }
        }
        return history;
    }
}
