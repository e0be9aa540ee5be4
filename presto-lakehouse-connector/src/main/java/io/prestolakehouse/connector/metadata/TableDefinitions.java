package io.prestolakehouse.connector.metadata;

import static com.facebook.presto.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.transaction.OpenTables;
import io.prestolakehouse.connector.types.ColumnDefinitions;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.runtime.rewrite.Inheritance;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.TableProperty;
import io.prestolakehouse.spi.format.TableShape;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.NewRef;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.format.write.RefKind;
import io.prestolakehouse.spi.format.write.TableWrite;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP TABLE. */
public final class TableDefinitions {
    private static final Logger LOG = Logger.get(TableDefinitions.class);

    private final MetadataServices services;
    private final OpenTables tables;

    TableDefinitions(MetadataServices services, OpenTables tables) {
        this.services = services;
        this.tables = tables;
    }

    TableWrite planCreation(ConnectorTableMetadata table, boolean withRows, SessionClock clock, QueryContext context) {
        SchemaTableName name = table.getTable();
        Optional<Location> schemaLocation = context.catalog().schemaLocation(name.getSchemaName());
        if (table.getColumns().stream()
                .anyMatch(column -> column.getProperties().containsKey(SqlProperties.COLUMN_PARTITIONING))) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "A column's own partitioning is for ADD COLUMN. Use the table property partitioning");
        }
        Map<String, Object> given = new HashMap<>(table.getProperties());
        Optional<SqlProperties.Inherited> like =
                Optional.ofNullable((SqlProperties.Inherited) given.remove(SqlProperties.INHERITED));
        TableFormat format = services.formats()
                .named(Objects.toString(
                                given.remove(SqlProperties.TYPE),
                                like.map(SqlProperties.Inherited::format)
                                        .orElse(services.newTables().getDefaultType()))
                        .strip()
                        .toLowerCase(Locale.ROOT));
        Optional<Location> wanted = Optional.ofNullable((String) given.remove(SqlProperties.LOCATION))
                .map(Location::ofAbsolute);
        Runnable locationCheck = () -> {
            try {
                wanted.ifPresent(place -> checkFree(place, schemaLocation, context));
            } catch (StorageRefusedException e) {
                throw new StorageRefusedException(
                        "It is unknown whether the location of table %s is empty. Allow listing it, or leave the property out. (%s)"
                                .formatted(name, e.getMessage()));
            }
        };
        boolean catalogPlaces = context.catalog().placesTables()
                && format.name().equals(context.catalog().nativeFormat());
        if (!catalogPlaces) {
            locationCheck.run();
        }
        Optional<Location> location = catalogPlaces
                ? wanted
                : wanted.or(() -> Optional.of(context.catalog().newLocation(name)));
        location.ifPresent(context.storage()::checkAllowed);
        ColumnDefinitions definitions = new ColumnDefinitions();
        DataType.Struct schema = new DataType.Struct(table.getColumns().stream()
                .map(column -> definitions.toField(column, clock))
                .toList());
        Map<String, Object> properties = new HashMap<>();
        like.ifPresent(source ->
                properties.putAll(Inheritance.of(new TableShape(schema, source.properties()), format, name, context)
                        .properties()));
        properties.putAll(SqlProperties.underCurrentNames(given, format, context.warnings()));
        return format.create(
                new NewTable(
                        name,
                        location.orElse(NewTable.UNPLACED),
                        schema,
                        table.getComment(),
                        properties,
                        withRows,
                        catalogPlaces ? locationCheck : () -> {}),
                context);
    }

    void addColumn(LakehouseTableHandle table, ColumnMetadata column, SessionClock clock, QueryContext context) {
        alter(
                table,
                context,
                writable -> writable.addColumn(
                        new ColumnDefinitions().toField(column, clock),
                        TableProperty.texts(column.getProperties().get(SqlProperties.COLUMN_PARTITIONING))));
    }

    void renameColumn(LakehouseTableHandle table, LakehouseColumnHandle column, String newName, QueryContext context) {
        alter(table, context, writable -> writable.renameColumn(column.field(), newName));
    }

    void dropColumn(LakehouseTableHandle table, LakehouseColumnHandle column, QueryContext context) {
        alter(table, context, writable -> writable.dropColumn(column.field()));
    }

    void dropNotNull(LakehouseTableHandle table, String column, QueryContext context) {
        alter(
                table,
                context,
                writable -> writable.dropNotNull(
                        Objects.requireNonNull(SnapshotColumns.of(table.name(), tables.snapshot(table, context))
                                .get(column))));
    }

    public void setColumnType(
            LakehouseTableHandle table, LakehouseColumnHandle column, Type type, QueryContext context) {
        alter(
                table,
                context,
                writable -> writable.setColumnType(
                        stored(column),
                        new ColumnDefinitions().toChangedType(column.field().name(), type)));
    }

    /** The value is in the form that Presto computes with. */
    public void setColumnDefault(
            LakehouseTableHandle table,
            LakehouseColumnHandle column,
            @Nullable Object value,
            SessionClock clock,
            QueryContext context) {
        alter(table, context, writable -> {
            Field field = stored(column);
            writable.setColumnDefault(
                    field, ColumnDefinitions.toDefault(field, services.types().of(field.type()), value, clock));
        });
    }

    public void createRef(LakehouseTableHandle table, NewRef ref, QueryContext context) {
        alter(table, context, writable -> writable.createRef(ref));
    }

    public void dropRef(LakehouseTableHandle table, RefKind kind, String name, boolean ifExists, QueryContext context) {
        alter(table, context, writable -> writable.dropRef(kind, name, ifExists));
    }

    void setProperties(LakehouseTableHandle table, Map<String, Object> properties, QueryContext context) {
        alter(table, context, writable -> {
            if (properties.containsKey(SqlProperties.TYPE) || properties.containsKey(SqlProperties.LOCATION)) {
                throw new PrestoException(
                        INVALID_TABLE_PROPERTY, "Its type and location are fixed. Copy it with copy_table");
            }
            writable.setProperties(SqlProperties.underCurrentNames(
                    properties, services.formats().named(tables.format(table.name(), context)), context.warnings()));
        });
    }

    void rename(LakehouseTableHandle table, SchemaTableName newName, QueryContext context) {
        context.catalog().rename(wholeTable(table), newName);
    }

    /** The name goes first: whatever happens then, no table is left that lacks some of its files. */
    void drop(LakehouseTableHandle handle, QueryContext context) {
        SchemaTableName name = wholeTable(handle);
        Optional<Table> table = withFilesToDelete(name, context);
        if (context.catalog().drop(name)) {
            return;
        }
        try {
            table.ifPresent(Table::deleteFiles);
        } catch (RuntimeException e) {
            if (!(e instanceof StorageRefusedException)) {
                LOG.warn(e, "Table %s is dropped, but some of its files stay", name);
            }
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "Table %s is dropped, but its files stay. %s".formatted(name, e.getMessage())));
        }
    }

    private void alter(LakehouseTableHandle table, QueryContext context, Consumer<WritableTable> alteration) {
        TableErrors.change(table.name(), () -> alteration.accept(tables.writable(table, context)));
    }

    private static Field stored(LakehouseColumnHandle column) {
        if (column.field().id() < 0) {
            throw new PrestoException(
                    NOT_SUPPORTED, "The hidden column " + column.field().name() + " cannot be altered");
        }
        return column.field();
    }

    private static SchemaTableName wholeTable(LakehouseTableHandle table) {
        if (!table.selection().equals(TableSelection.CURRENT)) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Only table %s itself can be dropped or renamed, not a version, branch or view of it"
                            .formatted(table.name()));
        }
        return table.name();
    }

    private Optional<Table> withFilesToDelete(SchemaTableName name, QueryContext context) {
        try {
            return tables.entry(name, context) instanceof TableEntry.Synced
                            || context.catalog().keepsHistory()
                            || context.catalog().forbidsDeletingFiles(name)
                    ? Optional.empty()
                    : Optional.of(tables.tableToWrite(name, context));
        } catch (PrestoException e) {
            LOG.warn("Dropping %s without its files: %s", name, e.getMessage());
            return Optional.empty();
        }
    }

    /** All below a table's location counts as its own, so nothing else may lie there, now or with the schema's next table. */
    private void checkFree(Location location, Optional<Location> schemaLocation, QueryContext context) {
        Storage storage = context.storage();
        if (services.formats().all().stream().anyMatch(format -> format.isAt(location, context))) {
            throw new PrestoException(
                    INVALID_TABLE_PROPERTY,
                    "A table lies at " + location
                            + " already. Choose another location, or use that table through register_table");
        }
        if (storage.holdsFiles(location)
                || storage.stat(location).filter(entry -> !entry.directory()).isPresent()) {
            throw new PrestoException(
                    INVALID_TABLE_PROPERTY,
                    "The location %s is not empty. Choose a new or empty directory: a table does not adopt the files that lie there"
                            .formatted(location));
        }
        if (schemaLocation.isPresent()
                && storage.canonical(schemaLocation.get()).child("").isInside(storage.canonical(location))) {
            throw new PrestoException(
                    INVALID_TABLE_PROPERTY,
                    "The location %s is, or contains, the directory of the schema. Choose a directory for this table alone"
                            .formatted(location));
        }
    }
}
