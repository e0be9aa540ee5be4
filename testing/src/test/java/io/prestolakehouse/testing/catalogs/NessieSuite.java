package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.nessie.NessieCatalog;
import org.junit.jupiter.api.Test;
import org.projectnessie.client.NessieClientBuilder;
import org.projectnessie.client.api.NessieApiV2;
import org.projectnessie.model.Branch;

/** Nessie and its branches. */
abstract class NessieSuite extends SharedCatalogContract {
    NessieSuite() {
        super("nessie");
    }

    @Override
    protected Optional<String> jointCommitRefusal() {
        return Optional.empty();
    }

    @Override
    protected boolean keepsHistory() {
        return true;
    }

    @Override
    Catalog openLibrary() {
        return Deployment.library(
                new NessieCatalog(), PlainFileSystem.configuration(), "nessie", Map.of("uri", uri(), "ref", "main"));
    }

    @Test
    void aMovedTableIsRelocated() throws IOException {
        checkRelocating();
    }

    @Test
    void aBranchKeepsATableThatAnotherDrops() throws IOException {
        client().query("CREATE TABLE branched AS SELECT 1 id");
        Branch main;
        try (NessieApiV2 api = NessieClientBuilder.createClientBuilder(null, null)
                .withUri(uri())
                .build(NessieApiV2.class)) {
            main = api.getDefaultBranch();
            api.createReference()
                    .sourceRefName("main")
                    .reference(Branch.of("work/today", main.getHash()))
                    .create();
        }
        Client branch = client().withSession("nessie.nessie_reference_name", "work/today");
        Client past = client().withSession("nessie.nessie_reference_hash", main.getHash());

        branch.query("INSERT INTO branched VALUES 2");
        assertThat(client().query("SELECT id FROM branched").column()).containsExactly(1L);
        client().query("DROP TABLE branched");

        assertThat(branch.query("SELECT id FROM branched").column()).containsExactlyInAnyOrder(1L, 2L);
        assertThat(past.query("SELECT id FROM branched").column()).containsExactly(1L);
        assertThat(failure(past, "INSERT INTO branched VALUES 3")).hasMessageContaining("read-only");
        assertThat(failure(client().withSession("nessie.nessie_reference_name", "absent"), "SHOW TABLES"))
                .hasMessageContaining("absent");
    }

    @Test
    void anotherEngineReadsOurView() {
        client().query("CREATE VIEW shown AS SELECT 1 id");

        assertThat(((NessieCatalog) library())
                        .loadView(id("shown"))
                        .sqlFor("presto")
                        .sql())
                .containsIgnoringWhitespaces("SELECT 1 id");
    }

    private static String uri() {
        return Deployment.get().services().nessie() + "/api/v2";
    }
}
