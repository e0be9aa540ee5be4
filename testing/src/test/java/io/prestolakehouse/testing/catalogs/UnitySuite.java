package io.prestolakehouse.testing.catalogs;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** The contract on {@link UnityProfile}. */
abstract class UnitySuite extends ProfileContract {
    UnitySuite() {
        super("unity");
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(
                Ability.VIEWS,
                "cannot keep views",
                Ability.REGISTRATION,
                "cannot register tables",
                Ability.EXPIRY,
                "gc.enabled",
                Ability.ORPHAN_REMOVAL,
                "gc.enabled",
                Ability.HUDI,
                "places only Iceberg tables");
    }

    @Override
    boolean forbidsDeleting() {
        return true;
    }

    @Override
    boolean keepsDroppedFiles() {
        return true;
    }

    @Test
    void listingsSurviveADeltaTable() {
        expectListingsToSurviveAForeignTable();
    }
}
