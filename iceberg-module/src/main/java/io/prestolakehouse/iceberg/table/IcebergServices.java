package io.prestolakehouse.iceberg.table;

import com.google.inject.Inject;
import io.prestolakehouse.catalogs.sharing.Footprints;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.iceberg.data.DataSinks;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.encryption.KeyService;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.CommitProtocolFactory;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.storage.cache.MetadataCache;

/** The configuration, caches and locks that all Iceberg tables of one connector instance share. None acts for a user. */
public record IcebergServices(
        IcebergConfig config,
        MetadataCache cache,
        DataFiles files,
        DataSinks sinks,
        CommitProtocolFactory protocols,
        TableLocks locks,
        SharedDeletes sharedDeletes,
        Footprints footprints,
        KeyService keys) {
    @Inject
    public IcebergServices {}

    /** For a commit that does not reach the catalog in the usual way. */
    public IcebergServices committingBy(CommitProtocol protocol) {
        return new IcebergServices(
                config, cache, files, sinks, context -> protocol, locks, sharedDeletes, footprints, keys);
    }

    /** For reading what a table's metadata names. Iceberg never writes a file twice, so all of it can be cached. */
    Storage cachedStorage(QueryContext context) {
        return cache.storage(location -> true, context);
    }
}
