package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.CatalogSchemaName;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.ConnectorTableLayout;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.Constraint;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SchemaTablePrefix;
import com.facebook.presto.spi.connector.ConnectorMetadata;
import com.facebook.presto.spi.connector.ConnectorTableVersion;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.core.catalog.TableCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Routes Presto's questions within one transaction to the small classes that answer them. */
public final class LakehouseMetadata implements ConnectorMetadata {
    private final TableCatalog catalog;
    private final OpenTables tables;
    private final TableDescriptions descriptions;

    public LakehouseMetadata(TableCatalog catalog, OpenTables tables, PrestoTypes types) {
        this.catalog = catalog;
        this.tables = tables;
        this.descriptions = new TableDescriptions(catalog, tables, types);
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session) {
        return catalog.listSchemas();
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema) {
        return catalog.schemaLocation(schema).isPresent();
    }

    @Override
    public Map<String, Object> getSchemaProperties(ConnectorSession session, CatalogSchemaName schema) {
        return Map.of(
                SqlProperties.LOCATION,
                catalog.schemaLocation(schema.getSchemaName())
                        .orElseThrow(() -> new SchemaNotFoundException(schema.getSchemaName())));
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Map<String, Object> properties) {
        catalog.createSchema(schema, Optional.ofNullable((String) properties.get(SqlProperties.LOCATION)));
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema) {
        catalog.dropSchema(schema);
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
        return descriptions.list(schema);
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(ConnectorSession session, SchemaTableName name) {
        return getTableHandle(session, name, Optional.empty());
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(
            ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> version) {
        return descriptions.find(session, name, version).orElse(null);
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table) {
        return descriptions.describe((LakehouseTableHandle) table);
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table) {
        return descriptions.columnHandles((LakehouseTableHandle) table);
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        return descriptions.describe((LakehouseTableHandle) table, (LakehouseColumnHandle) column);
    }

    @Override
    public Map<SchemaTableName, List<ColumnMetadata>> listTableColumns(
            ConnectorSession session, SchemaTablePrefix prefix) {
        return descriptions.listColumns(prefix);
    }

    @Override
    public ConnectorTableLayoutResult getTableLayoutForConstraint(
            ConnectorSession session,
            ConnectorTableHandle table,
            Constraint<ColumnHandle> constraint,
            Optional<Set<ColumnHandle>> desiredColumns) {
        return ScanLayouts.choose(session, tables, (LakehouseTableHandle) table, constraint.getSummary());
    }

    @Override
    public ConnectorTableLayout getTableLayout(ConnectorSession session, ConnectorTableLayoutHandle layout) {
        return new ConnectorTableLayout(layout);
    }
}
