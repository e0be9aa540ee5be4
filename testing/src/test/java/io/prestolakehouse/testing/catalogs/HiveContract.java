package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import io.prestolakehouse.testing.Waiting;
import io.prestolakehouse.testing.iceberg.IcebergTestTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;

/** What both versions of Hive Metastore do. */
abstract class HiveContract extends MetastoreContract {
    private final Supplier<HiveMetaStoreClient> metastore = Suppliers.memoize(() -> Metastores.client(uri()));

    HiveContract(String name) {
        super(name);
    }

    abstract String uri();

    /** A catalog on the same metastore with locks turned off, and little patience for one. */
    abstract String catalogWithoutLocks();

    abstract boolean needsLocks();

    final HiveMetaStoreClient metastore() {
        return metastore.get();
    }

    @Override
    Catalog openLibrary() {
        Configuration conf = PlainFileSystem.configuration();
        conf.set("iceberg.hive.lock-check-max-wait-ms", "50");
        return Deployment.library(new HiveCatalog(), conf, client().catalog(), Map.of("uri", uri()));
    }

    @Override
    void put(String name, Entry entry) throws TException {
        StorageDescriptor files = new StorageDescriptor();
        files.setCols(List.of(new FieldSchema("stale", "string", null)));
        files.setLocation(entry.location());
        files.setInputFormat(entry.inputFormat());
        files.setSerdeInfo(new SerDeInfo());
        metastore()
                .createTable(new Table(
                        name,
                        client().schema(),
                        entry.owner(),
                        0,
                        0,
                        0,
                        files,
                        List.of(),
                        new HashMap<>(entry.parameters()),
                        entry.viewText(),
                        null,
                        entry.type()));
    }

    @Override
    void putPartitioned(String name, Path location, Map<String, Path> partitions) throws TException {
        StorageDescriptor files = new StorageDescriptor();
        files.setCols(List.of(new FieldSchema("id", "bigint", null)));
        files.setLocation("file:" + location);
        files.setInputFormat(PARQUET);
        files.setSerdeInfo(new SerDeInfo());
        String schema = client().schema();
        List<FieldSchema> keys = List.of(new FieldSchema("p", "string", null));
        metastore()
                .createTable(new Table(
                        name, schema, "etl", 0, 0, 0, files, keys, new HashMap<>(), null, null, "MANAGED_TABLE"));
        for (Map.Entry<String, Path> partition : partitions.entrySet()) {
            StorageDescriptor own = files.deepCopy();
            own.setLocation("file:" + partition.getValue());
            metastore()
                    .add_partition(
                            new Partition(List.of(partition.getKey()), schema, name, 0, 0, own, new HashMap<>()));
        }
    }

    @Override
    Entry get(String name) throws TException {
        Table table = metastore().getTable(client().schema(), name);
        return new Entry(
                table.getTableType(),
                table.getParameters(),
                table.getSd().getLocation(),
                table.getSd().getInputFormat(),
                table.getViewOriginalText(),
                table.getOwner());
    }

    @Override
    List<String> columns(String name) throws TException {
        return metastore().getTable(client().schema(), name).getSd().getCols().stream()
                .map(column -> column.getName() + " " + column.getType())
                .toList();
    }

    @Override
    List<Listed> partitions(String name) throws TException {
        return metastore().listPartitions(client().schema(), name, (short) -1).stream()
                .map(partition -> new Listed(
                        partition.getValues(),
                        partition.getSd().getLocation(),
                        partition.getSd().getInputFormat(),
                        partition.getSd().getColsSize()))
                .toList();
    }

    @Override
    void forgetMarks(String name) throws TException {
        Table table = metastore().getTable(client().schema(), name);
        table.getParameters().remove("last_commit_time_sync");
        metastore().alter_table(client().schema(), name, table);
    }

    @Override
    void copy(String name, String newName, Map<String, String> parameters, String inputFormat) throws TException {
        Table table = metastore().getTable(client().schema(), name);
        table.setTableName(newName);
        table.setParameters(new HashMap<>(parameters));
        table.getSd().setInputFormat(inputFormat);
        metastore().createTable(table);
    }

    @Test
    void aCommitWaitsForTheLockAndACancelledOneNeverLands() throws TException {
        client().query("CREATE TABLE locked (id integer)");
        long held = lock("locked");
        CompletableFuture<QueryFailure> cancelled =
                CompletableFuture.supplyAsync(() -> failure(client(), "INSERT INTO locked VALUES 1"));
        Waiting.until("the insert asks for the lock", () -> locks("locked") == 2);
        Object query = client().query(
                        "SELECT query_id FROM system.runtime.queries WHERE query = 'INSERT INTO locked VALUES 1' AND state NOT IN ('FINISHED', 'FAILED')")
                .value();
        client().query("CALL system.runtime.kill_query('%s', 'enough')".formatted(query));
        assertThat(cancelled.join()).hasMessageContaining("enough");
        CompletableFuture<Result> patient =
                CompletableFuture.supplyAsync(() -> client().query("INSERT INTO locked VALUES 2"));
        assertThat(client().query("SELECT * FROM locked").rows()).isEmpty();

        metastore().unlock(held);
        patient.join();

        Waiting.until("every lock is released", () -> locks("locked") == 0);
        assertThat(client().query("SELECT * FROM locked").column()).containsExactly(2L);
    }

    @Test
    void aNameWithSpacesAroundItIsNoSecondName() throws TException {
        library().buildTable(id("padded"), IcebergTestTable.SIMPLE).create();

        for (String name : List.of("padded ", "\tpadded")) {
            assertThat(get(name).location()).isEqualTo(get("padded").location());
            assertThat(failure(client(), "SELECT * FROM " + Sql.identifier(name)))
                    .hasMessageContaining("does not exist");
            assertThat(failure(client(), call(client(), "unregister_table", name)))
                    .hasMessageContaining("padded");
        }
        assertThat(client().query("SELECT * FROM padded").rows()).isEmpty();
    }

    @Test
    void aHudiWriteTakesTheMetastoresLock() throws TException {
        Client impatient = client().withCatalog(catalogWithoutLocks());
        client().query("CREATE TABLE shared_hudi (id integer) WITH (type = 'hudi')");
        long held = lock("shared_hudi");
        assertThat(failure(impatient, "INSERT INTO shared_hudi VALUES 1"))
                .hasMessageContaining("lakehouse.hive.lock-timeout");
        metastore().unlock(held);
        impatient.query("INSERT INTO shared_hudi VALUES 2");

        Waiting.until("every lock is released", () -> locks("shared_hudi") == 0);
        assertThat(client().query("SELECT id FROM shared_hudi").column()).containsExactly(2L);
    }

    @Test
    void locksCanBeTurnedOffOnlyWhereTheServerComparesPointers() throws TException {
        Client unlocked = client().withCatalog(catalogWithoutLocks());
        client().query("CREATE TABLE unlocked (id integer) WITH (commit_retries = 50)");
        long held = lock("unlocked");
        if (needsLocks()) {
            assertThat(failure(unlocked, "INSERT INTO unlocked VALUES 0"))
                    .hasMessageContainingAll("lock on table", "lakehouse.hive.lock-timeout");
            assertThat(locks("unlocked")).isEqualTo(1);
        } else {
            // Two catalogs do not take turns with each other, so nothing but the server keeps these apart.
            IntStream.range(0, 6)
                    .mapToObj(id -> CompletableFuture.runAsync(
                            () -> client().withCatalog(catalogWithoutLocks() + (id % 2 == 0 ? "" : "_twin"))
                                    .query("INSERT INTO unlocked VALUES " + id),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        metastore().unlock(held);

        assertThat(client().query("SELECT id FROM unlocked").column())
                .hasSize(needsLocks() ? 0 : 6)
                .doesNotHaveDuplicates();
    }

    @Test
    void aViewInIcebergsFormatRuns() {
        ((HiveCatalog) library())
                .buildView(id("from_spark"))
                .withSchema(new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())))
                .withDefaultNamespace(id("from_spark").namespace())
                .withQuery("trino", "SELECT 3 id")
                .create();

        assertThat(client().query("SELECT id FROM from_spark").column()).containsExactly(3L);
    }

    private long lock(String table) throws TException {
        LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, client().schema());
        component.setTablename(table);
        LockResponse lock = metastore().lock(new LockRequest(List.of(component), "another engine", "localhost"));
        assertThat(lock.getState()).isEqualTo(LockState.ACQUIRED);
        return lock.getLockid();
    }

    private int locks(String table) {
        ShowLocksRequest request = new ShowLocksRequest();
        request.setDbname(client().schema());
        request.setTablename(table);
        try {
            return metastore().showLocks(request).getLocksSize();
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
    }
}
