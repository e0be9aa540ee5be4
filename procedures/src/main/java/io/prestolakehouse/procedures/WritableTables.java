package io.prestolakehouse.procedures;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.TableNotFoundException;
import com.google.inject.Inject;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.table.Table;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.core.table.TableFormats;
import io.prestolakehouse.core.table.TableView;
import io.prestolakehouse.core.write.WritableTable;

/** Finds the tables for procedures that work on any format. */
record WritableTables(TableCatalog catalog, TableFormats formats) {
    @Inject
    WritableTables {}

    /** Fails if there is no such table, or if it cannot be changed. */
    WritableTable open(SchemaTableName name) {
        TableEntry entry = catalog.findTable(name)
                .orElseThrow(() -> new TableNotFoundException(name))
                .requireReadable(name);
        Table table =
                TableErrors.reading(name, () -> formats.named(entry.format()).open(name, entry));
        return TableErrors.writing(name, () -> table.writable(name, TableView.CURRENT));
    }
}
