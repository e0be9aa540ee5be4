package io.prestolakehouse.testing.hudi.write;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.SharedTables;
import io.prestolakehouse.testing.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CREATE, ALTER and DROP TABLE. */
class HudiDefinitionsIT {
    private final Client sql = Sandbox.newSchema("hudi_ddl");

    @Test
    void aTableShowsWhatItWasCreatedWith() {
        sql.query("""
                CREATE TABLE "my-table" (id bigint COMMENT 'the key', ts timestamp, p date) COMMENT 'it''s mine'
                WITH (type = 'hudi', table_type = 'MOR', primary_key = ARRAY['ID'], ordering_field = 'ts', partitioning = ARRAY['p'])""");
        sql.query("INSERT INTO \"my-table\" VALUES (1, TIMESTAMP '2024-01-01 00:00:00', DATE '2024-01-02')");
        sql.query("ALTER TABLE \"my-table\" RENAME TO t");
        sql.query(
                "CREATE TABLE copy WITH (type = 'hudi') AS SELECT _hoodie_record_key, _hoodie_commit_time, id FROM t");

        assertThat((String) sql.query("SHOW CREATE TABLE t").value())
                .contains(
                        "'the key'",
                        "it''s mine",
                        "table_type = 'mor'",
                        "table_version = 9",
                        "primary_key = ARRAY['id']",
                        "ordering_field = 'ts'",
                        "partitioning = ARRAY['p']")
                .doesNotContain("_hoodie_");
        assertThat(sql.query(
                                "SELECT _hoodie_record_key, _hoodie_partition_path, strpos(\"$path\", _hoodie_file_name) > 0 FROM t")
                        .rows())
                .containsExactly(row("1", "p=2024-01-02", true));
        assertThat(sql.query("SELECT * FROM copy").rows()).containsExactly(row(1));
        assertThat(HudiLibrary.of(sql, "t").table().getTableConfig().getMetadataPartitions())
                .containsExactlyInAnyOrder("files", "column_stats", "partition_stats");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a bigint, b timestamp | partitioning = ARRAY['b'] | cannot have the column b
            "a b" bigint | table_type = 'cow' | is no name for a Hudi column
            a uuid | table_type = 'cow' | Spark cannot read
            a bigint | sorted_by = ARRAY['a'] | sorted_by
            """)
    void aBadDefinitionIsRefused(String columns, String properties, String message) {
        Path root = Sandbox.newDirectory("refused");

        assertThat(failure(
                        sql,
                        "CREATE TABLE t (%s) WITH (type = 'hudi', location = %s, %s)"
                                .formatted(columns, Sql.literal(root.toString()), properties)))
                .hasMessageContaining(message);
        assertThat(root).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cow", "mor"})
    void anAddedColumnIsNullInOlderRows(String type) {
        sql.query(
                "CREATE TABLE t WITH (type = 'hudi', table_type = '%s', primary_key = ARRAY['id'], partitioning = ARRAY['p']) AS SELECT id, 'x' AS p FROM UNNEST(ARRAY[1, 2]) u (id)"
                        .formatted(type));
        sql.query("ALTER TABLE t ADD COLUMN note varchar");
        sql.query("INSERT INTO t VALUES (3, 'x', 'new')");
        assertThat(sql.query("SELECT id FROM t WHERE note IS NULL").column()).containsExactlyInAnyOrder(1L, 2L);
        sql.query("UPDATE t SET note = 'set' WHERE id = 1");

        HudiLibrary table = HudiLibrary.of(sql, "t").assertSound();
        assertThat(table.rows("id", "note")).containsExactlyInAnyOrder(row(1, "set"), row(2, null), row(3, "new"));
        assertThat(table.table()
                        .getIndexForMetadataPartition("column_stats")
                        .get()
                        .getSourceFields())
                .contains("note");
        assertThat(failure(sql, "ALTER TABLE t ADD COLUMN n bigint NOT NULL")).hasMessageContaining("NOT NULL");
        assertThat(failure(sql, "ALTER TABLE t DROP COLUMN p")).hasMessageContaining("partition column");
        assertThat(failure(sql, "DELETE FROM \"t$ro\"")).hasMessageContaining("only the table itself");
    }

    @Test
    void aCreationThatFailsLeavesNothing() throws IOException {
        Path parent = Sandbox.newDirectory("failed");
        String create =
                "CREATE TABLE t WITH (type = 'hudi', location = %s) AS SELECT 1 / (orderkey - 60000) AS a FROM tpch.tiny.orders";
        assertThat(failure(sql, create.formatted(Sql.literal(parent + "/t")))).hasMessageContaining("zero");
        Waiting.until("the directory is gone", () -> HudiLibrary.files(parent).isEmpty());

        Files.writeString(parent.resolve("notes.txt"), "a user's");
        assertThat(failure(sql, create.formatted(Sql.literal(parent.toString()))))
                .hasMessageContaining("is not empty");
        Waiting.until(
                "only the user's file is left", () -> HudiLibrary.files(parent).equals(List.of("notes.txt")));
        assertThat(sql.query("SHOW TABLES").rows()).isEmpty();
    }

    @Test
    void dropDeletesOnlyWhatIsOursAlone() throws IOException {
        sql.query("CREATE TABLE t WITH (type = 'hudi', partitioning = ARRAY['p']) AS SELECT 1 AS a, 'x' AS p");
        Path root = HudiLibrary.location(sql, "t");
        Sandbox.register(sql, "alias", root);
        Files.writeString(root.resolve("notes.txt"), "a user's");
        Path foreign = SharedTables.register(sql, "cow_v8_nonpartitioned");
        List<String> foreignFiles = HudiLibrary.files(foreign);

        sql.query("DROP TABLE t");
        assertThat(sql.query("SELECT a FROM alias").column()).containsExactly(1L);
        sql.query("DROP TABLE alias");
        sql.query("DROP TABLE cow_v8_nonpartitioned");

        assertThat(HudiLibrary.files(root)).containsExactly("notes.txt");
        assertThat(HudiLibrary.files(foreign)).isEqualTo(foreignFiles);
    }
}
