package io.prestolakehouse.hudi.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.MoreCollectors;
import io.prestolakehouse.hudi.OtherEngine;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.hudi.commit.HudiExpiry;
import io.prestolakehouse.hudi.context.NewLog;
import io.prestolakehouse.hudi.ddl.TableDefinition;
import io.prestolakehouse.hudi.transaction.SteppedTransaction.Row;
import io.prestolakehouse.runtime.commit.PendingWrite;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.RowWriter;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.Option;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a transaction ends, and what others may do meanwhile. */
class StagedCommitTest extends SteppedTable {
    @ParameterizedTest
    @CsvSource({"cow, 9", "mor, 6", "mor, 9"})
    void aRowIsInsertedUpdatedDeletedAndInsertedAgain(String type, int version) throws Exception {
        create(type, version, Map.of("ordering_field", "n"));

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            // The table has the first of these keys, and lacks the second.
            transaction.insert(row(1, 20), row(3, 20));
            transaction.update(Set.of("n"), old -> old.id() == 2 ? old : row(old.id(), 30));
            transaction.insert(row(1, 25), row(3, 25));
            assertThat(transaction.rows()).containsExactlyInAnyOrder(row(1, 30), row(2, 10), row(3, 30));
            transaction.delete(old -> old.id() != 2);
            assertThat(transaction.rows()).containsExactly(row(2, 10));
            transaction.insert(row(1, 5), row(3, 5));
            transaction.commit();
        }

        assertCommitted(2, row(1, 5), row(2, 10), row(3, 5));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void oneLogHoldsTheChangesOfSeveralStatements(int version) throws Exception {
        try (OtherEngine hudi = new OtherEngine(writeContext, version, true)) {
            hudi.insert(Map.of(1L, 0L, 2L, 0L, 3L, 0L, 4L, 0L, 5L, 0L));
            hudi.delete(5);
            assertThat(hasPositions()).isEqualTo(version == 9);

            try (SteppedTransaction transaction = new SteppedTransaction(this)) {
                transaction.delete(old -> old.id() == 1);
                transaction.insert(row(2, 1), row(3, 1), row(4, 1));
                transaction.merge(old -> old.id() == 2 ? Optional.empty() : Optional.of(old), List.of(row(3, 2)));
                assertThat(SteppedTransaction.rows(
                                this,
                                transaction
                                        .view()
                                        .snapshot(new TableSelection(Optional.empty(), false, Optional.of("ro"))),
                                TableFilter.ALL_ROWS))
                        .hasSize(5)
                        .allMatch(row -> row.n() == 0);
                transaction.commit();
            }

            assertThat(assertCommitted(3, row(3, 2), row(4, 1)).lastWrites())
                    .singleElement()
                    .satisfies(write -> {
                        assertThat(write.getPath()).contains(".log.");
                        assertThat(List.of(write.getNumInserts(), write.getNumUpdateWrites(), write.getNumDeletes()))
                                .containsExactly(0L, 2L, 2L);
                    });
            hudi.compact(hudi.client.scheduleCompaction(Option.empty()).get());
            assertThat(hudi.rows()).isEqualTo(Map.of(3L, 2L, 4L, 1L));
        }
    }

    @Test
    void aTruncateTakesCommittedAndStagedRows() throws Exception {
        create("mor", 9, Map.of());

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            transaction.insert(row(1, 20), row(3, 20));
            transaction.truncate();
            assertThat(transaction.rows()).isEmpty();
            transaction.insert(row(1, 30));
            transaction.commit();
        }

        assertCommitted(2, row(1, 30));
    }

    @ParameterizedTest
    @CsvSource({"cow, 9", "mor, 6"})
    void aRollbackLeavesNoFileEvenOfARunningStatement(String type, int version) throws Exception {
        create(type, version, Map.of());
        List<String> before = allFiles();
        RowWriter late;

        try (SteppedTransaction transaction = changeTwice()) {
            PendingWrite running = transaction.begin(
                    transaction.view().writable(NAME, TableSelection.CURRENT).write(WriteKind.INSERT));
            transaction.append(running, List.of(row(2, 40)));
            late = writer(running, 9, 0);
        }

        assertThatThrownBy(late::finish).isInstanceOf(PrestoException.class);
        assertThat(allFiles()).isEqualTo(before);
    }

    @Test
    void aTransactionThatChangesNoRowMakesNoCommit() throws Exception {
        create("cow", 9, Map.of());
        List<String> before = allFiles();

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            transaction.insert(row(3, 0));
            transaction.delete(old -> old.id() == 3);
            transaction.commit();
        }

        assertThat(allFiles()).isEqualTo(before);
    }

    @Test
    void theNextWriterClearsWhatADeadCoordinatorLeft() throws Exception {
        create("mor", 9, Map.of());
        try (SteppedTransaction unused = changeTwice()) {
            expireHeartbeat(unfinishedInstant());

            write(insert(), 7, 0);

            assertCommitted(2, row(1, 10), row(2, 10), row(7, 0));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void hudiRollsBackWhatADeadCoordinatorLeft(int version) throws Exception {
        try (OtherEngine hudi = new OtherEngine(writeContext, version, false)) {
            hudi.insert(Map.of(1L, 10L, 2L, 10L));
            try (SteppedTransaction transaction = changeTwice()) {
                String instant = unfinishedInstant();
                expireHeartbeat(instant);

                assertThat(hudi.client.rollbackFailedWrites(writeContext.metaClient()))
                        .isTrue();

                assertThat(hudi.rows()).isEqualTo(Map.of(1L, 10L, 2L, 10L));
                assertThat(allFiles()).noneMatch(file -> !file.startsWith(".hoodie/") && file.contains(instant));
                assertThatThrownBy(() -> transaction.delete(old -> true))
                        .hasMessageContaining("rolled back its unfinished commit");
                assertThatThrownBy(transaction::commit).hasMessageContaining("rolled back its unfinished commit");
            }
            assertCommitted(1, row(1, 10), row(2, 10));
        }
    }

    @ParameterizedTest
    @CsvSource({"cow, 9", "mor, 6"})
    void othersWriteBetweenItsStatementsAndStayUnseen(String type, int version) throws Exception {
        create(type, version, Map.of());

        try (SteppedTransaction transaction = changeTwice()) {
            write(insert(), 7, 0);
            transaction.insert(row(2, 40));
            assertThat(transaction.rows()).containsExactlyInAnyOrder(row(1, 30), row(2, 40), row(3, 30));
            transaction.commit(equal("id", 2));
        }

        assertCommitted(3, row(1, 30), row(2, 40), row(3, 30), row(7, 0));
    }

    @Test
    void theCommitChecksWhatEveryStatementReadAndWrote() throws Exception {
        create("mor", 9, Map.of());
        try (SteppedTransaction transaction = changeTwice()) {
            write(insert(), 7, 0);
            assertThatThrownBy(() -> transaction.commit(equal("id", 7))).hasMessageContaining("added or changed rows");
        }
        try (SteppedTransaction transaction = changeTwice()) {
            write(insert(), 2, 11);
            assertThatThrownBy(transaction::commit).hasMessageContaining("changed file group");
        }
        try (SteppedTransaction transaction = changeTwice()) {
            write(insert(), 3, 0);
            assertThatThrownBy(transaction::commit).hasMessageContaining("added one of the same keys");
        }

        assertCommitted(4, row(1, 10), row(2, 11), row(3, 0), row(7, 0));
    }

    @Test
    void keysAreLookedUpInTheTableAsItWasOpened() throws Exception {
        create("cow", 9, Map.of());

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            delete(1);
            transaction.insert(row(1, 20));
            assertThat(transaction.rows()).containsExactlyInAnyOrder(row(1, 20), row(2, 10));
            assertThatThrownBy(transaction::commit).hasMessageContaining("changed file group");
        }

        assertCommitted(2, row(2, 10));
    }

    @Test
    void queriesDoNotCountUnderSnapshotIsolation() throws Exception {
        create("cow", 9, Map.of());
        open().writable(NAME, TableSelection.CURRENT).setRawProperty("write.merge.isolation-level", "snapshot");

        try (SteppedTransaction transaction = changeTwice()) {
            write(insert(), 7, 0);
            transaction.commit(TableFilter.ALL_ROWS);
        }

        assertCommitted(3, row(1, 30), row(2, 10), row(3, 30), row(7, 0));
    }

    @Test
    void itsLogFollowsACompactionBetweenItsStatements() throws Exception {
        try (OtherEngine hudi = new OtherEngine(writeContext, 9, true)) {
            hudi.log(hudi.insert(Map.of(1L, 10L, 2L, 10L, 4L, 10L)), 4, 11);

            try (SteppedTransaction transaction = changeTwice()) {
                hudi.compact(hudi.client.scheduleCompaction(Option.empty()).get());
                transaction.insert(row(2, 40));
                transaction.commit(TableFilter.ALL_ROWS);
            }

            assertCommitted(4, row(1, 30), row(2, 40), row(3, 30), row(4, 11));
        }
    }

    @Test
    void itCanBeATablesFirstCommit() throws Exception {
        new OtherEngine(writeContext, 9, false).close();

        try (SteppedTransaction transaction = changeTwice()) {
            transaction.delete(old -> old.id() == 1);
            transaction.commit();
        }

        assertCommitted(1, row(3, 30));
    }

    /** Under table version 6 the new log is named after the slice, so every listing has it. */
    @Test
    void aStatementDoesNotSeeItsOwnLog() {
        create("mor", 6, Map.of());

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            transaction.insert(row(3, 0));
            Snapshot before = transaction.view().snapshot(TableSelection.CURRENT);
            transaction.insert(row(1, 20));

            assertThat(SteppedTransaction.rows(this, before, TableFilter.ALL_ROWS))
                    .containsExactlyInAnyOrder(row(1, 10), row(2, 10), row(3, 0));
        }
    }

    @Test
    void aStagedSliceIsReadForARowThatLiesInAnotherValuesDirectory() throws Exception {
        try (OtherEngine hudi = new OtherEngine(writeContext, 9, false, "0")) {
            hudi.log(hudi.insert(Map.of(1L, 0L, 2L, 0L)), 1, 5);

            try (SteppedTransaction transaction = new SteppedTransaction(this)) {
                transaction.delete(old -> old.id() == 2);

                assertThat(SteppedTransaction.rows(
                                this, transaction.view().snapshot(TableSelection.CURRENT), equal("n", 5)))
                        .containsExactly(row(1, 5));
            }
        }
    }

    @Test
    void aCommitThatIsCancelledAtItsLastStepLeavesNothing() throws Exception {
        create("mor", 9, Map.of());

        try (SteppedTransaction transaction = changeTwice()) {
            transaction.cancelled = true;
            assertThatThrownBy(transaction::commit).isInstanceOf(PrestoException.class);
        }

        assertCommitted(1, row(1, 10), row(2, 10));
    }

    @Test
    void anEndWhileTheFirstWriteTakesTheLockLeavesNoInstant() throws Exception {
        create("cow", 9, Map.of());
        List<String> before = allFiles();
        SteppedTransaction transaction = new SteppedTransaction(this);
        storage.whenListingHeartbeats = transaction::close;

        assertThatThrownBy(() -> transaction.insert(row(3, 0))).isInstanceOf(PrestoException.class);

        assertThat(allFiles()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"cow, 9", "mor, 6"})
    void orphanRemovalAndExpiryLeaveItWhole(String type, int version) throws Exception {
        create(type, version, Map.of());
        Instant future = Instant.now().plusSeconds(3600);
        try (SteppedTransaction transaction = changeTwice()) {
            write(insert(), 7, 0);
            write(insert(), 7, 1);
            writable().planOrphanRemoval(future, Map.of()).run();
            new HudiExpiry(writeContext, future, 1).run();
            transaction.insert(row(2, 40));
            transaction.commit();
        }
        assertCommitted(4, row(1, 30), row(2, 40), row(3, 30), row(7, 1));
    }

    @Test
    void aRollbackOfItsRowsOrAChangeOfColumnsIsAConflict() throws Exception {
        create("mor", 9, Map.of());
        String first = writeContext.snapshot().timeline().activeCommits().get(0).instant();
        write(insert(), 2, 11);
        try (SteppedTransaction transaction = changeTwice()) {
            writable().rollBackTo(Version.name(first, false));
            // A COMMIT turns these last words into "the transaction".
            assertThatThrownBy(transaction::commit)
                    .hasMessageContaining("changed file group")
                    .hasMessageEndingWith("run the statement again");
        }
        try (SteppedTransaction transaction = changeTwice()) {
            writable().addColumn(Field.optional(3, "added", DataType.LONG), List.of());
            assertThatThrownBy(transaction::commit).hasMessageContaining("columns were changed");
        }
        assertCommitted(4, row(1, 10), row(2, 10));
    }

    @Test
    void anUnknownOutcomeKeepsTheFilesUntilTheCommitIsKnownToBeDead() throws Exception {
        create("mor", 9, Map.of());
        String instant;
        try (SteppedTransaction transaction = changeTwice()) {
            instant = unfinishedInstant();
            storage.whenAsked = location -> {
                if (location.matches(".*/t/\\.hoodie/timeline/" + instant + "_.*")) {
                    throw new UncheckedIOException(new IOException("no answer"));
                }
            };
            assertThatThrownBy(transaction::commit).hasMessageContaining("may still arrive");
        }
        storage.whenAsked = location -> {};
        assertThat(allFiles())
                .filteredOn(file -> !file.startsWith(".hoodie/") && file.contains(instant))
                .hasSize(2);

        expireHeartbeat(instant);
        write(insert(), 7, 0);

        assertCommitted(2, row(1, 10), row(2, 10), row(7, 0));
    }

    private WritableTable writable() {
        return open().writable(NAME, TableSelection.CURRENT);
    }

    /** With the ids 1 and 2 in one file group. */
    private void create(String type, int version, Map<String, Object> more) {
        Map<String, Object> properties = new HashMap<>(more);
        properties.putAll(
                Map.of("primary_key", List.of("id"), "table_type", type, TableDefinition.TABLE_VERSION, version));
        PendingWrite creation = creation(properties);
        creation.commit(writer(creation, List.of(1L, 2L), 10).finish().fragments(), List.of());
        creation.end();
    }

    /** It has superseded files of its own, in an old file group and in a new one. */
    private SteppedTransaction changeTwice() {
        SteppedTransaction transaction = new SteppedTransaction(this);
        transaction.insert(row(1, 20), row(3, 20));
        transaction.insert(row(1, 30), row(3, 30));
        return transaction;
    }

    private LibraryView assertCommitted(int commits, Row... rows) throws Exception {
        LibraryView hudi = new LibraryView(this);
        assertThat(hudi.rows()).containsExactlyInAnyOrder(rows);
        assertThat(hudi.commits()).isEqualTo(commits);
        hudi.assertSound();
        assertThat(SteppedTransaction.rows(this, writeContext.snapshot(), TableFilter.ALL_ROWS))
                .containsExactlyInAnyOrder(rows);
        return hudi;
    }

    private boolean hasPositions() throws Exception {
        HoodieWriteStat write = new LibraryView(this).lastWrites().get(0);
        try (NewLog log = new NewLog(
                writeContext.tableStorage(),
                write.getPath(),
                write.getFileSizeInBytes(),
                HoodieSchema.parse(writeContext.latestReader().schema().avro()))) {
            return !log.next().getRecordPositions().isEmpty();
        }
    }

    private String unfinishedInstant() {
        return writeContext.snapshot().timeline().unfinishedWrites().collect(MoreCollectors.onlyElement());
    }

    private List<String> allFiles() throws IOException {
        return LibraryView.files(warehouse.resolve("t"));
    }

    private TableFilter equal(String column, long value) {
        ValueRange range = ValueRange.closed(Value.of(value), Value.of(value));
        return new TableFilter(List.of(new TableFilter.Condition(
                writeContext.latestReader().schema().column(column), new ColumnFilter(List.of(range), false))));
    }

    private static Row row(long id, long n) {
        return new Row(id, 0, 0, n);
    }
}
