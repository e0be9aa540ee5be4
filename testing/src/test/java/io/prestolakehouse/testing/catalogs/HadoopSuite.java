package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.junit.jupiter.api.Test;

/** The catalog that is a tree of directories. */
abstract class HadoopSuite extends SharedCatalogContract {
    HadoopSuite() {
        super("hadoop");
    }

    @Override
    protected boolean namesAreDirectories() {
        return true;
    }

    @Override
    Catalog openLibrary() {
        return Deployment.library(new HadoopCatalog(), PlainFileSystem.configuration(), "hadoop", Map.of());
    }

    @Test
    void filesAreImported() throws IOException {
        checkImporting();
    }

    @Test
    void aMovedTableIsRelocated() throws IOException {
        checkRelocating();
    }

    /** The library commits by a renaming, which on a local disk replaces another writer's file. So the two take turns. */
    @Test
    @Override
    void twoEnginesCommitAtOnceAndNothingIsLost() throws IOException {
        new IcebergTableWriter(library().createTable(id("theirs"), IcebergTestTable.SIMPLE))
                .append(List.of(List.of(1, "a")));
        client().query("INSERT INTO theirs VALUES (2, 'b')");
        new IcebergTableWriter(library().loadTable(id("theirs"))).append(List.of(List.of(3, "c")));
        Files.writeString(directory("theirs").resolve("metadata/version-hint.text"), "1");

        assertThat(client().query("SELECT id FROM theirs").column()).containsExactlyInAnyOrder(1L, 2L, 3L);

        client().query("DROP TABLE theirs");
        assertThat(directory("theirs")).doesNotExist();
    }

    @Test
    void twoCatalogsCommitAtOnceOnS3() {
        Client client = newSchema(Deployment.get().client("hadoop_s3"));
        client.query("CREATE TABLE t (id integer) WITH (commit_retries = 50)");
        IntStream.range(0, 6)
                .mapToObj(id -> java.util.concurrent.CompletableFuture.runAsync(
                        () -> client.withCatalog(id % 2 == 0 ? "hadoop_s3" : "hadoop_s3_twin")
                                .query("INSERT INTO t VALUES " + id),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(java.util.concurrent.CompletableFuture::join);

        assertThat(client.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L);
        assertThat(client.query("SELECT \"$path\" FROM t").column())
                .allSatisfy(path -> assertThat((String) path).contains("/rows/" + client.schema() + "/t/"));
    }

    @Test
    void aHudiTableIsFoundByItsDirectory() throws IOException {
        Path table = Deployment.writeHudiTable(directory("Found"));

        assertThat(client().query("SELECT id, name FROM found").rows())
                .containsExactlyInAnyOrderElementsOf(Deployment.MERGED_ROWS);
        assertThat(failure(client(), "DROP TABLE found")).hasMessageContaining("is its directory");
        assertThat(client().query("SHOW SCHEMAS").column()).noneMatch(schema -> ((String) schema).contains("."));
        assertThat(table.resolve(".hoodie")).isDirectory();
    }

    @Test
    void aNameNeverLeavesItsDirectory() {
        assertThat(failure(client(), "CREATE TABLE \"../escaped\" (id integer)"))
                .hasMessageContaining("cannot be one");
        assertThat(failure(client(), "CREATE SCHEMA \"a/b\"")).hasMessageContaining("cannot be one");
        client().query("CREATE VIEW \"../escaped\" AS SELECT 1 id");

        assertThat(client().query("SHOW TABLES").column()).contains("../escaped");
        assertThat(directory("../escaped")).doesNotExist();
    }

    private Path directory(String table) {
        return Path.of(Deployment.get().warehouse("hadoop"), client().schema(), table);
    }
}
