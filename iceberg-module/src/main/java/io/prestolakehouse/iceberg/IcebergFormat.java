package io.prestolakehouse.iceberg;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.WarningCollector;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.inject.Inject;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.core.rewrite.RewriteTarget;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.table.Table;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.core.table.TableFormat;
import io.prestolakehouse.core.table.TableProperty;
import io.prestolakehouse.core.table.TableView;
import io.prestolakehouse.core.write.NewTable;
import io.prestolakehouse.core.write.RowWriter;
import io.prestolakehouse.core.write.TableWrite;
import io.prestolakehouse.core.write.WritePlan;
import io.prestolakehouse.iceberg.ddl.IcebergProperties;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.write.IcebergRewriter;
import io.prestolakehouse.iceberg.write.IcebergRowWriter;
import io.prestolakehouse.iceberg.write.TableCreation;
import io.prestolakehouse.iceberg.write.WriteSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Apache Iceberg. A catalog keeps the location of a table's current metadata file. */
public final class IcebergFormat implements TableFormat {
    private final IcebergServices services;
    private final IcebergTables tables;
    private final MetadataFiles metadataFiles;

    @Inject
    public IcebergFormat(IcebergServices services, IcebergTables tables) {
        this.services = services;
        this.tables = tables;
        this.metadataFiles = new MetadataFiles(services.storage());
    }

    @Override
    public String name() {
        return EmbeddedCatalog.NATIVE_FORMAT;
    }

    @Override
    public Map<Switch, Boolean> switches() {
        return Map.of(SharedDeletes.SWITCH, true);
    }

    @Override
    public List<PropertyMetadata<?>> sessionProperties() {
        return WriteSettings.sessionProperties();
    }

    @Override
    public List<TableProperty> tableProperties() {
        return IcebergProperties.ALL;
    }

    @Override
    public boolean isAt(String location) {
        return !metadataFiles.at(location).isEmpty();
    }

    @Override
    public String locate(
            SchemaTableName name, String location, Optional<String> metadataFile, WarningCollector warnings) {
        String chosen = metadataFiles.choose(location, metadataFile, warnings);
        IcebergTable table = tables.open(name, new TableEntry.Located(name(), chosen));
        // A REST catalog's server writes where the metadata points, whether or not the table has moved.
        services.storage().checkAllowed(table.metadata().location());
        IcebergProperties.directories(table.metadata()).forEach(services.storage()::checkAllowed);
        table.snapshot(TableView.CURRENT);
        return chosen;
    }

    @Override
    public Table open(SchemaTableName name, TableEntry entry) {
        return tables.open(name, entry);
    }

    @Override
    public RowChanges rowChanges(TaskRequest request) {
        return new IcebergRowChanges(
                services.files(),
                request.scanDetails(),
                request.task(),
                request.columns(),
                services.sharedDeletes(),
                request.context());
    }

    @Override
    public TableWrite create(NewTable table, ConnectorSession session) {
        return new TableCreation(services, table, session);
    }

    @Override
    public RowWriter rowWriter(WritePlan plan, Optional<RowWriter.OwnTask> ownTask, QueryContext context) {
        return new IcebergRowWriter(services, plan, ownTask, context);
    }

    @Override
    public RowWriter rewriter(WritePlan plan, RewriteTarget target, QueryContext context) {
        return new IcebergRewriter(services, plan, target, context);
    }
}
