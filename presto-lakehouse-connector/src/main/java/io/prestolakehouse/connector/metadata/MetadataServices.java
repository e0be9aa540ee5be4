package io.prestolakehouse.connector.metadata;

import com.google.inject.Inject;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.catalog.Views;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.table.TableFormats;

/** What answering Presto's questions needs, besides a transaction. */
public record MetadataServices(
        TableCatalog catalog,
        Views views,
        TableFormats formats,
        PrestoTypes types,
        DataFiles files,
        Storage storage,
        NewTableConfig newTables) {
    @Inject
    public MetadataServices {
        // A default that is no format stops the catalog from starting.
        formats.named(newTables.getDefaultType());
    }
}
