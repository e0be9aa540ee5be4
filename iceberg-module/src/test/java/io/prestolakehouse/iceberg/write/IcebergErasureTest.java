package io.prestolakehouse.iceberg.write;

import static io.prestolakehouse.iceberg.write.WriteFixture.NAME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.Erasure;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.testing.context.StoredBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinCompressionCodec;
import org.apache.iceberg.puffin.PuffinWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an erasure leaves, by a search of every decompressed byte, and what stops it. */
class IcebergErasureTest {
    private static final long SECRET = 731_597_531_864_209L;
    private static final long LIVE = 408_642_013_579_753L;
    private static final String LIVE_ROW = LIVE + ":0";

    /** The crash comes at every such change to storage. */
    private static final int STRIDE = Integer.getInteger("stride", 6);

    @TempDir
    Path warehouse;

    /** Is told of each change to storage before it takes effect. */
    private Consumer<String> beforeChange = location -> {};

    private boolean protectsOrphans = true;
    private boolean protectsVersions;
    private boolean refusesListing;
    private WriteFixture fixture;

    @BeforeEach
    void create() {
        fixture = new WriteFixture(warehouse, Map.of(), new WatchedStorage());
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource({"2, parquet", "3, parquet", "2, orc", "2, avro"})
    void nothingIsLeftOfADeletedRow(String version, String format) {
        fixture.table()
                .updateProperties()
                .set("format-version", version)
                .set("write.format.default", format)
                .set("write.metadata.compression-codec", "gzip")
                .commit();
        deleteTheSecret();
        assertThat(stored().holding(SECRET)).anyMatch(file -> file.endsWith("." + format));

        fixture.rewriteRunner().complete(fixture.upkeep(), RewriteRequest.COMPACTION, fixture.context());
        Table table = fixture.table();
        table.expireSnapshots()
                .expireSnapshotId(table.currentSnapshot().parentId())
                .expireOlderThan(Long.MAX_VALUE)
                .commit();
        if (!format.equals("avro")) {
            assertThat(stored().holding(SECRET))
                    .as("the bounds in a manifest")
                    .isNotEmpty()
                    .allMatch(file -> file.startsWith("metadata/"));
        }

        Map<String, String> properties = table.properties();

        UpkeepResult result = erase();

        assertErased();
        assertThat(result.deleted().files()).isPositive();
        assertThat(fixture.table().snapshots()).hasSize(1);
        assertThat(fixture.table().properties()).isEqualTo(properties);
    }

    @ParameterizedTest
    @CsvSource({"parquet, snappy", "orc, lz4", "avro, snappy"})
    void theSearchFailsOnACodecThatItCannotOpen(String format, String codec) {
        fixture.table()
                .updateProperties()
                .set("write.format.default", format)
                .set("write.%s.compression-codec".formatted(format), codec)
                .commit();
        fixture.insert(SECRET);

        assertThatThrownBy(this::stored).hasMessageEndingWith(".%s, which uses [%s]", format, codec);
    }

    @Test
    void aPartitionsValueGoesFromNamesSummariesAndMetadataThatLeftTheLog() throws IOException {
        Table table = fixture.table();
        table.updateSpec().addField("n").commit();
        table.updateProperties()
                .set("write.summary.partition-limit", "9")
                .set("write.metadata.delete-after-commit.enabled", "false")
                .set("write.metadata.previous-versions-max", "2")
                .commit();
        WriteFixture.Statement insert = fixture.begin(WriteKind.INSERT);
        insert.append(1, SECRET);
        Location file = insert.commit().get(0);
        Files.writeString(
                Path.of(file.parent().child("." + file.name() + ".crc").toString()), "sum");
        fixture.insert(LIVE);
        fixture.table().newDelete().deleteFile(file.toString()).commit();
        assertThat(stored().holding(SECRET))
                .contains("data/n=" + SECRET)
                .anyMatch(name -> name.endsWith(".metadata.json"))
                .anyMatch(name -> name.contains("snap-"));

        erase();

        assertErased();
        assertThat(fixture.table().properties()).containsEntry("write.metadata.previous-versions-max", "2");
    }

    @Test
    void equalityDeletesThatMatchNothingAndStatisticsGo() throws IOException {
        Table table = fixture.table();
        Schema key = table.schema().select("id");
        EqualityDeleteWriter<Record> deletes = new GenericFileWriterFactory.Builder(table)
                .equalityFieldIds(new int[] {1})
                .equalityDeleteRowSchema(key)
                .build()
                .newEqualityDeleteWriter(
                        EncryptedFiles.plainAsEncryptedOutput(
                                table.io().newOutputFile(warehouse + "/t/data/keys.parquet")),
                        table.spec(),
                        null);
        try (deletes) {
            deletes.write(GenericRecord.create(key).copy("id", SECRET));
        }
        table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
        fixture.insert(LIVE);
        table.refresh();
        String sketches = warehouse + "/t/metadata/sketches.stats";
        long snapshot = table.currentSnapshot().snapshotId();
        PuffinWriter puffin = Puffin.write(table.io().newOutputFile(sketches))
                .compressBlobs(PuffinCompressionCodec.ZSTD)
                .build();
        try (puffin) {
            puffin.add(new Blob(
                    "values",
                    List.of(1),
                    snapshot,
                    1,
                    ByteBuffer.wrap(String.valueOf(SECRET).repeat(9).getBytes(UTF_8))));
        }
        table.updateStatistics()
                .setStatistics(new GenericStatisticsFile(
                        snapshot, sketches, puffin.fileSize(), puffin.footerSize(), List.of()))
                .commit();
        assertThat(stored().holding(SECRET)).contains("data/keys.parquet", "metadata/sketches.stats");

        erase();

        assertErased();
    }

    @Test
    void directoriesOutsideTheLocationAreErasedToo() {
        fixture.table()
                .updateProperties()
                .set("write.data.path", warehouse + "/rows")
                .set("write.metadata.path", warehouse + "/commits")
                .set("write.metadata.delete-after-commit.enabled", "false")
                .set("write.metadata.previous-versions-max", "1")
                .commit();
        deleteTheSecret();

        erase();

        assertThat(new StoredBytes(warehouse).holding(SECRET)).isEmpty();
        assertThat(fixture.rows()).containsExactly(LIVE_ROW);
    }

    @Test
    void oneErrorNamesAllThatIsInTheWayAndNothingChanges() throws IOException {
        deleteTheSecret();
        Table table = fixture.table();
        long current = table.currentSnapshot().snapshotId();
        table.manageSnapshots()
                .createTag("year_end", current)
                .createBranch("audit", current)
                .commit();
        table.newAppend().set("wap.id", "load").stageOnly().commit();
        WriteFixture.Statement running = fixture.begin(WriteKind.INSERT);
        Files.writeString(warehouse.resolve("t/data/of-spark.parquet"), "rows");
        Files.writeString(warehouse.resolve("t/_copy"), "rows");
        protectsVersions = true;
        List<Path> before = fixture.files();

        assertThatThrownBy(this::erase)
                .hasMessageContainingAll(
                        "Cannot erase the history of table s.t",
                        "Tags keep old rows: year_end",
                        "Branches keep old rows: audit",
                        "staged and not published",
                        "is too young",
                        "Writes are running",
                        "of-spark.parquet",
                        "_copy");

        assertThat(fixture.files()).isEqualTo(before);
        running.end();
    }

    @Test
    void filesThatAreNotItsAloneAreNamed() throws IOException {
        Path shared = Path.of(fixture.insert(SECRET));
        Path adopted = Files.copy(shared, warehouse.resolve("adopted.parquet"));
        fixture.table().newAppend().appendFile(oneRow(adopted)).commit();
        fixture.table()
                .newDelete()
                .deleteFile(shared.toString())
                .deleteFile(adopted.toString())
                .commit();
        fixture.createByLibrary("other").newAppend().appendFile(oneRow(shared)).commit();

        assertThatThrownBy(this::erase)
                .hasMessageContainingAll(
                        "not its own to delete: " + adopted, "Other tables use files that must go: " + shared);

        assertThat(fixture.table().snapshots()).hasSizeGreaterThan(2);
    }

    @Test
    void theTableAndItsStorageMustAllowDeleting() {
        refusesListing = true;
        assertThatThrownBy(this::erase).hasMessageContaining("must allow listing and deleting");
        refusesListing = false;
        beforeChange = location -> {
            throw new StorageRefusedException("no deleting");
        };
        assertThatThrownBy(this::erase).hasMessageContaining("must allow listing and deleting");
        beforeChange = location -> {};
        fixture.table()
                .updateProperties()
                .set(TableProperties.GC_ENABLED, "false")
                .commit();
        assertThatThrownBy(this::erase).hasMessageContaining("gc.enabled=false");
    }

    @Test
    void commitsThatComeInTheMiddleAreKept() throws IOException {
        deleteTheSecret();
        Path own = Path.of(fixture.insert(1));
        Erasure erasure = compacted(fixture.context());
        DataFile ofAnotherEngine = oneRow(Files.copy(own, own.resolveSibling("slow.parquet")));
        WriteFixture.Statement slow = fixture.begin(WriteKind.INSERT);
        slow.append(2, 0);
        fixture.onNextSwap(swap -> {
            fixture.table().newAppend().appendFile(oneRow(own)).commit();
            return swap.getAsBoolean();
        });

        erasure.finish();
        slow.commit();
        fixture.table().newAppend().appendFile(ofAnotherEngine).commit();

        assertThat(stored().holding(SECRET)).isEmpty();
        assertThat(fixture.rows()).containsExactlyInAnyOrder(LIVE_ROW, "1:0", "1:0", "1:0", "2:0");
    }

    @Test
    void aDeleteOrATagInTheMiddleFailsIt() {
        String file = fixture.insert(LIVE, SECRET);
        Erasure erasure = compacted(fixture.context());
        fixture.delete(file, 1);
        assertThatThrownBy(erasure::finish).hasMessageContaining("not erased yet, since rows were deleted");

        erasure = compacted(fixture.context());
        fixture.table()
                .manageSnapshots()
                .createTag("late", fixture.table().currentSnapshot().parentId())
                .commit();
        assertThatThrownBy(erasure::finish).hasMessageContaining("Tags keep old rows: late");
        assertThat(Path.of(file)).exists();
    }

    @Test
    void aRecentVersionOfAHadoopCatalogKeepsItsNameAndLosesItsContent() throws IOException {
        fixture.table().newAppend().set("note", String.valueOf(SECRET)).commit();
        Path version = Files.copy(
                Path.of(((HasTableOperations) fixture.table())
                        .operations()
                        .current()
                        .metadataFileLocation()),
                warehouse.resolve("t/metadata/v1.metadata.json"));
        fixture.insert(LIVE);

        erase();

        assertErased();
        assertThat(version).exists();
    }

    /** Each round lets more changes through, and then fails all, as if the coordinator had died. */
    @Test
    void itCanBeRepeatedAfterACrashAtAnyStep(@TempDir Path rounds) throws IOException {
        int changes = 0;
        for (boolean crashed = true; crashed; changes += STRIDE) {
            fixture.close();
            warehouse = Files.createDirectory(rounds.resolve("round" + changes));
            create();
            deleteTheSecret();
            Map<String, String> properties = fixture.table().properties();
            AtomicInteger left = new AtomicInteger(changes);
            beforeChange = location -> {
                if (!location.contains("absent-") && left.getAndDecrement() <= 0) {
                    throw new PrestoException(LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR, "crash");
                }
            };
            protectsOrphans = true;
            crashed = catchThrowable(this::erase) != null;
            beforeChange = location -> {};
            assertThat(fixture.rows()).containsExactly(LIVE_ROW);

            // Only the manifests of a commit that was cut short cannot be told from another writer's.
            Throwable refusal = catchThrowable(this::erase);
            if (refusal != null) {
                assertThat(refusal)
                        .hasMessageMatching(
                                ".*about to commit[^:]*: (\\S*/metadata/[^/]*\\.avro[,.] )+They are too young");
                protectsOrphans = false;
                erase();
            }
            assertErased();
            assertThat(fixture.table().properties()).isEqualTo(properties);
        }
        assertThat(changes - STRIDE).isGreaterThanOrEqualTo(20);
    }

    private void deleteTheSecret() {
        fixture.delete(fixture.insert(LIVE, SECRET), 1);
    }

    private DataFile oneRow(Path file) {
        return DataFiles.builder(fixture.table().spec())
                .withPath(file.toString())
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.toFile().length())
                .withRecordCount(1)
                .build();
    }

    private UpkeepResult erase() {
        return UpkeepResult.of(fixture.context(), own -> compacted(own).finish());
    }

    private Erasure compacted(QueryContext context) {
        Erasure erasure = fixture.open(context).upkeep(NAME).planErasure(new TestRules(), context);
        fixture.rewriteRunner().complete(erasure.table(), RewriteRequest.COMPACTION, context);
        return erasure;
    }

    private StoredBytes stored() {
        return new StoredBytes(warehouse.resolve("t"));
    }

    private void assertErased() {
        StoredBytes stored = stored();
        assertThat(stored.holding(SECRET)).isEmpty();
        assertThat(stored.holding(LIVE)).anyMatch(file -> file.startsWith("data/"));
        assertThat(fixture.rows()).containsExactly(LIVE_ROW);
    }

    private final class TestRules implements Erasure.Rules {
        @Override
        public Optional<String> protectsVersion(Instant committed) {
            return Optional.of("too young").filter(reason -> protectsVersions);
        }

        @Override
        public Optional<String> protectsOrphan(Instant modified) {
            return Optional.of("too young").filter(reason -> protectsOrphans);
        }

        @Override
        public Map<String, Predicate<Location>> formats() {
            return Map.of();
        }
    }

    private final class WatchedStorage extends ForwardingStorage {
        private final Storage local = new LocalStorage();

        @Override
        protected Storage storageOf(Location location) {
            return local;
        }

        @Override
        public List<StorageEntry> list(Location directory) {
            if (refusesListing) {
                throw new StorageRefusedException("no listing");
            }
            return super.list(directory);
        }

        @Override
        public OutputStream create(Location location) {
            beforeChange.accept(location.toString());
            return super.create(location);
        }

        @Override
        public void delete(Location location) {
            beforeChange.accept(location.toString());
            super.delete(location);
        }
    }
}
