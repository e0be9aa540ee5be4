package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.metadata.SnapshotHistory;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.procedure.VersionArguments;
import java.util.List;
import java.util.Optional;

/** Points the main branch at any snapshot, which need not be an ancestor. */
record SetCurrentSnapshot(IcebergTables tables) implements SystemProcedure {
    @Inject
    SetCurrentSnapshot {}

    @Override
    public String name() {
        return "set_current_snapshot";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(VersionArguments.number(), optional("ref", VARCHAR), VersionArguments.text());
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        Optional<Version> id = VersionArguments.optional(arguments);
        Optional<String> ref = arguments.optional("ref", String.class);
        if (id.isPresent() == ref.isPresent()) {
            throw arguments.invalid("Either snapshot_id or ref must be provided, not both");
        }
        Version version = id.orElseGet(() -> Version.name(ref.orElseThrow(), false));
        Commits.change(
                tables.open(arguments.table(), context),
                table -> table.manageSnapshots()
                        .setCurrentSnapshot(new SnapshotHistory(arguments.table(), Commits.metadata(table))
                                .resolve(version, false)
                                .snapshotId())
                        .commit());
    }
}
