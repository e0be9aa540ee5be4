package io.prestolakehouse.connector;

import com.facebook.airlift.bootstrap.Bootstrap;
import com.facebook.presto.spi.ConnectorHandleResolver;
import com.facebook.presto.spi.connector.Connector;
import com.facebook.presto.spi.connector.ConnectorContext;
import com.facebook.presto.spi.connector.ConnectorFactory;
import io.prestolakehouse.connector.handle.HandleResolver;
import io.prestolakehouse.connector.rewrite.RewriteCatalogs;
import io.prestolakehouse.connector.rewrite.RewriteModule;
import io.prestolakehouse.core.CoreModule;
import io.prestolakehouse.core.PluginLoader;
import io.prestolakehouse.core.security.SecurityModule;
import io.prestolakehouse.hudi.HudiModule;
import io.prestolakehouse.iceberg.IcebergModule;
import io.prestolakehouse.procedures.ProceduresModule;
import io.prestolakehouse.storage.StoresModule;
import java.util.Map;

/** Builds one catalog from its file. This is the only place that knows which formats there are. */
final class LakehouseConnectorFactory implements ConnectorFactory {
    private final RewriteCatalogs catalogs = new RewriteCatalogs();

    @Override
    public String getName() {
        return "lakehouse";
    }

    @Override
    public ConnectorHandleResolver getHandleResolver() {
        return new HandleResolver();
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context) {
        return PluginLoader.call(() -> new Bootstrap(
                        new CoreModule(),
                        new StoresModule(),
                        new SecurityModule(),
                        new IcebergModule(),
                        new HudiModule(),
                        new ProceduresModule(),
                        new RewriteModule(catalogName, catalogs, context),
                        new ConnectorModule(context))
                .doNotInitializeLogging()
                .setRequiredConfigurationProperties(config)
                .initialize()
                .getInstance(LakehouseConnector.class));
    }
}
