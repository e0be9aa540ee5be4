package io.prestolakehouse.connector.metadata;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.google.inject.Inject;
import io.prestolakehouse.connector.handle.LakehouseTransactionHandle;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.table.TableFormats;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The open transactions of a coordinator. */
public final class Transactions {
    private final TableCatalog catalog;
    private final TableFormats formats;
    private final Map<ConnectorTransactionHandle, OpenTables> open = new ConcurrentHashMap<>();

    @Inject
    public Transactions(TableCatalog catalog, TableFormats formats) {
        this.catalog = catalog;
        this.formats = formats;
    }

    public ConnectorTransactionHandle begin() {
        ConnectorTransactionHandle handle = new LakehouseTransactionHandle(UUID.randomUUID());
        open.put(handle, new OpenTables(catalog, formats));
        return handle;
    }

    public OpenTables tables(ConnectorTransactionHandle transaction) {
        return requireNonNull(open.get(transaction), "the transaction has ended");
    }

    public void end(ConnectorTransactionHandle transaction) {
        open.remove(transaction);
    }
}
