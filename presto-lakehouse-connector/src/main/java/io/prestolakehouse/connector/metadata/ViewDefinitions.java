package io.prestolakehouse.connector.metadata;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.type.StandardTypes;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.ConnectorViewDefinition;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SchemaTablePrefix;
import com.facebook.presto.spi.StandardErrorCode;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.google.common.collect.ImmutableList;
import io.prestolakehouse.connector.types.ColumnDefinitions;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.catalog.View;
import io.prestolakehouse.core.schema.DataType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Translates between stored {@link View}s and the JSON in which Presto hands over and takes back a view. */
final class ViewDefinitions {
    private static final Logger LOG = Logger.get(ViewDefinitions.class);
    private static final String DIALECT = "presto";
    private static final ImmutableList<String> READABLE_DIALECTS = ImmutableList.of(DIALECT, "trino");
    /** The columns with Presto's exact types, of which a stored view knows fewer. A stored format. */
    private static final String COLUMNS_NOTE = "presto.columns";
    /** Whose rights the view runs with; without it, those of who queries it. A stored format. */
    private static final String OWNER_NOTE = "presto.owner";

    private final MetadataServices services;

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Definition(
            String originalSql,
            Optional<String> catalog,
            Optional<String> schema,
            List<Column> columns,
            Optional<String> owner,
            boolean runAsInvoker) {}

    record Column(String name, String type) {}

    record ColumnList(List<Column> columns) {}

    ViewDefinitions(MetadataServices services) {
        this.services = services;
    }

    void create(ConnectorSession session, ConnectorTableMetadata view, String json, boolean replace) {
        Definition definition = Json.read(json, Definition.class);
        Map<String, String> notes = new HashMap<>(
                Map.of("engine-name", DIALECT, COLUMNS_NOTE, Json.write(new ColumnList(definition.columns()))));
        definition.owner().ifPresent(owner -> notes.put(OWNER_NOTE, owner));
        ColumnDefinitions columns = new ColumnDefinitions();
        services.views()
                .create(
                        view.getTable(),
                        new View(
                                Map.of(DIALECT, definition.originalSql()),
                                definition.catalog().filter(catalog -> !catalog.equals(catalogName(session))),
                                definition.schema().orElse(view.getTable().getSchemaName()),
                                new DataType.Struct(view.getColumns().stream()
                                        .map(columns::toFieldOrString)
                                        .toList()),
                                notes),
                        replace);
    }

    List<SchemaTableName> list(Optional<String> schema) {
        TableCatalog catalog = services.catalog();
        return schema.map(List::of).orElseGet(catalog::listSchemas).stream()
                .flatMap(name -> catalog.listViews(name).stream())
                .toList();
    }

    /**
     * Presto lists, describes and drops views through their definitions too. So a view that cannot be run gets one that
     * fails only when it is queried, with the reason.
     */
    Map<SchemaTableName, ConnectorViewDefinition> get(ConnectorSession session, SchemaTablePrefix prefix) {
        List<SchemaTableName> names = prefix.getTableName() == null
                ? list(Optional.ofNullable(prefix.getSchemaName()))
                : List.of(new SchemaTableName(prefix.getSchemaName(), prefix.getTableName()));
        Map<SchemaTableName, ConnectorViewDefinition> views = new HashMap<>();
        for (SchemaTableName name : names) {
            find(session, name)
                    .ifPresent(definition -> views.put(
                            name, new ConnectorViewDefinition(name, definition.owner(), Json.write(definition))));
        }
        return views;
    }

    private Optional<Definition> find(ConnectorSession session, SchemaTableName name) {
        if (services.catalog().findView(name).isEmpty()) {
            return Optional.empty();
        }
        try {
            return services.views().find(name).map(view -> define(session, name, view));
        } catch (PrestoException e) {
            LOG.warn("%s", e.getMessage());
            return Optional.of(
                    failing(List.of(new Column("unreadable", StandardTypes.VARCHAR)), String.valueOf(e.getMessage())));
        }
    }

    private Definition define(ConnectorSession session, SchemaTableName name, View view) {
        List<Column> columns = Optional.ofNullable(view.notes().get(COLUMNS_NOTE))
                .map(json -> Json.read(json, ColumnList.class).columns())
                .orElseGet(() -> view.columns().fields().stream()
                        .map(field -> new Column(
                                field.sqlName(),
                                services.types()
                                        .of(field.type())
                                        .getTypeSignature()
                                        .toString()))
                        .toList());
        Optional<String> sql = READABLE_DIALECTS.stream()
                .map(view.sqlByDialect()::get)
                .filter(Objects::nonNull)
                .findFirst();
        if (sql.isEmpty()) {
            return failing(
                    columns,
                    "View %s has SQL only in the dialects %s, and none for Presto or Trino. Make a view of another name here"
                            .formatted(name, view.sqlByDialect().keySet()));
        }
        Optional<String> owner = Optional.ofNullable(view.notes().get(OWNER_NOTE));
        return new Definition(
                sql.get(),
                Optional.of(view.defaultCatalog().orElseGet(() -> catalogName(session))),
                Optional.of(view.defaultSchema()),
                columns,
                owner,
                owner.isEmpty());
    }

    /** The failure is in the WHERE clause, since a query may use none of the columns. */
    private static Definition failing(List<Column> columns, String reason) {
        String nulls = columns.stream()
                .map(column -> "NULL \"" + column.name().replace("\"", "\"\"") + "\"")
                .collect(Collectors.joining(", "));
        String sql = "SELECT %s WHERE CAST(fail(%d, '%s') AS boolean)"
                .formatted(nulls, StandardErrorCode.NOT_SUPPORTED.toErrorCode().getCode(), reason.replace("'", "''"));
        return new Definition(sql, Optional.empty(), Optional.empty(), columns, Optional.empty(), true);
    }

    private static String catalogName(ConnectorSession session) {
        return session.getConnectorId().orElseThrow().getCatalogName();
    }
}
