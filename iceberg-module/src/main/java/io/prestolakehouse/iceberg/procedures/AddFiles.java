package io.prestolakehouse.iceberg.procedures;

import static com.facebook.presto.common.type.StandardTypes.BOOLEAN;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.iceberg.load.Imports;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Appends files to a table where they lie. */
record AddFiles(IcebergTables tables, Imports imports) implements SystemProcedure {
    private static final String CHECK_DUPLICATES = "check_duplicate_files";

    @Inject
    AddFiles {}

    @Override
    public String name() {
        return "add_files";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return ImportArguments.declaredWith(optional(CHECK_DUPLICATES, BOOLEAN));
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        SchemaTableName name = arguments.table();
        TableEntry entry = TableEntry.require(name, context.catalog().findTable(name));
        if (!entry.format().equals(IcebergProperties.FORMAT_NAME)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Table %s is a %s table, which takes no file as it is; add_files works on Iceberg tables only. Call import_table, and INSERT from that table"
                            .formatted(name, entry.format()));
        }
        try {
            imports.addFiles(
                    tables.open(name, entry, context),
                    ImportArguments.request(arguments),
                    arguments.optional(CHECK_DUPLICATES, Boolean.class).orElse(true));
        } catch (RuntimeException e) {
            throw TableErrors.naming("add files to", name, e);
        }
    }
}
