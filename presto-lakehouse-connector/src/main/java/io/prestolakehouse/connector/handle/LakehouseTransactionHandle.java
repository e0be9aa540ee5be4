package io.prestolakehouse.connector.handle;

import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.UUID;

/** Identifies a transaction. */
public record LakehouseTransactionHandle(@JsonProperty("id") UUID id) implements ConnectorTransactionHandle {
    @JsonCreator
    public LakehouseTransactionHandle {}
}
