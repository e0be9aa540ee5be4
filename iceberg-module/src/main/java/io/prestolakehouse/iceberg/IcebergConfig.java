package io.prestolakehouse.iceberg;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;

/** Catalog properties for Iceberg tables. */
public class IcebergConfig {
    private boolean allowMovedTables;

    public boolean isAllowMovedTables() {
        return allowMovedTables;
    }

    @Config("lakehouse.allow-moved-tables")
    @ConfigDescription("Read an Iceberg table that was copied away from its recorded location where it lies now")
    public IcebergConfig setAllowMovedTables(boolean allowMovedTables) {
        this.allowMovedTables = allowMovedTables;
        return this;
    }
}
