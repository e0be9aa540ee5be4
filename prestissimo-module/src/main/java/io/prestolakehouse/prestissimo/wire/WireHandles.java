package io.prestolakehouse.prestissimo.wire;

import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorHandleResolver;
import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;

/** The classes that travel to C++ workers. They only ever become JSON: the coordinator reads none back. */
public final class WireHandles implements ConnectorHandleResolver {
    @Override
    public Class<? extends ConnectorTableHandle> getTableHandleClass() {
        return WireTable.class;
    }

    @Override
    public Class<? extends ConnectorTableLayoutHandle> getTableLayoutHandleClass() {
        return WireLayout.class;
    }

    @Override
    public Class<? extends ColumnHandle> getColumnHandleClass() {
        return WireColumn.class;
    }

    @Override
    public Class<? extends ConnectorSplit> getSplitClass() {
        return WireSplit.class;
    }

    @Override
    public Class<? extends ConnectorTransactionHandle> getTransactionHandleClass() {
        return WireTransaction.class;
    }
}
