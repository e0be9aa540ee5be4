package io.prestolakehouse.procedures.rewrite;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.procedure.Procedure;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.google.inject.Inject;
import io.prestolakehouse.runtime.rewrite.CopyRun;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.rewrite.WorkerRun;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.ServerAccessControl;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.ProcedureAccess;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;
import java.util.Locale;

/** Makes a new table, of any format, with the rows of another exactly as they are stored. */
public final class CopyTable implements WorkerProcedure {
    private static final String NEW_NAME = "new_name";
    private static final String TYPE = "type";

    private final TableFormats formats;
    private final AccessRules rules;
    private final boolean serverMayMask = ServerAccessControl.mayFilterOrMask();

    @Inject
    CopyTable(TableFormats formats, AccessRules rules) {
        this.formats = formats;
        this.rules = rules;
    }

    @Override
    public String name() {
        return "copy_table";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(
                SystemProcedure.required(NEW_NAME, VARCHAR), SystemProcedure.optional(TYPE, VARCHAR));
    }

    @Override
    public boolean changesTable() {
        return false;
    }

    @Override
    public void checkAccess(ProcedureAccess access, Arguments arguments) {
        SchemaTableName newName = newName(arguments);
        access.checkOwnsSchema("create table " + newName, newName.getSchemaName());
    }

    @Override
    public WorkerRun start(Upkeep unused, Arguments arguments, RewriteRunner runner, QueryContext context) {
        SchemaTableName name = arguments.table();
        SchemaTableName newName = newName(arguments);
        refuseIfMaskable(name, context);
        TableCatalog catalog = context.catalog();
        if (catalog.findTable(newName).isPresent() || catalog.hasView(newName)) {
            throw new PrestoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "Cannot copy table %s: %s already exists".formatted(name, newName));
        }
        TableEntry entry = TableEntry.require(name, catalog.findTable(name));
        TableFormat format = formats.named(arguments
                .optional(TYPE, String.class)
                .orElse(entry.format())
                .strip()
                .toLowerCase(Locale.ROOT));
        Table table = formats.open(name, entry, context);
        try {
            return new CopyRun(name, entry, table, newName, format, context);
        } catch (RuntimeException e) {
            throw TableErrors.naming("copy", name, e);
        }
    }

    /** The rows go past Presto's filters and masks, and Presto does not tell a connector whether a user has any. */
    private void refuseIfMaskable(SchemaTableName table, QueryContext context) {
        if (serverMayMask
                && (rules instanceof UniformRules || !rules.allows(context, TablePrivilege.OWNERSHIP, table))) {
            throw new AccessDeniedException(
                    "Cannot copy table %s: the server's access control may have row filters and column masks, which a copy would get round. Use CREATE TABLE AS, or give user %s OWNERSHIP of the table in the catalog's file of rules"
                            .formatted(table, context.user()));
        }
    }

    private static SchemaTableName newName(Arguments arguments) {
        String name = arguments.text(NEW_NAME).toLowerCase(Locale.ENGLISH);
        if (name.contains(".")) {
            throw arguments.invalid(
                    NEW_NAME + " is a name in the same schema. Move the copy with ALTER TABLE ... RENAME TO");
        }
        return new SchemaTableName(arguments.table().getSchemaName(), name);
    }
}
