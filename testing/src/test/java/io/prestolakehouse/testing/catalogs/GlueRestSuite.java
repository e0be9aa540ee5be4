package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** The contract on {@link GlueRestProfile}. */
abstract class GlueRestSuite extends ProfileContract {
    GlueRestSuite() {
        super("glue_rest");
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(
                Ability.VIEWS,
                "cannot keep views",
                Ability.REGISTRATION,
                "cannot register tables",
                Ability.RENAME,
                "cannot rename");
    }

    @Override
    boolean keepsDroppedFiles() {
        return false;
    }

    @Override
    boolean needsLocation() {
        return true;
    }

    @Override
    protected String schemaProperties(String schema) {
        return " WITH (location = '%s/databases/%s')".formatted(profile().root(), schema);
    }

    @Test
    void aTableInASchemaWithoutALocationNeedsItsOwn() {
        Client client = newSchema(catalog());

        assertThat(failure(client, "CREATE TABLE t (id integer)")).hasMessageContainingAll(client.schema(), "location");

        String location = profile().root() + "/elsewhere/t";
        client.query("CREATE TABLE t (id integer) WITH (location = '%s')".formatted(location));
        assertThat(library().loadTable(TableIdentifier.of(client.schema(), "t")).location())
                .isEqualTo(location);
    }

    @Test
    void listingsSurviveAHiveTable() {
        expectListingsToSurviveAForeignTable();
    }
}
