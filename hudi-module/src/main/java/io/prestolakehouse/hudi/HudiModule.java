package io.prestolakehouse.hudi;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import io.prestolakehouse.core.table.TableFormat;
import io.prestolakehouse.hudi.commit.WriteServices;
import io.prestolakehouse.hudi.lock.LockConfig;
import io.prestolakehouse.hudi.lock.Locks;

/** Adds Hudi to a catalog's table formats. */
public final class HudiModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(HudiConfig.class);
        binder.bind(SliceReaders.class).in(Scopes.SINGLETON);
        configBinder(binder).bindConfig(LockConfig.class);
        binder.bind(Locks.class).in(Scopes.SINGLETON);
        binder.bind(WriteServices.class).in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, TableFormat.class)
                .addBinding()
                .to(HudiFormat.class)
                .in(Scopes.SINGLETON);
    }
}
