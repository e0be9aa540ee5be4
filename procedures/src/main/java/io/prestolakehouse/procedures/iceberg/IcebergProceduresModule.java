package io.prestolakehouse.procedures.iceberg;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.Multibinder;
import io.prestolakehouse.core.cache.MetadataCache;
import io.prestolakehouse.procedures.SystemProcedure;
import java.util.List;

/** Lists the procedures that work on Iceberg tables alone. */
public final class IcebergProceduresModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(CleanupConfig.class);
        binder.bind(OtherFormats.class);
        Multibinder<SystemProcedure> procedures = Multibinder.newSetBinder(binder, SystemProcedure.class);
        List.of(
                        RollbackToSnapshot.class,
                        RollbackToTimestamp.class,
                        SetCurrentSnapshot.class,
                        FastForward.class,
                        CreateBranch.class,
                        DropBranch.class,
                        CreateTag.class,
                        DropTag.class,
                        SetTableProperty.class,
                        WidenColumn.class,
                        RewriteManifests.class,
                        ExpireSnapshots.class,
                        RemoveOrphanFiles.class)
                .forEach(procedure -> procedures.addBinding().to(procedure));
        for (String name : List.of("invalidate_statistics_file_cache", "invalidate_manifest_file_cache")) {
            procedures.addBinding().toInstance(new InvalidateCache(name, binder.getProvider(MetadataCache.class)));
        }
    }
}
