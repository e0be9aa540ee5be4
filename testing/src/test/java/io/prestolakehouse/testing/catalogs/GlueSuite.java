package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import io.prestolakehouse.testing.stores.S3Service;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.*;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Glue, as moto imitates it. */
abstract class GlueSuite extends MetastoreContract {
    private final Supplier<GlueClient> glue = Suppliers.memoize(() -> GlueClient.builder()
            .endpointOverride(Deployment.get().services().glue().uri())
            .region(Region.US_EAST_1)
            .credentialsProvider(new Keys())
            .build());

    GlueSuite() {
        super("glue");
    }

    /** What the library is told to take its credentials from. */
    public static final class Keys implements AwsCredentialsProvider {
        public static Keys create() {
            return new Keys();
        }

        @Override
        public AwsCredentials resolveCredentials() {
            return AwsBasicCredentials.create(S3Service.ACCESS_KEY, S3Service.SECRET_KEY);
        }
    }

    @Override
    Catalog openLibrary() {
        return Deployment.library(
                new GlueCatalog(),
                PlainFileSystem.configuration(),
                "glue",
                Map.of(
                        "glue.endpoint",
                        Deployment.get().services().glue().uri().toString(),
                        "client.credentials-provider",
                        Keys.class.getName()));
    }

    @Override
    void put(String name, Entry entry) {
        glue.get()
                .createTable(request -> request.databaseName(client().schema())
                        .tableInput(table -> table.name(name)
                                .tableType(entry.type())
                                .owner(entry.owner())
                                .parameters(entry.parameters())
                                .viewOriginalText(entry.viewText())
                                .storageDescriptor(files -> files.location(entry.location())
                                        .inputFormat(entry.inputFormat())
                                        .columns(Column.builder()
                                                .name("stale")
                                                .type("string")
                                                .build()))));
    }

    @Override
    void putPartitioned(String name, Path location, Map<String, Path> partitions) {
        glue.get()
                .createTable(request -> request.databaseName(client().schema())
                        .tableInput(table -> table.name(name)
                                .tableType("MANAGED_TABLE")
                                .partitionKeys(Column.builder()
                                        .name("p")
                                        .type("string")
                                        .build())
                                .storageDescriptor(files -> files.location(location.toString())
                                        .inputFormat(PARQUET)
                                        .columns(Column.builder()
                                                .name("id")
                                                .type("bigint")
                                                .build()))));
        partitions.forEach((value, directory) -> glue.get()
                .createPartition(request -> request.databaseName(client().schema())
                        .tableName(name)
                        .partitionInput(partition -> partition
                                .values(value)
                                .storageDescriptor(files -> files.location(directory.toString())))));
    }

    @Override
    Entry get(String name) {
        Table table = table(name);
        return new Entry(
                table.tableType(),
                table.parameters(),
                table.storageDescriptor().location(),
                table.storageDescriptor().inputFormat(),
                table.viewOriginalText(),
                table.owner());
    }

    @Override
    List<String> columns(String name) {
        return table(name).storageDescriptor().columns().stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    @Override
    List<Listed> partitions(String name) {
        return glue
                .get()
                .getPartitions(
                        request -> request.databaseName(client().schema()).tableName(name))
                .partitions()
                .stream()
                .map(partition -> new Listed(
                        partition.values(),
                        partition.storageDescriptor().location(),
                        partition.storageDescriptor().inputFormat(),
                        partition.storageDescriptor().columns().size()))
                .toList();
    }

    @Override
    void forgetMarks(String name) {
        Table table = table(name);
        glue.get()
                .updateTable(request -> request.databaseName(client().schema())
                        .tableInput(input(table)
                                .parameters(Maps.filterKeys(
                                        table.parameters(), key -> !key.equals("last_commit_time_sync")))
                                .build()));
    }

    @Override
    void copy(String name, String newName, Map<String, String> parameters, String inputFormat) {
        Table table = table(name);
        glue.get()
                .createTable(request -> request.databaseName(client().schema())
                        .tableInput(input(table)
                                .name(newName)
                                .parameters(parameters)
                                .storageDescriptor(table.storageDescriptor().toBuilder()
                                        .inputFormat(inputFormat)
                                        .build())
                                .build()));
    }

    @Test
    void aSyncGoesInBatchesAndOneThatFailsIsMadeUpFor() {
        Relay relay = Deployment.get().services().glue();
        write(
                "CREATE TABLE batched (id bigint, p bigint) WITH (type = 'hudi', table_version = 6, partitioning = ARRAY['p'])");
        assertThat(syncRequests("INSERT INTO batched SELECT p, p FROM UNNEST(sequence(1, 101)) u (p)"))
                .containsExactly("BatchGetPartition", "BatchCreatePartition", "BatchCreatePartition", "UpdateTable");

        relay.once(
                call -> action(call).equals("BatchCreatePartition"),
                (call, server) ->
                        Relay.Answer.of(400, Map.of("__type", "AccessDeniedException", "Message", "not allowed")));
        assertThat(client().query("INSERT INTO batched VALUES (0, 102)").warnings())
                .singleElement()
                .asString()
                .contains("batched", "not allowed");

        assertThat(syncRequests("INSERT INTO batched VALUES (0, 1)"))
                .containsExactly("BatchGetPartition", "BatchCreatePartition", "UpdateTable");

        // As if another engine had widened the column.
        Table table = table("batched");
        List<Column> narrow = Lists.transform(
                table.storageDescriptor().columns(),
                column -> column.name().equals("id")
                        ? column.toBuilder().type("int").build()
                        : column);
        glue.get()
                .updateTable(request -> request.databaseName(client().schema())
                        .tableInput(input(table)
                                .parameters(table.parameters())
                                .storageDescriptor(table.storageDescriptor().toBuilder()
                                        .columns(narrow)
                                        .build())
                                .build()));
        assertThat(syncRequests("INSERT INTO batched VALUES (0, 1)"))
                .containsExactly(
                        "GetPartitions",
                        "BatchUpdatePartition",
                        "BatchUpdatePartition",
                        "UpdateTable",
                        "BatchGetPartition",
                        "UpdateTable");
        assertThat(columns("batched")).endsWith("id bigint");
        assertThat(partitions("batched")).hasSize(102);
        write("DROP TABLE batched");
    }

    @Test
    void aCommitJustBeforeOursOrBeforeARenamingIsKept() {
        client().query("CREATE TABLE raced AS SELECT 1 id, 'a' name");
        commitBeforeTheNextUpdate(2);
        client().query("INSERT INTO raced VALUES (3, 'c')");
        commitBeforeTheNextUpdate(4);

        assertThat(failure(client(), "ALTER TABLE raced RENAME TO too_late"))
                .hasMessageContaining("changed by someone else");

        assertThat(client().query("SHOW TABLES").column()).doesNotContain("too_late");
        assertThat(client().query("SELECT id FROM raced").column()).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
    }

    @Test
    void aCommitThatTheClientRepeatsLandsOnce() {
        client().query("CREATE TABLE repeated (id integer)");
        Deployment.get().services().glue().once(Services::isUpdate, (call, server) -> {
            server.apply(call);
            return Relay.Answer.of(503, Map.of());
        });

        client().query("INSERT INTO repeated VALUES 1");

        assertThat(client().query("SELECT id FROM repeated").column()).containsExactly(1L);
    }

    /** Those of a statement that concern partitions or change a table. */
    private List<String> syncRequests(String sql) {
        Queue<Relay.Call> calls = Deployment.get().services().glue().calls();
        int before = calls.size();
        write(sql);
        return calls.stream()
                .skip(before)
                .map(GlueSuite::action)
                .filter(action -> action.matches(".*Partition.*|UpdateTable"))
                .toList();
    }

    private static String action(Relay.Call call) {
        return call.header("X-Amz-Target").replace("AWSGlue.", "");
    }

    private Table table(String name) {
        return glue.get()
                .getTable(request -> request.databaseName(client().schema()).name(name))
                .table();
    }

    private static TableInput.Builder input(Table table) {
        return TableInput.builder()
                .name(table.name())
                .tableType(table.tableType())
                .partitionKeys(table.partitionKeys())
                .storageDescriptor(table.storageDescriptor());
    }

    private void commitBeforeTheNextUpdate(int id) {
        Deployment.get().services().glue().once(Services::isUpdate, (call, server) -> {
            new IcebergTableWriter(library().loadTable(id("raced"))).append(List.of(List.of(id, "theirs")));
            return server.apply(call);
        });
    }
}
