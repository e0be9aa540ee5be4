package io.prestolakehouse.iceberg;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import io.prestolakehouse.core.table.TableFormat;

/** Adds Iceberg to the connector's formats. */
public final class IcebergModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(IcebergConfig.class);
        binder.bind(IcebergFormat.class).in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, TableFormat.class).addBinding().to(IcebergFormat.class);
    }
}
