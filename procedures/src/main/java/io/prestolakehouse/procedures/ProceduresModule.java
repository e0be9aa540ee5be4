package io.prestolakehouse.procedures;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import io.prestolakehouse.procedures.rewrite.ClusterTable;
import io.prestolakehouse.procedures.rewrite.CompactTable;
import io.prestolakehouse.procedures.rewrite.CopyTable;
import io.prestolakehouse.procedures.rewrite.EraseHistory;
import io.prestolakehouse.procedures.rewrite.RewriteDataFiles;
import io.prestolakehouse.procedures.rewrite.WorkerProcedure;
import io.prestolakehouse.spi.procedure.SystemProcedure;

/** Lists the procedures that serve every format. Each format adds its own to the same set. */
public final class ProceduresModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(Procedures.class).in(Scopes.SINGLETON);
        binder.bind(RegistrationCheck.class);
        binder.bind(WritableTables.class);
        binder.bind(ExpireSnapshots.class);
        Multibinder<SystemProcedure> procedures = Multibinder.newSetBinder(binder, SystemProcedure.class);
        procedures.addBinding().to(RegisterTable.class);
        procedures.addBinding().to(UnregisterTable.class);
        procedures.addBinding().to(SetTableProperty.class);
        procedures.addBinding().to(UnsetTableProperty.class);
        procedures.addBinding().to(WidenColumn.class);
        procedures.addBinding().to(AddField.class);
        procedures.addBinding().to(RenameField.class);
        procedures.addBinding().to(DropField.class);

        procedures.addBinding().to(ExpireSnapshots.class);
        Multibinder<WorkerProcedure> onWorkers = Multibinder.newSetBinder(binder, WorkerProcedure.class);
        onWorkers.addBinding().to(CopyTable.class);
        onWorkers.addBinding().toInstance(new ClusterTable());
        onWorkers.addBinding().toInstance(new RewriteDataFiles());
        onWorkers.addBinding().toInstance(new CompactTable());
        onWorkers.addBinding().to(EraseHistory.class);
        procedures.addBinding().to(RemoveOrphanFiles.class);
        procedures.addBinding().to(RollbackToSnapshot.class);
        procedures.addBinding().to(RollbackToTimestamp.class);
        procedures.addBinding().to(CreateTag.class);
        procedures.addBinding().to(DropTag.class);
    }
}
