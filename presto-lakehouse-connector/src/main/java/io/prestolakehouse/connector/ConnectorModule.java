package io.prestolakehouse.connector;

import static com.facebook.airlift.configuration.ConfigBinder.configBinder;

import com.facebook.presto.common.type.TypeManager;
import com.facebook.presto.spi.connector.ConnectorContext;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import io.prestolakehouse.connector.function.FilesToDelete;
import io.prestolakehouse.connector.metadata.MetadataServices;
import io.prestolakehouse.connector.metadata.Transactions;
import io.prestolakehouse.connector.scan.PageSourceProvider;
import io.prestolakehouse.connector.scan.SplitManager;
import io.prestolakehouse.connector.security.LakehouseAccessControl;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.write.Writers;
import java.util.stream.Stream;

/** Binds Presto's side of the connector. */
record ConnectorModule(ConnectorContext context) implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(TypeManager.class).toInstance(context.getTypeManager());
        configBinder(binder).bindConfig(ScanConfig.class);
        Stream.of(
                        LakehouseConnector.class,
                        Transactions.class,
                        SessionProperties.class,
                        PrestoTypes.class,
                        SplitManager.class,
                        PageSourceProvider.class,
                        Writers.class,
                        FilesToDelete.class,
                        LakehouseAccessControl.class,
                        MetadataServices.class)
                .forEach(type -> binder.bind(type).in(Scopes.SINGLETON));
    }
}
