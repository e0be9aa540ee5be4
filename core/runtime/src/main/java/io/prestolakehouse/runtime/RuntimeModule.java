package io.prestolakehouse.runtime;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.MapBinder;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.scan.DataInputs;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.procedure.CleanupConfig;
import io.prestolakehouse.runtime.procedure.UpkeepConfig;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.context.StorageFactory;
import io.prestolakehouse.storage.ConfinedStorageFactory;
import io.prestolakehouse.storage.LocationsConfig;
import io.prestolakehouse.storage.ReadAheadPool;
import io.prestolakehouse.storage.RoutingStorageFactory;
import io.prestolakehouse.storage.cache.DataCacheConfig;
import io.prestolakehouse.storage.cache.DiskCache;
import io.prestolakehouse.storage.cache.FileStatusCache;
import io.prestolakehouse.storage.cache.FooterCache;
import io.prestolakehouse.storage.cache.MetadataCache;
import io.prestolakehouse.storage.cache.MetadataCacheConfig;
import io.prestolakehouse.storage.cache.NodeCaches;

/** Binds what all formats share. */
public final class RuntimeModule implements Module {
    @Override
    public void configure(Binder binder) {
        MapBinder.newMapBinder(binder, String.class, StorageFactory.class);
        configBinder(binder).bindConfig(LocationsConfig.class);
        binder.bind(RoutingStorageFactory.class).in(Scopes.SINGLETON);
        binder.bind(ReadAheadPool.class).in(Scopes.SINGLETON);
        binder.bind(StorageFactory.class).to(ConfinedStorageFactory.class).in(Scopes.SINGLETON);

        configBinder(binder).bindConfig(MetadataCacheConfig.class);
        binder.bind(FileStatusCache.class).in(Scopes.SINGLETON);
        binder.bind(MetadataCache.class).in(Scopes.SINGLETON);
        configBinder(binder).bindConfig(DataCacheConfig.class);
        binder.bind(DiskCache.class).in(Scopes.SINGLETON);
        binder.bind(NodeCaches.class);
        binder.bind(FooterCache.class).in(Scopes.SINGLETON);
        binder.bind(DataInputs.class).in(Scopes.SINGLETON);
        binder.bind(DataFiles.class).in(Scopes.SINGLETON);
        binder.bind(TableFormats.class).in(Scopes.SINGLETON);
        configBinder(binder).bindConfig(CleanupConfig.class);
        configBinder(binder).bindConfig(UpkeepConfig.class);
        binder.bind(UpkeepTurns.class).in(Scopes.SINGLETON);
    }
}
