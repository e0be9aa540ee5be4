package io.prestolakehouse.connector.handle;

import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.SchemaTableName;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.core.table.TableView;

/** A table as a query names it. The transaction turns it into the same snapshot each time. */
public record LakehouseTableHandle(
        @JsonProperty("name") SchemaTableName name,
        @JsonProperty("view") TableView view) implements ConnectorTableHandle {
    @JsonCreator
    public LakehouseTableHandle {}

    @Override
    public String toString() {
        return name
                + view.variant().map(variant -> "$" + variant).orElse("")
                + view.version().map(version -> " " + version).orElse("");
    }
}
