package io.prestolakehouse.connector;

import com.facebook.presto.spi.connector.Connector;
import com.google.inject.Inject;
import com.google.inject.Injector;

/** Puts the installed {@link Extension}s around a catalog's connector. */
record ExtendedConnector(LakehouseConnector own, Injector injector) {
    @Inject
    ExtendedConnector {}

    Connector get() {
        Connector connector = own;
        for (Extension extension : Extension.installed()) {
            connector = extension.wrap(connector, injector);
        }
        return connector;
    }
}
