package io.prestolakehouse.hudi.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.hudi.OtherEngine;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.hudi.transaction.SteppedTransaction.Row;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactions under schema-on-read. */
class ChangedColumnsTest extends SteppedTable {
    @ParameterizedTest
    @CsvSource({"6, mor", "9, mor", "9, cow"})
    void statementsFindOldAndStagedValuesByTheirIds(int version, String type) throws Exception {
        write(creation(Map.of("table_version", version, "table_type", type, "primary_key", List.of("id"))), 1, 0);
        write(insert(), 1, 10);
        write(insert(), 2, 20);
        rename("n", "ts");
        table().addColumn(Field.optional(Field.NO_ID, "n", DataType.LONG), List.of());

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            transaction.update(Set.of("n"), row -> new Row(row.id(), 0, row.ts(), row.ts() + 1));
            transaction.update(Set.of("n"), row -> row.id() == 2 ? new Row(2, 0, row.ts(), row.n() + 1) : row);
            assertThat(transaction.rows()).containsExactlyInAnyOrder(new Row(1, 0, 10, 11), new Row(2, 0, 20, 22));
            transaction.commit();
        }

        assertThat(OtherEngine.rows(writeContext, "")).isEqualTo(Map.of(1L, 11L, 2L, 22L));
    }

    @Test
    void aChangeOfColumnsFailsAnOpenTransaction() throws Exception {
        write(creation(), 1, 10);

        try (SteppedTransaction transaction = new SteppedTransaction(this)) {
            transaction.insert(new Row(2, 0, 0, 20));
            rename("n", "ts");
            rename("ts", "n");
            assertThatThrownBy(transaction::commit).hasMessageContaining("columns were changed meanwhile");
        }

        assertThat(OtherEngine.rows(writeContext, "")).isEqualTo(Map.of(1L, 10L));
    }

    private WritableTable table() {
        return open().writable(NAME, TableSelection.CURRENT);
    }

    private void rename(String name, String newName) {
        table().renameColumn(writeContext.latestReader().schema().column(name), newName);
    }
}
