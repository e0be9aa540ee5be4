package io.prestolakehouse.testing.procedures;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.SharedTables;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The procedures that change a table's metadata and delete nothing. */
class ProceduresIT {
    private final Client sql = Sandbox.newSchema("procedures");
    private final Fixture t = new Fixture(sql);

    @Test
    void rollingBackAndForth() {
        long first = t.commit("CREATE TABLE t AS SELECT 1 AS id");
        long second = t.commit("INSERT INTO t VALUES 2");
        t.call("create_tag", "'Second'");

        t.call("rollback_to_snapshot", first);
        assertThat(Library.rows(sql, "t")).containsExactly(row(1));
        assertThat(t.refusal("rollback_to_snapshot", second)).hasMessageContainingAll(".t", "not an ancestor");
        assertThat(t.refusal("rollback_to_snapshot", 7).errorName()).isEqualTo("ICEBERG_INVALID_SNAPSHOT_ID");
        assertThat(t.refusal("rollback_to_snapshot", "NULL")).hasMessageContaining("snapshot_id must not be NULL");

        t.callNamed("set_current_snapshot", "ref => 'Second'");
        assertThat(sql.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(1L, 2L);
        t.call("set_current_snapshot", first);
        assertThat(t.table().currentSnapshot().snapshotId()).isEqualTo(first);
        assertThat(t.refusal("set_current_snapshot")).hasMessageContaining("Either snapshot_id or ref");
        assertThat(t.refusal("set_current_snapshot", first, "'Second'")).hasMessageContaining("not both");
        assertThat(t.refusal("set_current_snapshot", "NULL", "'third'")).hasMessageContainingAll("third", "Second");
    }

    @ParameterizedTest
    @CsvSource({"true, Asia/Kathmandu", "false, UTC"})
    void rollingBackToATime(boolean legacyTimestamp, String zoneOfLiteral) {
        long first = t.commit("CREATE TABLE t AS SELECT 1 AS id");
        long second = t.commit("INSERT INTO t VALUES 2");
        t.commit("INSERT INTO t VALUES 3");
        Fixture abroad =
                new Fixture(sql.withTimeZone("Asia/Kathmandu").withSession("legacy_timestamp", legacyTimestamp));
        long time = t.table().snapshot(second).timestampMillis();

        abroad.call("rollback_to_timestamp", Fixture.timestamp(time + 1, zoneOfLiteral));
        assertThat(t.table().currentSnapshot().snapshotId()).isEqualTo(second);
        abroad.callNamed("rollback_to_timestamp", "timestamp => " + Fixture.timestamp(time, zoneOfLiteral));
        assertThat(t.table().currentSnapshot().snapshotId()).isEqualTo(first);
        assertThat(t.refusal("rollback_to_timestamp", "TIMESTAMP '2001-01-01 00:00:00'"))
                .hasMessageContaining("no valid snapshot older than 2001-01-01");
    }

    @Test
    void branchesAndTags() {
        long first = t.commit("CREATE TABLE t AS SELECT 1 AS id");
        long second = t.commit("INSERT INTO t VALUES 2");
        t.call("create_branch", "'audit'");
        t.callNamed("create_branch", "name => 'old', snapshot_id => " + first);
        t.call("create_tag", "'v1'", first);
        sql.query("INSERT INTO \"t.branch_audit\" VALUES 3");
        sql.query("INSERT INTO \"t.branch_old\" VALUES 4");

        assertThat(t.table().currentSnapshot().snapshotId()).isEqualTo(second);
        assertThat(t.table().refs().get("v1").isTag()).isTrue();
        assertThat(Library.rows(IcebergGenerics.read(t.table())
                        .useSnapshot(t.table().snapshot("old").snapshotId())))
                .containsExactlyInAnyOrder(row(1), row(4));

        t.call("fast_forward", "'main'", "'audit'");
        assertThat(Library.rows(sql, "t")).containsExactlyInAnyOrder(row(1), row(2), row(3));
        t.callNamed("fast_forward", "branch => 'fresh', to => 'v1'");
        assertThat(t.table().refs().get("fresh").isBranch()).isTrue();
        assertThat(t.table().snapshot("fresh").snapshotId()).isEqualTo(first);

        assertThat(t.refusal("fast_forward", "'main'", "'old'")).hasMessageContaining("not an ancestor");
        assertThat(t.refusal("fast_forward", "'v1'", "'main'")).hasMessageContaining("is a tag");
        assertThat(t.refusal("fast_forward", "'main'", "'nothing'")).hasMessageContaining("does not exist: nothing");
        assertThat(t.refusal("create_tag", "'audit'")).hasMessageContaining("already exists");
        assertThat(t.refusal("create_branch", "'other'", 7)).hasMessageContaining("does not exists: 7");
        assertThat(t.refusal("create_branch", "''")).hasMessageContaining("name must not be NULL or empty");
        assertThat(t.refusal("drop_branch", "'main'")).hasMessageContaining("Cannot remove main");
        assertThat(t.refusal("drop_branch", "'v1'")).hasMessageContaining("is a tag");
        assertThat(t.refusal("drop_tag", "'old'")).hasMessageContaining("is a branch");

        t.call("drop_branch", "'old'");
        t.call("drop_tag", "'v1'");
        assertThat(t.table().refs()).containsOnlyKeys("main", "audit", "fresh");
    }

    @Test
    void aTableWithoutSnapshots() {
        sql.query("CREATE TABLE t (id integer)");
        t.call("rewrite_manifests");
        t.call("expire_snapshots");
        t.call("remove_orphan_files");
        assertThat(t.files()).hasSize(1);
        assertThat(t.refusal("create_tag", "'v1'")).hasMessageContaining("no current snapshot");

        t.call("create_branch", "'first'");
        sql.query("INSERT INTO \"t.branch_first\" VALUES 1");
        assertThat(Library.rows(sql, "t")).isEmpty();
        t.call("fast_forward", "'main'", "'first'");
        assertThat(Library.rows(sql, "t")).containsExactly(row(1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void rewritingManifests(int version) {
        sql.query(
                "CREATE TABLE t WITH (format_version = '%d') AS SELECT * FROM (VALUES 0, 1) v(id)".formatted(version));
        t.setProperty("commit.manifest-merge.enabled", false);
        sql.query("INSERT INTO t VALUES 2");
        sql.query("ALTER TABLE t SET PROPERTIES (partitioning = ARRAY['id'])");
        sql.query("INSERT INTO t VALUES 3");
        sql.query("INSERT INTO t VALUES 4");
        sql.query("DELETE FROM t WHERE id = 0");

        t.call("rewrite_manifests");
        assertThat(specsOfDataManifests()).containsOnlyOnce(1).hasSizeGreaterThan(2);
        t.call("rewrite_manifests", 0);
        assertThat(specsOfDataManifests()).containsExactlyInAnyOrder(0, 1);

        assertThat(t.table().currentSnapshot().operation()).isEqualTo("replace");
        assertThat(Library.rows(sql, "t")).containsExactlyInAnyOrder(row(1), row(2), row(3), row(4));
        assertThat(sql.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
        assertThat(t.refusal("rewrite_manifests", 9)).hasMessageContainingAll("spec id does not exist: 9", "[0, 1]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
    void wideningColumns(String format) {
        sql.query("""
                CREATE TABLE t (id integer, r real, d decimal(4, 2), s row(n integer), a array(integer), m map(integer, real))
                WITH (format = '%s', partitioning = ARRAY['id', 'bucket(d, 4)'])""".formatted(format));
        sql.query(
                "INSERT INTO t SELECT -1, REAL '1.5', 12.34, CAST(ROW(2) AS row(n integer)), ARRAY[3], MAP(ARRAY[4], ARRAY[REAL '0.25'])");

        assertThat(t.refusal("widen_column", "'id'", "'double'"))
                .hasMessageContaining("cannot go from integer to double");
        for (String type : List.of("decimal(3, 2)", "decimal(10, 3)", "decimal(39, 2)", "decimal(4,2)", "varchar")) {
            assertThat(t.refusal("widen_column", "'d'", Sql.literal(type))).hasMessageContaining("cannot go from");
        }
        assertThat(t.refusal("widen_column", "'s'", "'bigint'")).hasMessageContaining("cannot go from");
        assertThat(t.refusal("widen_column", "'m.key'", "'bigint'")).hasMessageContaining("map keys");
        assertThat(t.refusal("widen_column", "'s.x'", "'bigint'")).hasMessageContaining("has no column s.x");

        Map.of(
                        "ID",
                        "BIGINT",
                        "r",
                        "double",
                        "d",
                        "decimal(30, 2)",
                        "s.n",
                        "bigint",
                        "a.element",
                        "bigint",
                        "m.value",
                        "double")
                .forEach((column, type) ->
                        t.callNamed("widen_column", "column => '%s', type => '%s'".formatted(column, type)));
        sql.query("INSERT INTO t (id, d) VALUES (5000000000, 12345678901234567890.12)");

        List<Object> old = row(-1, 1.5, new BigDecimal("12.34"), row(2), row(3), Map.of(4L, 0.25));
        Result result = sql.query("SELECT * FROM t WHERE id = -1 AND r = 1.5 AND d = 12.34");
        assertThat(result.columnTypes())
                .startsWith("bigint", "double", "decimal(30,2)")
                .contains("array(bigint)");
        assertThat(result.rows()).containsExactly(old);
        assertThat(t.table().schema().findType("s.n").toString()).isEqualTo("long");
        assertThat(Library.rows(IcebergGenerics.read(t.table()).select("id", "r")))
                .containsExactlyInAnyOrder(row(-1, 1.5), row(5000000000L, null));
    }

    @Test
    void settingProperties() {
        sql.query("CREATE TABLE t (id integer)");
        Path metadata = Sandbox.newDirectory("metadata");
        Map<String, String> good = Map.of(
                "team", "",
                "commit.retry.min-wait-ms", "5",
                "write.metadata.compression-codec", "gzip",
                "write.manifest.compression-codec", "zstd",
                "write.metadata.path", metadata.toString(),
                "write.metadata.metrics.column.id", "counts",
                "write.parquet.compression-codec", "snappy");
        good.forEach(t::setProperty);
        t.callNamed("set_table_property", "key => 'format-version', value => '3'");

        assertThat(t.table().properties()).containsAllEntriesOf(good);
        assertThat(((HasTableOperations) t.table()).operations().current().formatVersion())
                .isEqualTo(3);
        sql.query("INSERT INTO t VALUES 1");
        assertThat(Library.rows(sql, "t")).containsExactly(row(1));
    }

    @Test
    void propertiesThatWouldBreakTheTableAreRefused() {
        sql.query("CREATE TABLE t (id integer)");
        List<Path> before = t.files();
        """
        commit.retry.num-retries | many | whole number
        commit.retry.max-wait-ms | 3000000000 | whole number
        commit.manifest.target-size-bytes | 8MB | whole number
        history.expire.min-snapshots-to-keep | 0 | whole number
        read.split.open-file-cost | -1 | whole number
        gc.enabled | no | true, false
        format-version | 1 | downgrade
        format-version | 4 | [1, 2, 3]
        uuid | x | derives
        lakehouse.created-in | x | DROP TABLE
        encryption.key-id | x | encrypted
        write.location-provider.impl | a.B | classes
        write.data.path | data | relative path
        write.metadata.path | ../metadata | relative path
        write.object-storage.path | /data | write.data.path
        write.metadata.compression-codec | zip | none, gzip
        write.metadata.metrics.default | some | some
        write.metadata.metrics.column.nothing | full | nothing
        write.parquet.compression-codec | zip | zstd
        write.orc.compression-codec | zip | zlib
        write.delete.avro.compression-codec | zip | gzip
        write.update.isolation-level | none | serializable
        schema.name-mapping.default | [{ | name-mapping
        """.lines().map(line -> Splitter.on(" | ").splitToList(line)).forEach(
                bad -> assertThat(t.refusal("set_table_property", Sql.literal(bad.get(0)), Sql.literal(bad.get(1))))
                        .as(bad.get(0))
                        .hasMessageContaining(bad.get(2)));
        assertThat(t.files()).isEqualTo(before);
    }

    @Test
    void aValueThatAnotherEngineBrokeCanBeMended() {
        sql.query("CREATE TABLE t (id integer)");
        t.table()
                .updateProperties()
                .set("write.parquet.compression-codec", "zip")
                .commit();
        assertThat(failure(sql, "INSERT INTO t VALUES 1")).hasMessageContaining("zip");

        t.setProperty("write.parquet.compression-codec", "gzip");
        assertThat(sql.query("INSERT INTO t VALUES 1").updateCount()).hasValue(1);
    }

    @Test
    void cachesCanBeInvalidated() {
        sql.query("CREATE TABLE t AS SELECT 1 AS id");
        for (String cache : List.of("statistics", "manifest")) {
            sql.query("SELECT id FROM t");
            assertThat(sql.query("SELECT id FROM t").metric("lakehouse.metadataCacheMisses"))
                    .isZero();
            sql.query("CALL system.invalidate_%s_file_cache()".formatted(cache));
            assertThat(sql.query("SELECT id FROM t").metric("lakehouse.metadataCacheMisses"))
                    .isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource({"v2_uuid, read-only", "cow_v8_nonpartitioned, Iceberg tables only"})
    void missingMovedAndHudiTablesAreRefused(String name, String reason) {
        assertThat(t.refusal("expire_snapshots")).hasMessageContaining(".t");
        Path root = SharedTables.register(sql, name);
        sql.query("ALTER TABLE %s RENAME TO t".formatted(name));
        List<Path> before = Library.files(root.toString());

        Set<String> forHudiToo = name.startsWith("cow")
                ? Set.of(
                        "expire_snapshots",
                        "set_table_property",
                        "unset_table_property",
                        "widen_column",
                        "add_field",
                        "rename_field",
                        "drop_field",
                        "remove_orphan_files",
                        "rollback_to_snapshot",
                        "rollback_to_timestamp",
                        "create_tag",
                        "drop_tag")
                : Set.of();
        Maps.filterKeys(callsOnATable(), procedure -> !forHudiToo.contains(procedure))
                .forEach((procedure, arguments) -> assertThat(t.refusal(procedure, arguments.toArray()))
                        .as(procedure)
                        .hasMessageContainingAll(".t", reason));
        if (forHudiToo.isEmpty()) {
            assertThat(failure(
                            sql,
                            "SELECT * FROM TABLE(system.files_to_delete('remove_orphan_files', '%s', 't'))"
                                    .formatted(sql.schema())))
                    .hasMessageContaining(reason);
        }
        assertThat(Library.files(root.toString())).isEqualTo(before);
    }

    /** Every procedure that changes an Iceberg table, with well-formed arguments. */
    static Map<String, List<String>> callsOnATable() {
        return ImmutableMap.<String, List<String>>builder()
                .put("rollback_to_snapshot", List.of("1"))
                .put("rollback_to_timestamp", List.of(Fixture.FUTURE))
                .put("set_current_snapshot", List.of("1"))
                .put("fast_forward", List.of("'b'", "'main'"))
                .put("cherrypick_snapshot", List.of("1"))
                .put("create_branch", List.of("'b'"))
                .put("drop_branch", List.of("'b'"))
                .put("create_tag", List.of("'v'"))
                .put("drop_tag", List.of("'v'"))
                .put("set_table_property", List.of("'k'", "'v'"))
                .put("unset_table_property", List.of("'k'"))
                .put("widen_column", List.of("'id'", "'bigint'"))
                .put("add_field", List.of("'s.a'", "'bigint'"))
                .put("rename_field", List.of("'s.a'", "'b'"))
                .put("drop_field", List.of("'s.a'"))
                .put("rewrite_manifests", List.of())
                .put("expire_snapshots", List.of())
                .put("remove_orphan_files", List.of())
                .buildOrThrow();
    }

    private List<Integer> specsOfDataManifests() {
        Table table = t.table();
        return table.currentSnapshot().dataManifests(table.io()).stream()
                .map(ManifestFile::partitionSpecId)
                .toList();
    }
}
