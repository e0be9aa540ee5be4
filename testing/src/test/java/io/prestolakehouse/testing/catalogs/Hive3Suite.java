package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.failure;
import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import java.io.IOException;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive Metastore 3, and the ways to connect to a metastore. */
abstract class Hive3Suite extends HiveContract {
    Hive3Suite() {
        super("hive3");
    }

    @Override
    String uri() {
        return Deployment.get().metastores().uri3();
    }

    @Override
    String catalogWithoutLocks() {
        return "hive3_unlocked";
    }

    @Override
    boolean needsLocks() {
        return true;
    }

    @ParameterizedTest
    @ValueSource(strings = {"hive_tls", "hive_kerberos"})
    void aSecuredMetastoreTakesCommits(String catalog) {
        Client secured = client().withCatalog(catalog);
        secured.query("CREATE TABLE %s AS SELECT 1 id".formatted(catalog));
        secured.query("INSERT INTO %s VALUES 2".formatted(catalog));

        assertThat(client().query("SELECT id FROM " + catalog).column()).containsExactlyInAnyOrder(1L, 2L);
    }

    @ParameterizedTest
    @CsvSource({
        "hive_untrusted, certification path",
        "hive_wrong_principal, Kerberos did not accept stranger@EXAMPLE.COM",
        "hive_without_kerberos, whether it wants TLS or Kerberos"
    })
    void aMetastoreThatCannotBeUsedSaysWhy(String catalog, String reason) {
        assertThat(failure(Deployment.get().client(catalog), "SHOW SCHEMAS"))
                .hasMessageContainingAll("thrift://", reason);
    }

    /** Here the files are local, so that Hudi's library can read them. */
    @ParameterizedTest
    @CsvSource({"6, mor, files", "6, cow, files", "8, mor, column_stats files partition_stats"})
    void aHudiTableOfAnOlderVersionTakesEveryWrite(int version, String type, String indexes) {
        Client sql = newSchema(client());
        sql.query("""
                CREATE TABLE t WITH (type = 'hudi', table_version = %d, table_type = '%s', primary_key = ARRAY['id'], ordering_field = 'n', partitioning = ARRAY['p'])
                AS SELECT id, 5 n, 'x' p FROM UNNEST(ARRAY[1, 2, 3]) u (id)""".formatted(version, type));
        sql.query("ALTER TABLE t ADD COLUMN at timestamp");
        sql.query("INSERT INTO t VALUES (1, 4, 'x', NULL), (4, 5, 'y', TIMESTAMP '2024-01-01 00:00:00')");
        sql.query("MERGE INTO t USING (VALUES 2) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 6");
        sql.query("CALL system.compact_table('%s', 't', NULL, false)".formatted(sql.schema()));
        sql.query("DELETE FROM t WHERE id = 3");

        HudiLibrary table = HudiLibrary.of(sql, "t").assertSound();
        assertThat(table.rows("id", "n")).containsExactlyInAnyOrder(row(1, 5), row(2, 6), row(4, 5));
        assertThat(table.table().getTableConfig().getMetadataPartitions())
                .containsExactlyInAnyOrder(indexes.split(" ", -1));
        assertThat(sql.query("SELECT id FROM t WHERE at < TIMESTAMP '2024-01-02 00:00:00'")
                        .column())
                .containsExactly(4L);
        sql.query("TRUNCATE TABLE t");
        assertThat(HudiLibrary.of(sql, "t").assertSound().rows("id")).isEmpty();
        assertThat((String) sql.query("SHOW CREATE TABLE t").value()).contains("table_version = " + version);
    }

    @Test
    void aMovedTableIsRelocated() throws IOException {
        checkRelocating();
    }

    @Test
    void aCatalogInsideTheMetastoreIsApartFromTheDefault() throws TException {
        metastore()
                .createCatalog(new org.apache.hadoop.hive.metastore.api.Catalog(
                        "inner", Sandbox.newDirectory("inner").toString()));
        Client inner = newSchema(Deployment.get().client("hive_inner"));
        inner.query("CREATE TABLE t AS SELECT 1 id");
        inner.query("INSERT INTO t VALUES 2");

        assertThat(inner.query("SHOW SCHEMAS").column())
                .contains(inner.schema())
                .doesNotContain(client().schema());
        assertThat(inner.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(1L, 2L);
        assertThat(metastore().getAllTables("inner", inner.schema())).containsExactly("t");
        assertThat(metastore().getAllDatabases()).doesNotContain(inner.schema());
    }

    @Test
    void aCatalogTooLargeToSearchKeepsEveryFile() {
        Client bounded = withoutMinimumAge(newSchema(Deployment.get().client("hive_bounded")));
        bounded.query("CREATE TABLE t AS SELECT 1 id");
        bounded.query("INSERT INTO t VALUES 2");
        bounded.query("CREATE TABLE one (id integer)");
        String location = location(bounded, "t");
        Client bySchema = withoutMinimumAge(bounded.withCatalog("hive_by_schema"));
        client().query("CREATE TABLE elsewhere (id integer)");

        assertThat(failure(bounded, expireAllButTheLast(bounded, "t")))
                .hasMessageContainingAll("No file of table", "more than 1 to search", "lakehouse.shared-files.scope");
        // The other tables are searched only if there is an orphan, as the statistics file that this replaces is.
        bounded.query("ANALYZE t");
        assertThat(failure(
                        bounded,
                        "CALL system.remove_orphan_files('%s', 't', TIMESTAMP '2999-01-01 00:00:00')"
                                .formatted(bounded.schema())))
                .hasMessageContaining("more than 1 to search");
        assertThat(bounded.query("SELECT count(*) FROM \"t$snapshots\"").value())
                .isEqualTo(2L);
        bySchema.query(expireAllButTheLast(bySchema, "t"));
        assertThat(bounded.query("SELECT count(*) FROM \"t$snapshots\"").value())
                .isEqualTo(1L);

        assertThat(bounded.query("DROP TABLE t").warnings())
                .singleElement()
                .asString()
                .contains("its files stay");
        bounded.query(call(bounded, "register_table", "t", location));
        assertThat(bounded.query("SELECT id FROM t").column()).containsExactlyInAnyOrder(1L, 2L);
    }
}
