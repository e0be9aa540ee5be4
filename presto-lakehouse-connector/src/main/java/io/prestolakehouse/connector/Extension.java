package io.prestolakehouse.connector;

import com.facebook.presto.spi.connector.Connector;
import com.facebook.presto.spi.connector.ConnectorFactory;
import com.google.common.collect.Streams;
import com.google.inject.Injector;
import java.util.List;
import java.util.ServiceLoader;

/** What an optional jar in the plugin's directory adds. It is found as a service. */
public interface Extension {
    static List<Extension> installed() {
        return Streams.stream(ServiceLoader.load(Extension.class, Extension.class.getClassLoader()))
                .toList();
    }

    /** Factories to register beside the plugin's own. */
    List<ConnectorFactory> factories(ConnectorFactory own);

    /** The connector to give Presto in the place of a catalog's own, whose parts the injector holds. */
    Connector wrap(Connector own, Injector injector);
}
