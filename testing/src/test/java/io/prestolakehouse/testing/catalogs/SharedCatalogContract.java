package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.testing.PlainParquet;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;

/** What every catalog does beside another engine, for which Iceberg's own client of that catalog stands. */
abstract class SharedCatalogContract extends CatalogContract {
    private final Supplier<Catalog> library = Suppliers.memoize(this::openLibrary);
    private final String name;

    SharedCatalogContract(String name) {
        this.name = name;
    }

    abstract Catalog openLibrary();

    @Override
    protected Client catalog() {
        return Deployment.get().client(name);
    }

    final Catalog library() {
        return library.get();
    }

    final TableIdentifier id(String table) {
        return TableIdentifier.of(client().schema(), table);
    }

    @Test
    void twoEnginesCommitAtOnceAndNothingIsLost() throws IOException {
        Table theirs = library()
                .createTable(
                        id("theirs"),
                        IcebergTestTable.SIMPLE,
                        PartitionSpec.unpartitioned(),
                        Map.of(
                                "commit.retry.num-retries",
                                "50",
                                "commit.retry.min-wait-ms",
                                "10",
                                "commit.retry.max-wait-ms",
                                "300"));
        CompletableFuture<Void> ours = CompletableFuture.runAsync(() -> IntStream.rangeClosed(1, 3)
                .forEach(id -> client().query("INSERT INTO theirs VALUES (%d, 'ours')".formatted(-id))));
        List<Object> expected = new ArrayList<>(List.of(-1L, -2L, -3L));
        for (int id = 0; id == 0 || (id < 12 && !ours.isDone()); id++) {
            new IcebergTableWriter(theirs).append(List.of(List.of(id, "theirs")));
            expected.add((long) id);
        }
        ours.join();

        assertThat(client().query("SELECT id FROM theirs").column()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(library().loadTable(id("theirs")).snapshots()).hasSameSizeAs(expected);
    }

    @Test
    void anotherEngineReadsOurTableAndADropTakesItsFiles() throws IOException {
        client().query("CREATE TABLE ours AS SELECT 7 id");
        Table table = library().loadTable(id("ours"));
        try (CloseableIterable<org.apache.iceberg.data.Record> rows =
                IcebergGenerics.read(table).build()) {
            assertThat(rows).extracting(row -> row.get(0)).containsExactly(7);
        }
        String file = table.currentSnapshot()
                .addedDataFiles(table.io())
                .iterator()
                .next()
                .location();

        assertThat(client().query("DROP TABLE ours").warnings()).isEmpty();

        assertThat(library().tableExists(id("ours"))).isFalse();
        assertThat(table.io().newInputFile(file).exists()).isEqualTo(keepsHistory());
    }

    /** For the catalogs that make or place a table in a way of their own. */
    final void checkImporting() throws IOException {
        Client client = client();
        Path landing = Deployment.get().newDirectory();
        Path first = PlainParquet.write(landing.resolve("files/p=a/0"), 1);
        client.query(call(client, "import_table", "imported", landing.resolve("files")));
        client.query(call(client, "add_files", "imported", PlainParquet.write(landing.resolve("files/p=b/0"), 2)));
        assertThat(client.query("SELECT id, p FROM imported").rows())
                .containsExactlyInAnyOrder(Sandbox.row(1, "a"), Sandbox.row(2, "b"));
        assertThat(library().loadTable(id("imported")).currentSnapshot().summary())
                .containsEntry("total-records", "2");
        client.query("DROP TABLE imported");
        assertThat(first).exists();
    }

    /** For the catalogs that keep more of a table's place than a pointer. */
    final void checkRelocating() throws IOException {
        Client client = client();
        Path landing = Deployment.get().newDirectory();
        IcebergTableWriter.create(
                        landing.resolve("old"),
                        2,
                        FileFormat.PARQUET,
                        IcebergTestTable.SIMPLE,
                        PartitionSpec.unpartitioned())
                .append(List.of(List.of(1, "a")));
        Path moved = Files.move(landing.resolve("old"), landing.resolve("moved"));
        client.query(call(client, "relocate_table", "moving", moved));
        Path copied = landing.resolve("copied");
        Library.copyFiles(moved, copied);
        client.query(call(client, "relocate_table", "moving", copied));
        assertThat(location(client, "moving")).isEqualTo(copied.toString());
        client.query("INSERT INTO moving VALUES (2, 'b')");
        assertThat(client.query("SELECT id FROM moving").column()).containsExactlyInAnyOrder(1L, 2L);
    }

    @Test
    void aHudiTableIsRegisteredAnalyzedRenamedAndDropped() {
        Client client = client();
        String location = Deployment.get().hudiTable(name);
        client.query(call(client, "register_table", "trips", location));
        client.query("ANALYZE trips");
        assertThat(failure(client, "CREATE TABLE trips (id integer)")).hasMessageContaining("already exists");
        client.query("ALTER TABLE trips RENAME TO rides");

        assertThat(client.query("SHOW TABLES").column()).contains("rides").doesNotContain("trips");
        assertThat(client.query("SHOW STATS FOR rides").rows())
                .as("the distinct values that ANALYZE found")
                .anyMatch(column ->
                        "id".equals(column.get(0)) && Double.valueOf(2).equals(column.get(2)));
        client.query("DROP TABLE rides");
        client.query(call(client, "register_table", "rides", location));
        assertThat(client.query("SELECT id, name FROM rides").rows())
                .containsExactlyInAnyOrderElementsOf(Deployment.MERGED_ROWS);
    }
}
