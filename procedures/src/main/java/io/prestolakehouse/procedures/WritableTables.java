package io.prestolakehouse.procedures;

import com.facebook.presto.spi.SchemaTableName;
import com.google.inject.Inject;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.schema.DataType;
import java.util.function.BiConsumer;

/** Finds the tables for procedures that work on any format. */
record WritableTables(TableFormats formats) {
    @Inject
    WritableTables {}

    /** Fails if there is no such table, or if it cannot be changed. */
    WritableTable open(SchemaTableName name, QueryContext context) {
        Table table = find(name, context);
        return TableErrors.writing(name, () -> table.writable(name, TableSelection.CURRENT));
    }

    Table find(SchemaTableName name, QueryContext context) {
        return formats.open(name, TableEntry.require(name, context.catalog().findTable(name)), context);
    }

    /** Hands out the table with the columns that it had when it was opened. */
    void alter(SchemaTableName name, QueryContext context, BiConsumer<WritableTable, DataType.Struct> alteration) {
        Table table = find(name, context);
        TableErrors.change(
                name,
                () -> alteration.accept(
                        table.writable(name, TableSelection.CURRENT),
                        table.snapshot(TableSelection.CURRENT).schema()));
    }
}
