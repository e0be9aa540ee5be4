package io.prestolakehouse.testing.catalogs;

import java.util.Map;
import java.util.Optional;

/** The contract on {@link LakekeeperProfile}. */
abstract class LakekeeperSuite extends ProfileContract {
    LakekeeperSuite() {
        super("lakekeeper");
    }

    @Override
    protected Optional<String> jointCommitRefusal() {
        return Optional.empty();
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(Ability.ORPHAN_REMOVAL, "s3.delete-enabled=false", Ability.HUDI, NO_CREDENTIALS);
    }

    @Override
    boolean forbidsDeleting() {
        return true;
    }

    @Override
    boolean keepsDroppedFiles() {
        return true;
    }
}
