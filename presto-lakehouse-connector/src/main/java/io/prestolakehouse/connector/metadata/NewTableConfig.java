package io.prestolakehouse.connector.metadata;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;
import java.util.Locale;

/** Catalog properties for CREATE TABLE in any format. */
public class NewTableConfig {
    private String defaultType = "iceberg";

    public String getDefaultType() {
        return defaultType;
    }

    @Config("lakehouse.default-table-type")
    @ConfigDescription("The format of a new table that names no type: iceberg or hudi")
    public NewTableConfig setDefaultType(String defaultType) {
        this.defaultType = defaultType.toLowerCase(Locale.ROOT);
        return this;
    }
}
