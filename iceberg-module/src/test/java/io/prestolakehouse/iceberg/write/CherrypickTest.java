package io.prestolakehouse.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.iceberg.publish.Cherrypick;
import io.prestolakehouse.runtime.commit.PendingTransaction;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.ExistingPartitions;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.format.write.WriteKind;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table with a file of the ids 1 and 2, another of 3 and 4, and a branch {@code audit}. */
class CherrypickTest {
    private static final TableSelection AUDIT =
            new TableSelection(Optional.of(Version.name("audit", false)), false, Optional.empty());

    @TempDir
    Path warehouse;

    private WriteFixture fixture;
    private String first;
    private String second;

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource({"2, merge-on-read", "3, merge-on-read", "2, copy-on-write"})
    void aBranchIsPublishedAsOneSnapshotAndOnlyOnce(String formatVersion, String mode) {
        create(formatVersion, mode);
        String own = insertOnBranch(5, 6);
        delete(AUDIT, own, 0);
        delete(AUDIT, first, 0);
        delete(TableSelection.CURRENT, second, 0);
        fixture.insert(7);
        long before = head().snapshotId();

        publish("audit");
        publish("audit");

        assertThat(fixture.rows()).containsExactly("2:0", "4:0", "6:0", "7:0");
        assertThat(head().parentId()).isEqualTo(before);
        assertThat(SnapshotChanges.builderFor(fixture.table()).build().addedDataFiles())
                .isNotEmpty()
                .allMatch(file -> !file.lowerBounds().isEmpty());

        insertOnBranch(8);
        publish("audit");
        assertThat(fixture.rows()).containsExactly("2:0", "4:0", "6:0", "7:0", "8:0");
    }

    @ParameterizedTest
    @CsvSource({"2, merge-on-read", "3, merge-on-read", "2, copy-on-write"})
    void changesToTheSameFileConflict(String formatVersion, String mode) {
        create(formatVersion, mode);
        delete(AUDIT, first, 0);
        delete(TableSelection.CURRENT, first, 1);

        assertThatThrownBy(() -> publish("audit"))
                .hasMessageContainingAll("s.t", "conflicts with the main branch", first);
        assertThat(fixture.rows()).containsExactly("1:0", "3:0", "4:0");
    }

    @Test
    void oneSnapshotIsPublishedByItsIdAndNeitherEnginePublishesItAgain() {
        create("2", "merge-on-read");
        insertOnBranch(5);
        long theirs = fixture.table().snapshot("audit").snapshotId();
        insertOnBranch(6);
        long ours = fixture.table().snapshot("audit").snapshotId();
        insertOnBranch(8);
        fixture.insert(7);

        publish(Long.toString(ours));
        fixture.table().manageSnapshots().cherrypick(theirs).commit();
        assertThat(fixture.rows()).containsExactly("1:0", "2:0", "3:0", "4:0", "5:0", "6:0", "7:0");
        assertThatThrownBy(() -> publish(Long.toString(theirs))).hasMessageContaining("published already");
        assertThatThrownBy(
                        () -> fixture.table().manageSnapshots().cherrypick(ours).commit())
                .hasMessageContaining("already picked");

        publish("audit");
        assertThat(fixture.rows()).containsExactly("1:0", "2:0", "3:0", "4:0", "5:0", "6:0", "7:0", "8:0");
    }

    @Test
    void aPublicationThatLosesTheRaceToAnotherIsRefused() {
        create("2", "merge-on-read");
        insertOnBranch(5);
        fixture.insert(7);
        fixture.onNextSwap(swap -> {
            Table table = fixture.table();
            table.manageSnapshots()
                    .cherrypick(table.snapshot("audit").snapshotId())
                    .commit();
            return swap.getAsBoolean();
        });

        assertThatThrownBy(() -> publish("audit")).hasMessageContaining("published already");
        assertThat(fixture.rows()).containsOnlyOnce("5:0");
    }

    @Test
    void nothingIsPublishedOnceTheRecordOfItHasExpired() {
        create("2", "merge-on-read");
        insertOnBranch(5);
        fixture.insert(7);
        publish("audit");
        fixture.insert(8);
        fixture.insert(9);
        fixture.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

        assertThatThrownBy(() -> publish("audit")).hasMessageContaining("has expired");
        assertThatThrownBy(() ->
                        publish(Long.toString(fixture.table().snapshot("audit").snapshotId())))
                .hasMessageContaining("has expired");
    }

    @Test
    void anOverwriteConflictsWithRowsThatMainHasAdded() {
        create("2", "merge-on-read");
        WriteFixture.Statement overwrite =
                fixture.new Statement(writable(AUDIT).insert(ExistingPartitions.OVERWRITE, Optional.empty()));
        overwrite.append(5, 0);
        overwrite.commit();
        long fork = head().snapshotId();
        fixture.insert(7);
        assertThatThrownBy(() -> publish("audit")).hasMessageContaining("in which the branch replaces rows");

        fixture.table().manageSnapshots().rollbackTo(fork).commit();
        publish("audit");
        assertThat(head()).isEqualTo(fixture.table().snapshot("audit"));
        assertThat(fixture.rows()).containsExactly("5:0");
    }

    @Test
    void soDoesAnOverwriteInATransaction() {
        create("2", "merge-on-read");
        SchemaTableName name = WriteFixture.NAME;
        PendingTransaction transaction = new PendingTransaction();
        transaction.join(name, () -> fixture.open(fixture.context()).beginTransaction(name));
        transaction.beginChange(name, fixture.format(), transaction.changes(), fixture.context());
        WriteFixture.Statement overwrite = fixture.new Statement(transaction
                .find(name)
                .orElseThrow()
                .table(fixture.context())
                .writable(name, AUDIT)
                .insert(ExistingPartitions.OVERWRITE, Optional.empty()));
        overwrite.append(5, 0);
        overwrite.stageIn(transaction);
        transaction.commit(table -> List.of());
        overwrite.end();
        transaction.end();
        fixture.insert(7);

        assertThatThrownBy(() -> publish("audit")).hasMessageContaining("in which the branch replaces rows");
    }

    @Test
    void equalityDeletesAfterOtherCommitsAreRefused() {
        create("2", "merge-on-read");
        insertOnBranch(5);
        Table table = fixture.table();
        table.newRowDelta()
                .toBranch("audit")
                .addDeletes(FileMetadata.deleteFileBuilder(table.spec())
                        .ofEqualityDeletes(1)
                        .withPath(warehouse + "/t/data/keys.parquet")
                        .withFileSizeInBytes(1)
                        .withRecordCount(1)
                        .build())
                .commit();
        fixture.insert(7);

        assertThatThrownBy(() -> publish("audit")).hasMessageContaining("equality deletes");
    }

    private void create(String formatVersion, String mode) {
        fixture = new WriteFixture(warehouse, Map.of("format-version", formatVersion));
        fixture.table().updateProperties().set("write.delete.mode", mode).commit();
        first = fixture.insert(1, 2);
        second = fixture.insert(3, 4);
        fixture.table().manageSnapshots().createBranch("audit").commit();
    }

    private Snapshot head() {
        return fixture.table().currentSnapshot();
    }

    private WritableTable writable(TableSelection branch) {
        return fixture.open(fixture.context()).writable(WriteFixture.NAME, branch);
    }

    private String insertOnBranch(long... ids) {
        WriteFixture.Statement insert = fixture.new Statement(writable(AUDIT).write(WriteKind.INSERT));
        Arrays.stream(ids).forEach(id -> insert.append(id, 0));
        return insert.commit().get(0).toString();
    }

    private void delete(TableSelection branch, String file, long position) {
        WriteFixture.Statement delete = fixture.new Statement(writable(branch).write(WriteKind.DELETE));
        delete.delete(file, position);
        delete.commit();
    }

    private void publish(String version) {
        Cherrypick.publish(
                ((WritableIcebergTable) writable(TableSelection.CURRENT))
                        .branch()
                        .table(),
                Version.name(version, false));
    }
}
