package io.prestolakehouse.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.iceberg.maintenance.OnlyTheLast;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.runtime.rewrite.RewriteRun;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes and upkeep on a store that allows no listing, no deleting or neither. */
class RefusingStorageTest {
    @TempDir
    Path warehouse;

    @ParameterizedTest
    @CsvSource({"2,false,false", "3,false,false", "2,true,false", "2,false,true"})
    void rowsAreWrittenChangedAndRewritten(String version, boolean lists, boolean deletes) {
        try (WriteFixture fixture =
                new WriteFixture(warehouse, Map.of("format-version", version), new Refusing(lists, deletes))) {
            // The library then deletes manifests that it has merged, and old metadata files.
            fixture.table()
                    .updateProperties()
                    .set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "2")
                    .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                    .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1")
                    .commit();
            String file = fixture.insert(1, 2);
            fixture.insert(3, 4);
            WriteFixture.Statement merge = fixture.begin(WriteKind.MERGE);
            merge.delete(file, 0);
            merge.append(1, 7);
            merge.commit();
            try (RewriteRun rewrite = RewriteConflictsTest.written(fixture, Long.MAX_VALUE)) {
                assertThat(rewrite.commit())
                        .extracting(result -> result.rewritten().files(), UpkeepResult::rows)
                        .containsExactly(3L, 4L);
            }

            assertThat(fixture.rows()).containsExactly("1:7", "2:0", "3:0", "4:0");
            assertThat(fixture.table().properties().containsKey(IcebergProperties.BEGAN_EMPTY))
                    .isEqualTo(lists);
        }
    }

    @Test
    void aCommitMeetsOneRefusal() {
        Refusing storage = new Refusing(false, false);
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of(), storage)) {
            storage.refusals.set(0);
            fixture.insert(1);
            assertThat(storage.refusals).hasValue(1);
        }
    }

    @Test
    void aCommitThatLostARaceIsTriedAgain() {
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of(), new Refusing(false, false))) {
            String file = fixture.insert(1, 2);
            WriteFixture.Statement delete = fixture.begin(WriteKind.DELETE);
            delete.delete(file, 0);
            fixture.onNextSwap(swap -> {
                fixture.table().updateProperties().set("other", "writer").commit();
                return swap.getAsBoolean();
            });
            delete.commit();
            assertThat(fixture.rows()).containsExactly("2:0");
        }
    }

    @Test
    void aFailedRewriteDeletesItsFilesWithoutListing() {
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of(), new Refusing(false, true))) {
            String file = fixture.insert(1, 2);
            fixture.insert(3);
            List<Path> before = fixture.files();
            List<Path> own;
            try (RewriteRun rewrite = RewriteConflictsTest.written(fixture, Long.MAX_VALUE)) {
                own = fixture.files().stream()
                        .filter(path -> !before.contains(path))
                        .toList();
                WriteFixture.Statement delete = fixture.begin(WriteKind.DELETE);
                delete.delete(file, 0);
                delete.commit();
                assertThatThrownBy(() -> rewrite.commit()).hasMessageContaining("nothing was committed");
            }
            assertThat(own).isNotEmpty();
            assertThat(fixture.files()).doesNotContainAnyElementsOf(own);
        }
    }

    @Test
    void expiryGivesUpDeletingAndSucceeds() {
        Refusing storage = new Refusing(false, false);
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of(), storage)) {
            for (int id = 0; id < 12; id++) {
                fixture.insert(id);
            }
            Expiry expiry = fixture.open(fixture.context())
                    .writable(WriteFixture.NAME, TableSelection.CURRENT)
                    .planExpiry(new OnlyTheLast());
            storage.refusals.set(0);
            expiry.run();

            assertThat(expiry.files()).hasSizeGreaterThan(10);
            assertThat(storage.refusals).hasValue(10);
            assertThat(fixture.table().snapshots()).hasSize(1);
            assertThat(fixture.rows()).hasSize(12);
        }
    }

    @Test
    void aDropWithoutListingSparesWhatMayHaveLainThere() throws IOException {
        Path earlier = Files.writeString(
                Files.createDirectories(warehouse.resolve("t/data")).resolve("earlier.parquet"), "x");
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of(), new Refusing(false, true))) {
            fixture.insert(1);
            fixture.table()
                    .newAppend()
                    .appendFile(
                            org.apache.iceberg.DataFiles.builder(fixture.table().spec())
                                    .withPath(earlier.toString())
                                    .withFileSizeInBytes(1)
                                    .withRecordCount(1)
                                    .build())
                    .commit();
            io.prestolakehouse.spi.format.Table table = fixture.open(fixture.context());
            fixture.catalog().drop(WriteFixture.NAME);
            table.deleteFiles();

            assertThat(fixture.files())
                    .contains(earlier)
                    .noneMatch(file -> file.toString().endsWith(".avro"));
        }
    }

    private static final class Refusing extends ForwardingStorage {
        private final Storage local = new LocalStorage();
        private final AtomicInteger refusals = new AtomicInteger();
        private final boolean lists;
        private final boolean deletes;

        Refusing(boolean lists, boolean deletes) {
            this.lists = lists;
            this.deletes = deletes;
        }

        @Override
        protected Storage storageOf(Location location) {
            return local;
        }

        @Override
        public Optional<StorageEntry> stat(Location location) {
            Optional<StorageEntry> entry = local.stat(location);
            refuseUnless(lists || entry.filter(found -> !found.directory()).isPresent());
            return entry;
        }

        @Override
        public List<StorageEntry> list(Location directory) {
            refuseUnless(lists);
            return local.list(directory);
        }

        @Override
        public void delete(Location location) {
            refuseUnless(deletes);
            local.delete(location);
        }

        private void refuseUnless(boolean allowed) {
            if (!allowed) {
                refusals.incrementAndGet();
                throw new StorageRefusedException("Refused");
            }
        }
    }
}
