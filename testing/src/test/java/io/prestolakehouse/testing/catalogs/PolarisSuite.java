package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The contract on {@link PolarisProfile}. */
abstract class PolarisSuite extends ProfileContract {
    PolarisSuite() {
        super("polaris");
    }

    @Override
    protected Optional<String> jointCommitRefusal() {
        return Optional.empty();
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(Ability.REGISTRATION, NO_CREDENTIALS, Ability.HUDI, NO_CREDENTIALS);
    }

    @Override
    boolean keepsDroppedFiles() {
        return false;
    }

    @Test
    void aRoleWithoutPrivilegesOnViewsListsItsTables() {
        Client client = schemaNamed(PolarisProfile.NARROW);
        client.query("CREATE TABLE t (id integer)");

        assertThat(client.query("SHOW TABLES").column()).containsExactly("t");
        assertThat(failure(client, "CREATE VIEW v AS SELECT 1 id"))
                .hasMessageContaining("not authorized for op CREATE_VIEW");
        assertThat(failure(
                        client,
                        "CREATE TABLE placed (id integer) WITH (location = '%s/placed')"
                                .formatted(profile().root())))
                .hasMessageContaining("location field is not allowed");
    }

    @Test
    void aHudiTableIsToldThatNothingIsVendedForIt() {
        Client client = client();
        String location = profile().root() + "/elsewhere/trips";
        for (String sql : List.of(
                "CREATE TABLE trips WITH (type = 'hudi') AS SELECT 1 id",
                "CREATE TABLE trips (id integer) WITH (type = 'hudi', location = '%s')".formatted(location),
                call(client, "register_table", "trips", location))) {
            assertThat(failure(client, sql))
                    .as(sql)
                    .hasMessageContainingAll(
                            client.schema() + ".trips", NO_CREDENTIALS, "only for its own Iceberg", "hive.s3.iam-role")
                    .hasMessageNotContaining("Unable to load");
        }
        assertThat(client.query("SHOW TABLES").column()).doesNotContain("trips");
    }
}
