package io.prestolakehouse.procedures;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import io.prestolakehouse.procedures.hudi.HudiProceduresModule;
import io.prestolakehouse.procedures.iceberg.IcebergProceduresModule;

/** Lists the procedures. */
public final class ProceduresModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(Procedures.class).in(Scopes.SINGLETON);
        binder.bind(SecondNames.class);
        binder.bind(WritableTables.class);
        configBinder(binder).bindConfig(CleanupConfig.class);
        Multibinder<SystemProcedure> procedures = Multibinder.newSetBinder(binder, SystemProcedure.class);
        procedures.addBinding().to(RegisterTable.class);
        procedures.addBinding().to(UnregisterTable.class);
        procedures.addBinding().to(SetTableProperty.class);
        procedures.addBinding().to(ExpireSnapshots.class);
        binder.install(new IcebergProceduresModule());
        binder.install(new HudiProceduresModule());
    }
}
