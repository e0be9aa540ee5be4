package io.prestolakehouse.testing.hudi.write;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.HudiTableWriter;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.SharedTables;
import io.prestolakehouse.testing.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What cluster_table, compact_table and expire_snapshots do to a Hudi table's timeline, indexes and own columns. */
class HudiUpkeepIT {
    private static final String NOW = "older_than => TIMESTAMP '2999-01-01 00:00:00'";

    private final Client sql = Sandbox.newSchema("hudi_upkeep").withSession("lakehouse.expire_snapshots_min_age", "0s");

    @ParameterizedTest
    @CsvSource({"mor_v9_complex_key_indexes, amount", "mor_v6_delete_block, fare"})
    void aRewriteKeepsEveryValueAndEveryIndex(String name, String column) throws IOException {
        Path root = SharedTables.unpack(name);
        Sandbox.register(sql, "t", root);
        String columns = sql.query("SELECT * FROM t LIMIT 0").columnNames().stream()
                .filter(own -> !own.equals("_hoodie_file_name"))
                .collect(Collectors.joining(", "));
        sql.query("UPDATE t SET %s = %<s + 1 WHERE _hoodie_record_key = '%s'"
                .formatted(
                        column,
                        sql.query("SELECT min(_hoodie_record_key) FROM t").value()));
        List<List<Object>> rows =
                sql.query("SELECT %s FROM t".formatted(columns)).rows();

        sql.query(call("compact_table", ", merge_small_files => false"));
        assertThat(sql.query("SELECT %s FROM \"t$ro\"".formatted(columns)).rows())
                .containsExactlyInAnyOrderElementsOf(rows);
        assertThat(new HudiLibrary(root).assertSound().commits()).endsWith("commit");

        sql.query(call("cluster_table", ", columns => ARRAY['%s']".formatted(column)));
        sql.query(call("expire_snapshots", ", " + NOW));
        assertThat(sql.query("SELECT %s FROM t WHERE strpos(\"$path\", _hoodie_file_name) > 0".formatted(columns))
                        .rows())
                .containsExactlyInAnyOrderElementsOf(rows);
        HudiLibrary table = new HudiLibrary(root).assertSound();
        assertThat(table.rows(column)).hasSameSizeAs(rows);
        assertThat(HudiLibrary.dataFiles(root))
                .hasSameSizeAs(sql.query("SELECT DISTINCT \"$path\" FROM t").rows());
        HoodieTimeline timeline = table.table().getCommitsTimeline();
        assertThat(ClusteringUtils.getClusteringPlan(
                                table.table(), timeline.lastInstant().get())
                        .isPresent())
                .isTrue();
    }

    @Test
    void expiryKeepsTheLastCommitsAndWhatASavepointHolds() throws IOException {
        Path root = Sandbox.newDirectory("savepoint");
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "t", "fields": [{"name": "id", "type": "long"}, {"name": "p", "type": "string"}, {"name": "v", "type": "long"}]}""");
        List<String> commits = new ArrayList<>();
        try (HudiTableWriter table =
                new HudiTableWriter(root, HoodieTableType.COPY_ON_WRITE, schema, "id", "p", Map.of())) {
            for (long version = 0; version < 5; version++) {
                commits.add(table.upsert(List.of(List.of(1L, "x", version))));
            }
            table.client().savepoint(commits.get(1), "test", "");
        }
        Sandbox.register(sql, "t", root);
        List<String> before = HudiLibrary.dataFiles(root);
        sql.query(call("expire_snapshots", ""));
        assertThat(HudiLibrary.dataFiles(root)).isEqualTo(before);
        assertThat(failure(sql, call("expire_snapshots", ", snapshot_ids => ARRAY[1]")))
                .hasMessageContaining("snapshot_ids");

        List<Object> announced = sql
                .query(
                        "SELECT * FROM TABLE(system.files_to_delete(procedure => 'expire_snapshots', schema => '%s', table_name => 't', retain_last => 2, %s))"
                                .formatted(sql.schema(), NOW))
                .rows()
                .stream()
                .map(file -> file.get(0))
                .toList();
        sql.query(call("expire_snapshots", ", retain_last => 2, " + NOW));

        assertThat(announced)
                .containsExactlyInAnyOrderElementsOf(before.stream()
                        .filter(file -> !Files.exists(root.resolve(file)))
                        .map(file -> root + "/" + file)
                        .toList())
                .hasSize(2);
        for (int kept : List.of(1, 3, 4)) {
            assertThat(sql.query("SELECT v FROM t FOR VERSION AS OF '%s'".formatted(commits.get(kept)))
                            .value())
                    .isEqualTo((long) kept);
        }
        assertThat(failure(sql, "SELECT v FROM t FOR VERSION AS OF '%s'".formatted(commits.get(2))))
                .hasMessageContaining("cleaned");
        new HudiLibrary(root).assertSound();
    }

    @Test
    @Slow
    void aLongTimelineIsArchivedAndReplacedRowsStayAway() {
        sql.query("CREATE TABLE t WITH (type = 'hudi') AS SELECT -1 AS id");
        sql.query("TRUNCATE TABLE t");
        for (int id = 0; id < 30; id++) {
            sql.query("INSERT INTO t VALUES " + id);
        }
        sql.query(call("expire_snapshots", ", " + NOW));

        HudiLibrary table = HudiLibrary.of(sql, "t").assertSound();
        assertThat(table.commits()).hasSizeLessThan(30).doesNotContain("replacecommit");
        assertThat(table.table().getArchivedTimeline().countInstants()).isGreaterThan(2);
        assertThat(table.rows("id")).hasSize(30);
        assertThat(sql.query("SELECT count(*), min(id) FROM t").rows()).containsExactly(row(30, 0));
        assertThat(HudiLibrary.files(HudiLibrary.location(sql, "t")))
                .as("the metadata table is compacted")
                .anyMatch(file -> file.matches("\\.hoodie/metadata/files/.*_2\\d+\\.hfile"));
    }

    @Test
    void aTableOptsInToBackgroundUpkeepByAProperty() {
        sql.query("CREATE TABLE t (id bigint) WITH (type = 'hudi')");
        sql.query(call("set_table_property", ", key => 'lakehouse.upkeep', value => 'cluster'"));

        assertThat(HudiLibrary.of(sql, "t").table().getTableConfig().getString("lakehouse.upkeep"))
                .isEqualTo("cluster");
        assertThat(failure(sql, call("set_table_property", ", key => 'hoodie.table.type', value => 'MERGE_ON_READ'")))
                .hasMessageContaining("lakehouse.upkeep");
    }

    private String call(String procedure, String arguments) {
        return "CALL system.%s(schema => '%s', table_name => 't'%s)".formatted(procedure, sql.schema(), arguments);
    }
}
