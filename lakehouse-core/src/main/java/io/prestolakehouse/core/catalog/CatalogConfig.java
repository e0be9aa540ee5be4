package io.prestolakehouse.core.catalog;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.AssertTrue;
import java.util.Locale;

/** Which catalog holds the names of tables, and where. */
public class CatalogConfig {
    private String type = "jdbc";
    private String warehouse = "warehouse";

    public String getType() {
        return type;
    }

    @Config("iceberg.catalog.type")
    @ConfigDescription("The kind of catalog: jdbc, Iceberg's JDBC catalog on a SQLite file in the warehouse")
    public CatalogConfig setType(String type) {
        this.type = type.strip().toLowerCase(Locale.ROOT);
        return this;
    }

    @AssertTrue(message = "iceberg.catalog.type must be jdbc: no other kind of catalog is supported")
    public boolean isTypeSupported() {
        return type.equals("jdbc");
    }

    public String getWarehouse() {
        return warehouse;
    }

    @Config("iceberg.catalog.warehouse")
    @ConfigDescription(
            "The directory of the catalog's database; a relative path starts at the server's working directory")
    public CatalogConfig setWarehouse(String warehouse) {
        this.warehouse = warehouse.strip();
        return this;
    }
}
