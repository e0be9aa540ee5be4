package io.prestolakehouse.iceberg.procedures;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.Multibinder;
import io.prestolakehouse.iceberg.load.Imports;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.storage.cache.MetadataCache;
import java.util.List;

/** Lists the procedures that work on Iceberg tables alone. */
public final class IcebergProceduresModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(Imports.class);

        Multibinder<SystemProcedure> procedures = Multibinder.newSetBinder(binder, SystemProcedure.class);
        List.of(
                        SetCurrentSnapshot.class,
                        FastForward.class,
                        CherrypickSnapshot.class,
                        CreateBranch.class,
                        DropBranch.class,
                        ImportTable.class,
                        AddFiles.class,
                        Migrate.class,
                        RelocateTable.class,
                        RewriteManifests.class)
                .forEach(procedure -> procedures.addBinding().to(procedure));

        for (String name : List.of("invalidate_statistics_file_cache", "invalidate_manifest_file_cache")) {
            procedures.addBinding().toInstance(new InvalidateCache(name, binder.getProvider(MetadataCache.class)));
        }
    }
}
