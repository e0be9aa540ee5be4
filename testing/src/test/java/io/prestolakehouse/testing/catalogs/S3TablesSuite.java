package io.prestolakehouse.testing.catalogs;

import java.util.Map;

/** The contract on {@link S3TablesProfile}. */
abstract class S3TablesSuite extends ProfileContract {
    S3TablesSuite() {
        super("s3_tables");
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(
                Ability.VIEWS,
                "cannot keep views",
                Ability.REGISTRATION,
                "allows no listing",
                Ability.ORPHAN_REMOVAL,
                "allows no listing",
                Ability.HUDI,
                "places only Iceberg tables");
    }

    @Override
    boolean keepsDroppedFiles() {
        return false;
    }
}
