package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;

/** The contract on a {@link RestProfile}, whose requests can be looked at. */
abstract class ProfileContract extends HostedCatalogContract {
    private final String name;

    ProfileContract(String name) {
        super(name);
        this.name = name;
    }

    boolean needsLocation() {
        return false;
    }

    /** Whether the server's configuration has {@code s3.delete-enabled=false}. */
    boolean forbidsDeleting() {
        return false;
    }

    final RestProfile profile() {
        return Deployment.get().hosted().profile(name);
    }

    @Override
    final Catalog library() {
        return profile().backend();
    }

    @Override
    final void checkCreation(String table) {
        List<RestProfile.Creation> creations = profile().creations(client().schema(), table);
        assertThat(creations)
                .filteredOn(creation -> creation.call().stages())
                .as("stagings, accepted or not")
                .hasSizeLessThanOrEqualTo(1);
        assertThat(creations)
                .filteredOn(RestProfile.Creation::accepted)
                .extracting(creation -> creation.call().stages())
                .as("whether each accepted creation was staged")
                .isNotEmpty()
                .doesNotHaveDuplicates();
        for (RestProfile.Creation creation : creations) {
            // A server that needs a location may first have to say so.
            if (creation.accepted() || !needsLocation()) {
                assertThat(creation.call().body().hasNonNull("location"))
                        .as("a location was sent")
                        .isEqualTo(needsLocation());
            }
            assertThat(creation.call().propertiesSet())
                    .isSubsetOf(forbidsDeleting() ? List.<String>of() : List.of("lakehouse.created-in"));
        }
    }

    @Test
    void explainingACreationAsksForNone() {
        client().query("EXPLAIN CREATE TABLE unasked WITH (partitioning = ARRAY['id']) AS SELECT 1 id");

        assertThat(profile().creations(client().schema(), "unasked")).isEmpty();
    }

    @Test
    void aServerThatQuotesARequestGivesNoSecretAway() {
        Client client = client();
        profile()
                .front()
                .once(
                        call -> call.target().contains(client.schema() + "/tables"),
                        (call, server) -> Relay.Answer.of(
                                422, Map.of("error", Map.of("message", "Cannot use " + call.headers()))));

        QueryFailure failure = failure(client, "SHOW TABLES");

        assertThat(failure).hasMessageContaining("Cannot use");
        Deployment.expectNoSecret(failure.getMessage());
    }

    /** For a profile that lists an {@link UnservedTable}. */
    final void expectListingsToSurviveAForeignTable() {
        Client client = schemaNamed(UnservedTable.SCHEMA);
        client.query("CREATE TABLE own (id integer)");

        assertThat(client.query("SHOW TABLES").column()).containsExactlyInAnyOrder("own", UnservedTable.TABLE);
        assertThat(client.query(
                                "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = '%s'"
                                        .formatted(client.schema()))
                        .rows())
                .containsExactly(row("own", "id"));
        assertThat(failure(client, "SELECT * FROM " + UnservedTable.TABLE))
                .hasMessageContainingAll(UnservedTable.TABLE, "does not offer as Iceberg");
        assertThat(client.query("DROP TABLE own").warnings()).isEmpty();
    }
}
