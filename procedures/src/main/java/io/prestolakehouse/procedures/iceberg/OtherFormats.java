package io.prestolakehouse.procedures.iceberg;

import com.facebook.presto.spi.SchemaTableName;
import com.google.inject.Inject;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.table.TableErrors;
import io.prestolakehouse.core.table.TableFormats;
import io.prestolakehouse.core.table.TableView;
import io.prestolakehouse.core.write.WritableTable;
import java.util.Optional;

/** Lets a procedure that was made for Iceberg hand a table of another format to that format. */
final class OtherFormats {
    private final TableCatalog catalog;
    private final TableFormats formats;

    @Inject
    OtherFormats(TableCatalog catalog, TableFormats formats) {
        this.catalog = catalog;
        this.formats = formats;
    }

    /** Empty for an Iceberg table, and where there is no table. */
    Optional<WritableTable> writable(SchemaTableName name) {
        return catalog.findTable(name)
                .filter(entry -> !entry.format().equals(EmbeddedCatalog.NATIVE_FORMAT))
                .map(entry -> TableErrors.writing(
                        name,
                        () -> formats.named(entry.format()).open(name, entry).writable(name, TableView.CURRENT)));
    }
}
