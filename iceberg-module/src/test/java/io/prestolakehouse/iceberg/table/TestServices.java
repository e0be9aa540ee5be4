package io.prestolakehouse.iceberg.table;

import io.prestolakehouse.catalogs.sharing.Footprints;
import io.prestolakehouse.catalogs.sharing.SharingConfig;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.iceberg.data.DataSinks;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.encryption.KeyService;
import io.prestolakehouse.iceberg.protocol.CommitProtocolFactory;
import io.prestolakehouse.storage.cache.MetadataCache;
import io.prestolakehouse.testing.context.TestInjector;
import java.util.Optional;

/** The services of a catalog with default settings and no keys. */
public final class TestServices {
    private TestServices() {}

    public static IcebergServices of(CommitProtocolFactory protocols) {
        return new IcebergServices(
                new IcebergConfig(),
                TestInjector.create(MetadataCache.class),
                TestInjector.create(DataFiles.class),
                TestInjector.create(DataSinks.class),
                protocols,
                new TableLocks(),
                new SharedDeletes(),
                new Footprints(new SharingConfig()),
                new KeyService(Optional::empty));
    }
}
