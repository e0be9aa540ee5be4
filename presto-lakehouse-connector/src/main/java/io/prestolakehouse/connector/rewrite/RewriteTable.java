package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.ScanTarget;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.Optional;

/**
 * The table that Presto scans to run a distributed procedure. Each split is a job, and the one visible column only counts
 * rows. The real table's columns are hidden ones, for the procedure's filter to name.
 *
 * <p>Presto looks this table up by name in the session's catalog, so the name says in which catalog the procedure was called.
 * From then on its handle has a {@link ScanTarget.Rewrite}.
 */
record RewriteTable(SchemaTableName name, String catalog, boolean changesTable) {
    static final Field COUNTED = Field.optional(-40, "$rewritten", DataType.BOOLEAN);

    static Optional<RewriteTable> named(SchemaTableName name) {
        String table = name.getTableName();
        boolean changesTable = table.lastIndexOf(suffix(true)) > table.lastIndexOf(suffix(false));
        int mark = table.lastIndexOf(suffix(changesTable));
        return mark < 1
                ? Optional.empty()
                : Optional.of(new RewriteTable(
                        new SchemaTableName(name.getSchemaName(), table.substring(0, mark)),
                        table.substring(mark + suffix(changesTable).length()),
                        changesTable));
    }

    static Optional<RewriteTable> of(ConnectorTableHandle handle) {
        return handle instanceof LakehouseTableHandle table && table.target() instanceof ScanTarget.Rewrite rewrite
                ? Optional.of(new RewriteTable(table.name(), rewrite.catalog(), rewrite.changesTable()))
                : Optional.empty();
    }

    SchemaTableName sqlName() {
        return new SchemaTableName(name.getSchemaName(), name.getTableName() + suffix(changesTable) + catalog);
    }

    LakehouseTableHandle handle() {
        return new LakehouseTableHandle(name, new ScanTarget.Rewrite(catalog, changesTable));
    }

    private static String suffix(boolean changesTable) {
        return changesTable ? "$rewrite_in_" : "$copy_in_";
    }
}
