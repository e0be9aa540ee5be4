package io.prestolakehouse.iceberg;

import com.google.inject.Inject;
import io.prestolakehouse.core.cache.MetadataCache;
import io.prestolakehouse.core.catalog.SharingConfig;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.iceberg.commit.TableLocks;
import io.prestolakehouse.iceberg.data.DataSinks;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;

/** What the parts of this module need from outside it. */
public record IcebergServices(
        IcebergConfig config,
        Storage storage,
        MetadataCache cache,
        TableCatalog catalog,
        DataFiles files,
        DataSinks sinks,
        TableLocks locks,
        SharedDeletes sharedDeletes,
        SharingConfig sharing) {
    @Inject
    public IcebergServices {}

    /** For reading what a table's metadata names. Iceberg never writes a file twice, so all of it can be cached. */
    Storage cachedStorage() {
        return cache.storage(location -> true);
    }
}
