package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.load.ProtectedTables;
import io.prestolakehouse.iceberg.relocate.MovedTable;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.ProcedureAccess;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes a table that was moved or copied writable where it lies now. */
record RelocateTable(IcebergServices services, AccessRules rules) implements SystemProcedure {
    private static final String LOCATION = "location";
    private static final String METADATA_FILE = "metadata_file";

    @Inject
    RelocateTable {}

    @Override
    public String name() {
        return "relocate_table";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(optional(LOCATION, VARCHAR), optional(METADATA_FILE, VARCHAR));
    }

    /** With a location the call registers files, and {@link #call} also asks for the table if the name is taken. */
    @Override
    public void checkAccess(ProcedureAccess access, Arguments arguments) {
        if (arguments.optional(LOCATION, String.class).isPresent()) {
            access.checkOwnsSchema(
                    "register table " + arguments.table(), arguments.table().getSchemaName());
        } else {
            SystemProcedure.super.checkAccess(access, arguments);
        }
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        SchemaTableName name = arguments.table();
        Optional<Location> location = arguments.optional(LOCATION, String.class).map(Location::ofAbsolute);
        Optional<String> metadataFile = arguments.optional(METADATA_FILE, String.class);
        Optional<TableEntry> entry = context.catalog().findTable(name);
        if (entry.isPresent()) {
            rules.check(context, TablePrivilege.OWNERSHIP, "call relocate_table on table", name);
            if (metadataFile.isPresent()) {
                throw arguments.invalid(
                        "table %s exists, so its version is known. Leave out metadata_file".formatted(name));
            }
        }
        try {
            Optional<ProtectedTables> others = location.map(directory -> {
                context.storage().checkAllowed(directory);
                ProtectedTables found = new ProtectedTables(rules, services, context);
                found.checkDirectory(MovedTable.rootOf(directory));
                return found;
            });
            MovedTable table = new MovedTable(name, services, context);
            Consumer<IcebergTable> check = opened -> others.ifPresent(found -> found.checkFilesOf(opened));
            if (entry.isEmpty() && location.isPresent()) {
                table.register(location.get(), metadataFile, check);
            } else {
                table.repoint(TableEntry.require(name, entry), location, check);
            }
        } catch (RuntimeException e) {
            throw TableErrors.naming("relocate", name, e);
        }
    }
}
