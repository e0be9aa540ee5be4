package io.prestolakehouse.storage;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Key;
import com.google.inject.Module;
import com.google.inject.Provider;
import com.google.inject.Provides;
import com.google.inject.Scopes;
import com.google.inject.Singleton;
import com.google.inject.multibindings.MapBinder;
import com.google.inject.name.Named;
import com.google.inject.name.Names;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageGrants;
import io.prestolakehouse.storage.object.ObjectStorage;
import io.prestolakehouse.storage.s3.S3Config;
import io.prestolakehouse.storage.s3.S3Store;

/** Binds the remote stores to their schemes. None makes a client before its first request. */
public final class StoresModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(S3Config.class);
        binder.bind(S3Store.class).in(Scopes.SINGLETON);
        serve(binder, "s3", "s3a", "s3n");
    }

    @Provides
    @Singleton
    @Named("s3")
    static Storage s3(S3Store store, Provider<StorageGrants> grants) {
        return new ObjectStorage(store, location -> grants.get().find(location));
    }

    /** The first scheme names the store. */
    private static void serve(Binder binder, String... schemes) {
        for (String scheme : schemes) {
            MapBinder.newMapBinder(binder, String.class, Storage.class)
                    .addBinding(scheme)
                    .to(Key.get(Storage.class, Names.named(schemes[0])));
        }
    }
}
