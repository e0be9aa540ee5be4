package io.prestolakehouse.iceberg.ddl;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.metadata.ColumnTransform;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.metadata.PartitionSpecs;
import io.prestolakehouse.iceberg.metadata.SortOrders;
import io.prestolakehouse.spi.format.TableProperty;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.schema.Widening;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;

/** ALTER TABLE. Columns are found by id in the latest schema, in case another client has just renamed them. */
public final class Alterations {
    private Alterations() {}

    public static void addColumn(Table table, Field column, List<String> partitioning) {
        Literal<?> byDefault = ColumnDefaults.literal(
                column,
                column.initialDefault().orElse(Value.ofNull()),
                Commits.metadata(table).formatVersion());
        if (column.required() && byDefault == null) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Column " + column.name()
                            + " cannot be added as NOT NULL, since the rows that exist have no value for it");
        }
        Transaction transaction = table.newTransaction();
        UpdateSchema schema = transaction.updateSchema().caseSensitive(false);
        Type type = IcebergTypes.toIceberg(column.type());
        String comment = column.comment().orElse(null);
        // Without the explicit null for a parent, a dot in the name would be refused.
        (column.required()
                        ? schema.addRequiredColumn(null, column.name(), type, comment, byDefault)
                        : schema.addColumn(null, column.name(), type, comment, byDefault))
                .commit();
        if (!partitioning.isEmpty()) {
            UpdatePartitionSpec spec = transaction.updateSpec();
            partitioning.forEach(entry -> spec.addField(ColumnTransform.parseFor(
                            column.name(), entry, transaction.table().schema())
                    .toTerm()));
            spec.commit();
        }
        transaction.commitTransaction();
    }

    public static void addField(Table table, Field struct, Field field) {
        table.updateSchema()
                .addColumn(currentName(table, struct), field.name(), IcebergTypes.toIceberg(field.type()))
                .commit();
    }

    public static void dropNotNull(Table table, Field column) {
        table.updateSchema().makeColumnOptional(currentName(table, column)).commit();
    }

    public static void renameColumn(Table table, Field column, String newName) {
        table.updateSchema().renameColumn(currentName(table, column), newName).commit();
    }

    public static void setColumnType(Table table, Field column, DataType type) {
        // The library refuses what another client has just made wider still.
        String name = currentName(table, column);
        UpdateSchema update = table.updateSchema();
        Widening.steps(column, type)
                .forEach((id, wider) -> update.updateColumn(
                        currentName(table, id, name),
                        IcebergTypes.toIceberg(wider).asPrimitiveType()));
        update.commit();
    }

    public static void setColumnDefault(Table table, Field column, Value value) {
        table.updateSchema()
                .updateColumnDefault(
                        currentName(table, column),
                        ColumnDefaults.literal(
                                column, value, Commits.metadata(table).formatVersion()))
                .commit();
    }

    public static void dropColumn(Table table, Field column) {
        Set<Integer> ids = ids(column).collect(Collectors.toSet());
        if (PartitionSpecs.liveFields(table.spec()).anyMatch(field -> ids.contains(field.sourceId()))) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Column " + column.name()
                            + " cannot be dropped: the table is partitioned by it. Change partitioning first");
        }
        if (table.sortOrder().fields().stream().anyMatch(field -> ids.contains(field.sourceId()))) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Column " + column.name()
                            + " cannot be dropped: the table is sorted by it. Change sorted_by first");
        }
        FormerPartitions.dropColumn(table, currentName(table, column), ids);
    }

    public static void setProperties(Table table, Map<String, Object> properties) {
        Map<String, String> stored = IcebergProperties.fromSql(properties);
        int version = Commits.metadata(table).formatVersion();
        int newVersion =
                Integer.parseInt(stored.getOrDefault(TableProperties.FORMAT_VERSION, Integer.toString(version)));
        if (newVersion < version) {
            throw IcebergProperties.invalid("The format version can be raised, but not lowered from " + version);
        }
        Transaction transaction = table.newTransaction();
        UpdateProperties update = transaction.updateProperties();
        stored.forEach(update::set);
        update.commit();
        if (properties.containsKey(IcebergProperties.PARTITIONING)) {
            UpdatePartitionSpec spec = transaction.updateSpec();
            PartitionSpecs.replace(TableProperty.texts(properties.get(IcebergProperties.PARTITIONING)), table, spec);
            spec.commit();
        }
        if (properties.containsKey(IcebergProperties.SORTED_BY)) {
            ReplaceSortOrder order = transaction.replaceSortOrder();
            SortOrders.addTo(order, TableProperty.texts(properties.get(IcebergProperties.SORTED_BY)), table.schema());
            order.commit();
        }
        transaction.commitTransaction();
    }

    public static void setRawProperty(Table table, String key, String value) {
        table.updateProperties()
                .set(key, PropertyValues.checked(Commits.metadata(table), key, value))
                .commit();
    }

    public static void unsetRawProperty(Table table, String key) {
        PropertyValues.checkRemovable(key);
        if (table.properties().containsKey(key)) {
            table.updateProperties().remove(key).commit();
        }
    }

    private static Stream<Integer> ids(Field field) {
        return Stream.concat(
                Stream.of(field.id()), field.type().children().stream().flatMap(Alterations::ids));
    }

    private static String currentName(Table table, Field column) {
        return currentName(table, column.id(), column.name());
    }

    private static String currentName(Table table, int id, String column) {
        String name = table.schema().findColumnName(id);
        if (name == null) {
            throw new PrestoException(StandardErrorCode.NOT_FOUND, "Column " + column + " has just been dropped");
        }
        return name;
    }
}
