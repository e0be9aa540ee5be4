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
}
