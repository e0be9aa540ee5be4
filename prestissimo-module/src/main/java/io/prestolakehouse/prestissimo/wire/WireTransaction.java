package io.prestolakehouse.prestissimo.wire;

import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.fasterxml.jackson.annotation.JsonProperty;

/** A transaction, which the worker decodes and does not use. */
public record WireTransaction(@JsonProperty("uuid") String uuid) implements ConnectorTransactionHandle {}
