package io.prestolakehouse.testing.catalogs;

import com.google.common.base.Suppliers;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;

/** The contract on the Iceberg REST endpoint of a real Nessie, which signs the requests to S3 and vends no keys. */
abstract class NessieRestSuite extends HostedCatalogContract {
    private final Supplier<Catalog> library = Suppliers.memoize(() -> Deployment.library(
            new RESTCatalog(),
            PlainFileSystem.configuration(),
            "nessie_rest",
            Map.of(
                    "uri",
                    Deployment.get().services().nessie() + "/iceberg",
                    "header.X-Iceberg-Access-Delegation",
                    "vended-credentials")));

    NessieRestSuite() {
        super("nessie_rest");
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(
                Ability.TIME_TRAVEL,
                "It has 1 snapshot(s)",
                Ability.EXPIRY,
                "gc.enabled",
                Ability.ORPHAN_REMOVAL,
                "gc.enabled",
                Ability.REGISTRATION,
                NO_CREDENTIALS,
                Ability.HUDI,
                NO_CREDENTIALS);
    }

    @Override
    boolean keepsDroppedFiles() {
        return true;
    }

    @Override
    Catalog library() {
        return library.get();
    }
}
