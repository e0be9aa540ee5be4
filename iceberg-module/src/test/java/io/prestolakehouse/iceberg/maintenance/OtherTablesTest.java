package io.prestolakehouse.iceberg.maintenance;

import static io.prestolakehouse.iceberg.maintenance.MaintenanceFixture.append;
import static io.prestolakehouse.iceberg.maintenance.MaintenanceFixture.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.prestolakehouse.catalogs.sharing.CandidateFiles;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table {@code other} uses a file in the directory of {@code t}, and is hard to read. */
class OtherTablesTest {
    private MaintenanceFixture lake;
    private Table other;
    private Path lent;
    private Path orphan;

    @BeforeEach
    void create(@TempDir Path temporary) throws IOException {
        Path warehouse = temporary.toRealPath();
        lake = new MaintenanceFixture(warehouse);
        lake.create("t", warehouse.resolve("t"));
        other = lake.create("other", warehouse.resolve("other"));
        lent = put(warehouse.resolve("t/data/lent.parquet"), Instant.now());
        orphan = put(warehouse.resolve("t/data/orphan.parquet"), Instant.now());
        append(other, lent);
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "format-version":2 | "format-version":4
            "format-version":2 | "format-version":99
            "type":"long"      | "type":"a type of the future"
            """)
    void metadataThatCannotBeParsedStopsEveryDeletionAtFirst(String text, String replacement) throws IOException {
        edit(other, text, replacement);
        assertThatThrownBy(lake::orphans).hasMessageContainingAll("No file of table s.t", "s.other cannot be read");
        assertThatThrownBy(() -> lake.expirable(lent)).hasMessageContaining("s.other cannot be read");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void soDoesAFailureOfNoKnownKindIfItComesTwice(int index) {
        String file = metadataFiles(other).get(index);
        Runnable failure = () -> {
            throw new IllegalStateException("the pool is shut down");
        };
        lake.beforeOpening(file, () -> {
            lake.beforeOpening(file, failure);
            failure.run();
        });
        assertThatThrownBy(() -> lake.expirable(lent)).hasMessageContaining("the pool is shut down");

        lake.beforeOpening(file, failure);
        assertThat(lake.expirable(lent, orphan)).containsExactly(orphan);
    }

    @Test
    void anUnsupportedTableKeepsItsDirectoriesAndStopsOnlyWhatItIsKnownToShare() throws IOException {
        String text = "\"manifest-list\":\"";
        String replacement = text + "oss://bucket";
        Table nested = lake.create("nested", orphan.resolveSibling("nested"));
        Path own = put(orphan.resolveSibling("nested/data/own.parquet"), Instant.now());
        append(nested, own);
        edit(nested, text, replacement);
        assertThat(lake.expirable(own, lent, orphan)).containsExactly(orphan);

        append(other, orphan);
        edit(other, text, replacement);
        assertThatThrownBy(() -> lake.expirable(lent, orphan))
                .hasMessageContainingAll("s.other cannot be read", "it used some when it was last read");
    }

    @Test
    void aDamagedSharerStopsDeletionAlsoAfterARestartUntilItIsUnregistered() throws IOException {
        assertThat(lake.expirable(lent, orphan)).containsExactly(orphan);
        append(other, "/elsewhere.parquet");
        for (String file : Lists.reverse(metadataFiles(other))) {
            Files.delete(Path.of(file));
            try (MaintenanceFixture restarted =
                    new MaintenanceFixture(Path.of(other.location()).getParent())) {
                assertThatThrownBy(restarted::orphans).hasMessageContainingAll("s.other is recorded", "damaged");
            }
        }
        lake.library().dropTable(TableIdentifier.of("s", "other"), false);
        assertThat(lake.orphans()).containsExactlyInAnyOrder(lent, orphan);
    }

    /** Iceberg's library says what is in use. Table {@code twin} has the directory of {@code t}. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theSameFilesAreSparedWithAndWithoutTheCache(boolean cache) throws IOException {
        lake.setCache(cache);
        List<Table> tables =
                List.of(other, lake.create("twin", Path.of(other.location()).resolveSibling("t")));
        Path[] files = IntStream.range(0, 12)
                .mapToObj(index -> put(lent.resolveSibling(index + ".parquet"), Instant.now()))
                .toArray(Path[]::new);
        Random random = new Random(1);
        Set<Set<Path>> answers = new HashSet<>();
        for (int step = 0; step < 40; step++) {
            Table table = tables.get(random.nextInt(2));
            Path file = files[random.nextInt(files.length)];
            switch (table.currentSnapshot() == null ? 0 : random.nextInt(6)) {
                case 0, 1, 2 -> {
                    // The library miscounts a file that a snapshot has twice.
                    if (!filesOfAllSnapshots(table).contains(file)) {
                        append(table, file);
                    }
                }
                case 3 ->
                    table.newDelete()
                            .deleteFromRowFilter(Expressions.alwaysTrue())
                            .commit();
                case 4 -> table.rewriteManifests().clusterBy(any -> 0).commit();
                default ->
                    table.expireSnapshots()
                            .expireOlderThan(Long.MAX_VALUE)
                            .cleanupLevel(CleanupLevel.NONE)
                            .commit();
            }
            Set<Path> unused = new HashSet<>(List.of(files));
            for (Table user : tables) {
                unused.removeAll(filesOfAllSnapshots(user));
            }
            assertThat(lake.expirable(files)).as("step %d", step).hasSameElementsAs(unused);
            answers.add(unused);
        }
        assertThat(answers).hasSizeGreaterThan(5);
    }

    @Test
    void aTableThatWasUnrelatedToTheLastSearchKeepsFilesInItsOwnDirectory() {
        Path own = put(orphan.resolveSibling("nested/data/own.parquet"), Instant.now());
        append(lake.create("nested", orphan.resolveSibling("nested")), own);
        assertThat(lake.expirable(orphan)).containsExactly(orphan);
        assertThat(lake.expirable(own, orphan)).containsExactly(orphan);
    }

    @Test
    void aMetadataFileWhoseNameMayComeAgainIsReadEachTime() throws IOException {
        Path reused = Path.of(other.location(), "metadata", "v1.metadata.json");
        Files.copy(Path.of(MaintenanceFixture.metadataFile(other)), reused);
        append(other, orphan);
        String lastMetadata = MaintenanceFixture.metadataFile(other);
        lake.library().dropTable(TableIdentifier.of("s", "other"), false);
        lake.library().registerTable(TableIdentifier.of("s", "again"), reused.toString());
        assertThat(lake.expirable(lent, orphan)).containsExactly(orphan);

        Files.copy(Path.of(lastMetadata), reused, StandardCopyOption.REPLACE_EXISTING);
        assertThat(lake.expirable(lent, orphan)).isEmpty();
    }

    @Test
    void sureDamageStopsNothingButKeepsThatTablesDirectories() throws IOException {
        Path nested = orphan.resolveSibling("nested");
        Table damaged = lake.create("damaged", nested);
        Path own = put(nested.resolve("data/own.parquet"), Instant.now());
        append(damaged, own);
        // With the cache, an unchanged table is not read.
        lake.setCache(false);
        for (String location : metadataFiles(damaged)) {
            Path file = Path.of(location);
            byte[] whole = Files.readAllBytes(file);
            for (int length : List.of(0, whole.length / 2, whole.length - 20)) {
                Files.write(file, Arrays.copyOf(whole, length));
                assertThat(lake.expirable(own, lent, orphan)).containsExactly(orphan);
            }
            Files.delete(file);
            assertThat(lake.expirable(own, lent, orphan)).containsExactly(orphan);
            Files.write(file, whole);
        }
    }

    @Test
    void aTableWhoseSnapshotExpiresUnderTheSearchIsReadAgain() {
        lake.beforeOpening(other.currentSnapshot().manifestListLocation(), () -> {
            append(other, "/elsewhere.parquet");
            other.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        });
        assertThat(lake.expirable(lent, orphan)).containsExactly(orphan);
        assertThat(other.snapshots()).hasSize(1);
    }

    @Test
    void aTableThatIsRenamedUnderTheSearchIsFound() {
        Table first = lake.create("a", Path.of(other.location()).resolveSibling("a"));
        TableIdentifier renamed = TableIdentifier.of("s", "renamed");
        lake.beforeOpening(
                MaintenanceFixture.metadataFile(first),
                () -> lake.library().renameTable(TableIdentifier.of("s", "other"), renamed));
        assertThat(lake.expirable(lent, orphan)).containsExactly(orphan);
        assertThat(lake.library().tableExists(renamed)).isTrue();
    }

    @Test
    void aTableThatHasDroppedAPartitionColumnIsRead() {
        other.updateSpec().addField("part").commit();
        other.newAppend()
                .appendFile(DataFiles.builder(other.spec())
                        .withPath(orphan.toString())
                        .withPartitionPath("part=1")
                        .withFileSizeInBytes(1)
                        .withRecordCount(1)
                        .build())
                .commit();
        other.updateSpec().removeField("part").commit();
        other.updateSchema().deleteColumn("part").commit();
        assertThat(lake.expirable(lent, orphan)).isEmpty();
    }

    @Test
    void aFileIsKeptUnderAnyHost() {
        append(other, "hdfs://another-name:8020" + orphan);
        assertThat(lake.orphans()).isEmpty();

        CandidateFiles<String> files = new CandidateFiles<>(new LocalStorage());
        List.of("t/a", "t/b", "t/c", "u/d")
                .forEach(name -> files.add(Location.of("hdfs://namenode:8020/" + name), name));
        files.keep(Location.of("hdfs://service/t/a"));
        files.keep(Location.of("/t/b"));
        files.keepInside(Location.of("hdfs://10.0.0.1:8020/u"));
        assertThat(files.files()).containsExactly("t/c");
    }

    @Test
    void aDirectoryOfAnotherBucketIsAnotherDirectory() {
        CandidateFiles<String> files = new CandidateFiles<>(new LocalStorage());
        List.of("t/a", "u/b").forEach(name -> files.add(Location.of("s3://prod/" + name), name));
        files.keepInside(Location.of("s3://dev/t"));
        files.keepInside(Location.of("s3://prod/u"));
        assertThat(files.files()).containsExactly("t/a");

        assertThat(Location.of("s3://dev/t").withoutHost())
                .isNotEqualTo(Location.of("s3://prod/t").withoutHost());
        assertThat(Location.of("hdfs://namenode:8020/t").withoutHost())
                .isEqualTo(Location.of("hdfs://service/t").withoutHost());
    }

    private static void edit(Table table, String text, String replacement) throws IOException {
        Path file = Path.of(MaintenanceFixture.metadataFile(table));
        assertThat(file).content().contains(text);
        Files.writeString(file, Files.readString(file).replace(text, replacement));
    }

    private static Set<Path> filesOfAllSnapshots(Table table) throws IOException {
        Set<Path> files = new HashSet<>();
        for (ManifestFile manifest : Streams.stream(table.snapshots())
                .flatMap(snapshot -> snapshot.allManifests(table.io()).stream())
                .collect(Collectors.toSet())) {
            try (CloseableIterable<String> paths = ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
                paths.forEach(path -> files.add(Path.of(path)));
            }
        }
        return files;
    }

    private static List<String> metadataFiles(Table table) {
        return List.of(
                MaintenanceFixture.metadataFile(table),
                table.currentSnapshot().manifestListLocation(),
                table.currentSnapshot().allManifests(table.io()).get(0).path());
    }
}
