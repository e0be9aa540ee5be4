package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.required;

import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardWarningCode;
import com.facebook.presto.spi.procedure.Procedure;
import com.google.inject.Inject;
import io.prestolakehouse.procedures.upkeep.UpkeepPolicy;
import io.prestolakehouse.runtime.procedure.UpkeepConfig;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import java.util.List;

/** Sets a table property under the name that its format gives it. */
record SetTableProperty(WritableTables tables, UpkeepConfig upkeep) implements SystemProcedure {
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
    public void call(QueryContext context, Arguments arguments) {
        String key = arguments.text("key");
        String value = arguments.required("value", String.class);
        SchemaTableName name = arguments.table();
        UpkeepPolicy.check(
                name,
                key,
                value,
                () -> tables.find(name, context)
                        .snapshot(TableSelection.CURRENT)
                        .schema());
        tables.open(name, context).setRawProperty(key, value);
        if (key.equals(UpkeepPolicy.TASKS) && !value.isBlank() && !upkeep.isEnabled()) {
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "Background upkeep is off in this catalog. Table %s is tended only once a coordinator sets lakehouse.upkeep.enabled=true"
                                    .formatted(name)));
        }
    }
}
