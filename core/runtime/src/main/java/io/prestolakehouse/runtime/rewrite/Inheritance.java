package io.prestolakehouse.runtime.rewrite;

import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.TableProperty;
import io.prestolakehouse.spi.format.TableShape;
import java.util.List;

/** Gives a new table the shape of another. */
public final class Inheritance {
    private Inheritance() {}

    /** Warns of the partitioning, keys and orders that the format cannot have. Those are the properties that are lists. */
    public static TableShape of(TableShape source, TableFormat format, SchemaTableName table, QueryContext context) {
        TableShape taken = format.inherit(source);
        source.properties().forEach((name, value) -> {
            List<String> kept = TableProperty.texts(taken.properties().get(name));
            List<String> lost = TableProperty.texts(value).stream()
                    .filter(entry -> !kept.contains(entry))
                    .toList();
            if (!lost.isEmpty()) {
                context.warnings()
                        .add(new PrestoWarning(
                                StandardWarningCode.PARTIAL_RESULT_WARNING,
                                "Table %s does not inherit %s %s, which a new %s table cannot have"
                                        .formatted(table, name, lost, format.name())));
            }
        });
        return taken;
    }
}
