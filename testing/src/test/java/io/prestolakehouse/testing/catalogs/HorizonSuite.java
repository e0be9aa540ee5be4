package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** The contract on {@link HorizonProfile}. */
abstract class HorizonSuite extends ProfileContract {
    HorizonSuite() {
        super("horizon");
    }

    @Override
    protected Optional<String> jointCommitRefusal() {
        return Optional.of("Authorization failed");
    }

    @Override
    protected Map<Ability, String> refusals() {
        return Map.of(
                Ability.VIEWS,
                "Authorization failed",
                Ability.REGISTRATION,
                NO_CREDENTIALS,
                Ability.ORPHAN_REMOVAL,
                "allows no deleting",
                Ability.ROLLBACK,
                "Rolling back",
                Ability.HUDI,
                NO_CREDENTIALS);
    }

    @Override
    boolean keepsDroppedFiles() {
        return true;
    }

    @Test
    void namesInUpperCaseAreFound() {
        TableIdentifier orders = TableIdentifier.of("PUBLIC", "ORDERS");
        library().createTable(orders, IcebergTestTable.SIMPLE);

        catalog().query("INSERT INTO public.orders VALUES (1, 'a')");

        assertThat(library().loadTable(orders).snapshots()).hasSize(1);
    }

    @Test
    void journalsThatCannotBeDeletedDoNotPassForACleanTable() {
        Client client = withoutMinimumAge(client());
        client.query("CREATE TABLE journaled AS SELECT 1 id");

        assertThat(failure(client, removeAllOrphans(client, "journaled")))
                .hasMessageContainingAll(
                        "orphan files of table " + client.schema() + ".journaled", "allows no deleting");
    }
}
