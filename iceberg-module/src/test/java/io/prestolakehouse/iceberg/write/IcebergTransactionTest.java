package io.prestolakehouse.iceberg.write;

import static io.prestolakehouse.iceberg.write.WriteFixture.NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.runtime.commit.PendingTransaction;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions step by step, with other writers between the steps. Iceberg's own reader gives the rows. */
class IcebergTransactionTest {
    private static final SchemaTableName OTHER = new SchemaTableName("s", "u");
    private static final Field ID = Field.optional(1, "id", DataType.LONG);

    private final PendingTransaction transaction = new PendingTransaction();
    private final List<WriteFixture.Statement> statements = new ArrayList<>();
    private final List<TableFilter> reads = new ArrayList<>();

    @TempDir
    Path warehouse;

    private WriteFixture fixture;
    private TableSelection selection = TableSelection.CURRENT;

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource({"1, copy-on-write", "2, copy-on-write", "2, merge-on-read", "3, copy-on-write", "3, merge-on-read"})
    void allStatementsBecomeOneSnapshotAndLeaveNoOtherFile(String version, String mode) {
        create(Map.of("format-version", version, "write.merge.mode", mode));
        String old = fixture.insert(1, 2, 3);
        String added = insert(NAME, 4, 5, 6);
        String passing = insert(NAME, 7, 8);
        merge(statement -> statement.delete(old, 0));
        merge(statement -> statement.delete(added, 1));
        merge(statement -> statement.delete(passing, 0));
        if (mode.equals("merge-on-read")) {
            merge(statement -> statement.delete(old, 1));
            merge(statement -> statement.delete(passing, 1));
        }
        assertThat(fixture.rows()).containsExactly("1:0", "2:0", "3:0");

        commit();

        assertThat(fixture.rows())
                .isEqualTo(
                        mode.equals("merge-on-read")
                                ? List.of("3:0", "4:0", "6:0")
                                : List.of("2:0", "3:0", "4:0", "6:0", "8:0"));
        assertThat(fixture.table().snapshots()).hasSize(2);
        assertNoOrphans();
    }

    @Test
    void eachBranchGetsOneSnapshotInTheSameCommit() {
        create(Map.of());
        String old = fixture.insert(1, 2);
        fixture.table().manageSnapshots().createBranch("work").commit();
        insert(NAME, 3);
        selection = new TableSelection(Optional.of(Version.name("work", false)), false, Optional.empty());
        insert(NAME, 4, 5);
        merge(statement -> statement.delete(old, 0));

        commit();

        assertThat(fixture.rows()).containsExactly("1:0", "2:0", "3:0");
        assertThat(fixture.table().snapshots()).hasSize(3);
        assertNoOrphans();
        fixture.table()
                .manageSnapshots()
                .setCurrentSnapshot(fixture.table().snapshot("work").snapshotId())
                .commit();
        assertThat(fixture.rows()).containsExactly("2:0", "4:0", "5:0");
    }

    @Test
    void aRollbackLeavesNoFile() {
        create(Map.of());
        String old = fixture.insert(1, 2);
        List<Path> before = fixture.files();
        insert(NAME, 3);
        merge(statement -> statement.delete(old, 0));
        truncate();

        end();

        assertThat(fixture.files()).isEqualTo(before);
    }

    @Test
    void changesThatCancelOutMakeNoCommit() {
        create(Map.of());
        List<Path> before = fixture.files();
        insert(NAME, 3);
        truncate();

        commit();

        assertThat(fixture.files()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "3"})
    void aTruncationTakesTheEarlierDeletesWithIt(String version) {
        create(Map.of("format-version", version));
        fixture.delete(fixture.insert(1, 2), 0);
        truncate();
        insert(NAME, 3);

        commit();

        assertThat(fixture.rows()).containsExactly("3:0");
        assertThat(fixture.table().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "3"})
    void unrelatedCommitsComeFirstAndKeepTheirRowIds(String version) {
        create(Map.of("format-version", version));
        String old = fixture.insert(1, 2, 3);
        fixture.delete(old, 2);
        reads.add(WriteFixture.where(ID, 1));
        String added = insert(NAME, 4, 5);
        merge(statement -> {
            statement.delete(old, 0);
            statement.delete(added, 0);
        });
        fixture.delete(fixture.insert(100, 101), 0);

        commit();

        assertThat(fixture.rows()).containsExactly("101:0", "2:0", "5:0");
        DataFile file = fixture.dataFile(added);
        assertThat(file.dataSequenceNumber()).isEqualTo(5);
        assertThat(file.firstRowId()).isEqualTo(version.equals("3") ? Long.valueOf(5) : null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"serializable", "snapshot"})
    void aRowThatAQueryWouldHaveReadConflictsByTheIsolationLevel(String level) {
        create(Map.of());
        fixture.table()
                .updateProperties()
                .set("write.merge.isolation-level", level)
                .commit();
        reads.add(WriteFixture.where(ID, 1));
        insert(NAME, 2);
        fixture.insert(1);

        if (level.equals("snapshot")) {
            commit();
            assertThat(fixture.rows()).containsExactly("1:0", "2:0");
        } else {
            assertCommitFails("LAKEHOUSE_COMMIT_CONFLICT", "may have read");
            assertThat(fixture.rows()).containsExactly("1:0");
        }
        assertNoOrphans();
    }

    @ParameterizedTest
    @CsvSource({
        "2, delete, were changed or deleted",
        "3, delete, were changed or deleted",
        "2, removal, was removed or rewritten",
        "2, column, columns changed",
        "2, rollback, rolled back"
    })
    void aChangeOfTheSameFileConflictsAtAnyLevel(String version, String change, String reason) {
        create(Map.of("format-version", version));
        fixture.table()
                .updateProperties()
                .set("write.merge.isolation-level", "snapshot")
                .commit();
        String old = fixture.insert(1, 2, 3);
        long first = fixture.table().currentSnapshot().snapshotId();
        fixture.insert(9);
        merge(statement -> {
            statement.delete(old, 0);
            statement.append(1, 1);
        });
        Table table = fixture.table();
        switch (change) {
            case "delete" -> fixture.delete(old, 1);
            case "removal" -> table.newDelete().deleteFile(old).commit();
            case "column" ->
                table.updateSchema().addColumn("c", Types.LongType.get()).commit();
            default -> table.manageSnapshots().rollbackTo(first).commit();
        }

        assertCommitFails("LAKEHOUSE_COMMIT_CONFLICT", reason);
        assertThat(fixture.rows()).doesNotContain("1:1");
        assertNoOrphans();
    }

    @Test
    void twoTablesThatLoseARaceForOneBothTryAgain() {
        stageBoth();
        fixture.onNextSwap(swap -> {
            fixture.table(OTHER).newAppend().commit();
            boolean swapped = swap.getAsBoolean();
            assertThat(fixture.rows()).isEmpty();
            return swapped;
        });

        commit();

        assertBothCommitted();
        assertNoOrphans();
    }

    @Test
    void aConflictInOneTableCommitsNeither() {
        stageBoth();
        fixture.catalog().unregister(OTHER);

        assertCommitFails("LAKEHOUSE_COMMIT_CONFLICT", "s.u");
        assertThat(fixture.rows()).isEmpty();
        assertNoOrphans();
    }

    @Test
    void aLostReplyIsMadeUpForByLooking() {
        stageBoth();
        fixture.onNextSwap(swap -> {
            assertThat(swap.getAsBoolean()).isTrue();
            throw new IllegalStateException("no reply");
        });

        commit();

        assertBothCommitted();
        assertNoOrphans();
    }

    @Test
    void anUnknownOutcomeKeepsAllThatALateCommitNeeds() {
        stageBoth();
        List<Runnable> late = new ArrayList<>();
        fixture.onNextSwap(swap -> {
            late.add(() -> assertThat(swap.getAsBoolean()).isTrue());
            throw new IllegalStateException("no reply");
        });

        assertCommitFails("LAKEHOUSE_COMMIT_OUTCOME_UNKNOWN", "no reply");
        late.forEach(Runnable::run);

        assertBothCommitted();
    }

    @Test
    void aWriteThatIsUnderWayKeepsOutOtherWritesAndTheCommit() {
        create(Map.of());
        insert(NAME, 1);
        writable(NAME);

        assertThatThrownBy(() -> transaction.beginChange(
                        NAME,
                        fixture.format(),
                        transaction.changes(),
                        fixture.contextOn(query -> fixture.context().storage()).build()))
                .hasMessageContaining("while another statement");
        assertCommitFails("NOT_SUPPORTED", "had not finished");
        assertThat(fixture.rows()).isEmpty();
        assertNoOrphans();
    }

    private void create(Map<String, Object> properties) {
        fixture = new WriteFixture(warehouse, properties);
    }

    private void stageBoth() {
        create(Map.of());
        fixture.create(OTHER, Map.of());
        insert(NAME, 1);
        insert(OTHER, 2);
    }

    private void assertBothCommitted() {
        assertThat(fixture.rows()).containsExactly("1:0");
        assertThat(fixture.rows(OTHER)).containsExactly("2:0");
    }

    private WritableTable writable(SchemaTableName name) {
        transaction.join(name, () -> fixture.open(name, fixture.context()).beginTransaction(name));
        transaction.beginChange(name, fixture.format(), transaction.changes(), fixture.context());
        return transaction.find(name).orElseThrow().table(fixture.context()).writable(name, selection);
    }

    private String insert(SchemaTableName name, long... ids) {
        return stage(name, WriteKind.INSERT, statement -> Arrays.stream(ids).forEach(id -> statement.append(id, 0)))
                .get(0)
                .toString();
    }

    private void merge(Consumer<WriteFixture.Statement> rows) {
        stage(NAME, WriteKind.MERGE, rows);
    }

    private List<Location> stage(SchemaTableName name, WriteKind kind, Consumer<WriteFixture.Statement> rows) {
        WriteFixture.Statement statement = fixture.new Statement(writable(name).write(kind));
        statements.add(statement);
        rows.accept(statement);
        return statement.stageIn(transaction);
    }

    private void truncate() {
        writable(NAME).truncate();
        transaction.endChange(Optional.empty());
    }

    private void commit() {
        try {
            transaction.commit(name -> reads);
        } finally {
            end();
        }
    }

    private void end() {
        statements.forEach(WriteFixture.Statement::end);
        transaction.end();
    }

    private void assertCommitFails(String code, String reason) {
        assertThatThrownBy(this::commit)
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        PrestoException.class,
                        failure -> assertThat(failure.getErrorCode().getName()).isEqualTo(code));
    }

    private void assertNoOrphans() {
        Table table = fixture.table();
        List<String> used = new ArrayList<>(ReachableFileUtil.metadataFileLocations(table, true));
        for (Snapshot snapshot : table.snapshots()) {
            used.add(snapshot.manifestListLocation());
            snapshot.allManifests(table.io()).forEach(manifest -> used.add(manifest.path()));
            SnapshotChanges changes =
                    SnapshotChanges.builderFor(table).snapshot(snapshot).build();
            changes.addedDataFiles().forEach(file -> used.add(file.location()));
            changes.addedDeleteFiles().forEach(file -> used.add(file.location()));
        }
        assertThat(fixture.files()).map(Path::toString).hasSameElementsAs(used);
    }
}
