package io.prestolakehouse.connector;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;

/** Catalog properties for reading any format. */
public class ScanConfig {
    private boolean structPruningEnabled = true;

    public boolean isStructPruningEnabled() {
        return structPruningEnabled;
    }

    @Config("iceberg.enable-parquet-dereference-pushdown")
    @ConfigDescription("Read only the fields of a struct that a query uses")
    public ScanConfig setStructPruningEnabled(boolean structPruningEnabled) {
        this.structPruningEnabled = structPruningEnabled;
        return this;
    }
}
