package io.prestolakehouse.procedures.iceberg;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.procedures.SystemProcedure.required;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.core.write.WritableTable;
import io.prestolakehouse.iceberg.IcebergTables;
import io.prestolakehouse.procedures.Arguments;
import io.prestolakehouse.procedures.SystemProcedure;
import java.util.List;
import java.util.Optional;

/** Sets any of Iceberg's table properties, under its own name. */
record SetTableProperty(IcebergTables tables, OtherFormats otherFormats) implements SystemProcedure {
    @Inject
    SetTableProperty {}

    @Override
    public String name() {
        return "set_table_property";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(required("key", VARCHAR), required("value", VARCHAR));
    }

    @Override
    public void call(ConnectorSession session, Arguments arguments) {
        String key = arguments.text("key");
        String value = arguments.required("value", String.class);
        Optional<WritableTable> other = otherFormats.writable(arguments.table());
        if (other.isPresent()) {
            other.get().setRawProperty(key, value);
            return;
        }
        tables.open(arguments.table())
                .change(table -> table.updateProperties()
                        .set(key, PropertyValues.checked(Snapshots.metadata(table), key, value))
                        .commit());
    }
}
