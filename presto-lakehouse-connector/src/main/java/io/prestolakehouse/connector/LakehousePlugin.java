package io.prestolakehouse.connector;

import com.facebook.presto.spi.Plugin;
import com.facebook.presto.spi.connector.ConnectorFactory;
import java.util.List;

/** The plugin's entry point. */
public final class LakehousePlugin implements Plugin {
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        return List.of(new LakehouseConnectorFactory());
    }
}
