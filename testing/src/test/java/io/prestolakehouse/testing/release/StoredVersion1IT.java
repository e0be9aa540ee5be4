package io.prestolakehouse.testing.release;

import static io.prestolakehouse.testing.Sandbox.row;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import io.prestolakehouse.testing.Guard;
import io.prestolakehouse.testing.Launch;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.Waiting;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What commit e1c535a stored opens whole and takes writes. That build wrote the archive, from
 * {@code src/test/version-1/tables.sql}. Users have such files, so a failure here is never mended by a new archive.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Guard
class StoredVersion1IT {
    private static final Path ARCHIVE = Launch.PROJECT.resolve("testing/src/test/resources/version-1.tar.gz");
    /** The catalogs and Iceberg's metadata hold this path. */
    private static final Path ROOT = Path.of("/tmp/lakehouse-version-1");

    private static final int AFTER_READS = Order.DEFAULT + 1;
    private static final int AFTER_WRITES = Order.DEFAULT + 2;

    private static final List<List<Object>> FIRST_ROWS = List.of(
            row(1, "pen", 10, "east"),
            row(2, "ink", 20, "east"),
            row(3, "pen", 30, "east"),
            row(4, "pad", 40, "west"),
            row(5, "ink", 50, "west"),
            row(6, "pen", 60, "west"));
    private static final List<List<Object>> STORED_ROWS = List.of(
            row(1, "pen", 10, "east"),
            row(2, "ink", 20, "east"),
            row(3, "pen", 30, "east"),
            row(4, "pad", 45, "west"),
            row(6, "pen", 60, "west"),
            row(7, "pad", 10, "east"),
            row(8, "cap", 20, "west"));
    private static final String NEW_VALUES = "VALUES (9, 'pen', 10, 'east'), (10, 'box', 70, 'north')";
    private static final List<List<Object>> NEW_ROWS = List.of(row(9, "pen", 10, "east"), row(10, "box", 70, "north"));

    private static final Closer OPEN = Closer.create();
    private static Client embedded;
    private static Client hadoop;
    private static Client jdbc;
    private static JdbcCatalog library;

    /** The tables of the embedded catalog, which have one history, and how each was clustered. */
    enum Orders {
        ICEBERG("sales", "orders", "ARRAY['item', 'quantity'], 'hilbert'"),
        COPY_ON_WRITE("archive", "orders_cow", "ARRAY['item', 'quantity'], 'zorder'"),
        MERGE_ON_READ("sales.europe", "orders_mor", "ARRAY['item DESC', 'quantity'], 'linear'");

        private final String schema;
        private final String table;
        private final String order;

        Orders(String schema, String table, String order) {
            this.schema = schema;
            this.table = table;
            this.order = order;
        }

        /** Puts the table's name for {@code %s}. */
        Result query(String sql) {
            return embedded.withSchema(schema).query(sql.replace("%s", table));
        }

        /** Returns the number of rows rewritten. */
        Object cluster(String filter) {
            return query("CALL system.cluster_table('%s', '%s', %s, '%s')"
                            .formatted(schema, table, order, filter.replace("'", "''")))
                    .value();
        }

        Path location() {
            return this == ICEBERG ? Path.of(icebergTable(schema, table).location()) : hudiLocation(schema, table);
        }

        List<List<Object>> libraryRows() {
            return this == ICEBERG
                    ? Library.rows(IcebergGenerics.read(icebergTable(schema, table)))
                    : hudiRows(location());
        }
    }

    @BeforeAll
    static void start() throws IOException {
        unpack();
        Map<String, String> catalogs = Map.of(
                "lakehouse", catalogFile("lakehouse"),
                "hadoop", catalogFile("hadoop"),
                "jdbc", catalogFile("jdbc") + "lakehouse.upkeep.enabled=true\nlakehouse.upkeep.interval=3s\n");
        Launch server = Sandbox.startServer(0, catalogs);
        OPEN.register(server::close);
        embedded = server.awaitReady().withSchema("sales");
        hadoop = embedded.withCatalog("hadoop").withSchema("depot");
        jdbc = embedded.withCatalog("jdbc").withSchema("misc");

        Path warehouse = ROOT.resolve("embedded");
        library = OPEN.register(new JdbcCatalog());
        library.setConf(PlainFileSystem.configuration());
        library.initialize(
                "lakehouse",
                Map.of("uri", "jdbc:sqlite:" + warehouse.resolve("catalog.db"), "warehouse", warehouse.toString()));
    }

    @AfterAll
    static void stop() throws IOException {
        OPEN.close();
    }

    @Test
    void everyNameIsListed() {
        assertThat(embedded.query("""
                        SELECT table_schema, table_name, table_type FROM information_schema.tables
                        WHERE table_schema NOT IN ('information_schema', 'system')""").rows())
                .containsExactlyInAnyOrder(
                        row("sales", "orders", "BASE TABLE"),
                        row("sales", "totals", "VIEW"),
                        row("archive", "orders_cow", "BASE TABLE"),
                        row("sales.europe", "orders_mor", "BASE TABLE"));
        assertThat(hadoop.query("SHOW TABLES").column()).containsExactly("in_place", "linked", "renamed", "shown");
    }

    @ParameterizedTest
    @EnumSource
    void aTableHasItsRowsAndItsEarlierVersions(Orders orders) {
        assertRows(orders.query("SELECT * FROM %s"), STORED_ROWS);

        Object first = orders.query(
                        "SELECT snapshot_id FROM \"%s$snapshots\" WHERE element_at(summary, 'added-records') = '6'")
                .value();
        assertRows(orders.query("SELECT * FROM \"%s@" + first + "\""), FIRST_ROWS);
    }

    @Test
    void aTagKeepsItsRows() {
        assertRows(embedded.query("SELECT * FROM orders FOR VERSION AS OF 'first'"), FIRST_ROWS);
    }

    @Test
    void aViewKeepsItsTypesAndItsOwner() {
        Result totals = embedded.query("SELECT * FROM totals");

        assertRows(totals, List.of(row("east", 4, 70), row("west", 3, 125)));
        assertThat(totals.columnTypes()).containsExactly("varchar(4)", "smallint", "bigint");
        assertThat(embedded.query("SELECT view_owner FROM information_schema.views WHERE table_schema = 'sales'")
                        .value())
                .isEqualTo("author");
    }

    /** Only stored statistics give a column of strings a count. */
    @ParameterizedTest
    @EnumSource
    void distinctCountsAreKnown(Orders orders) {
        assertThat(statistics(orders.query("SHOW STATS FOR %s"), "distinct_values_count"))
                .containsEntry("item", row(4.0));
    }

    @Test
    void statisticsInPartsAreJoined() {
        assertThat(statistics(jdbc.query("SHOW STATS FOR wide"), "distinct_values_count", "low_value", "high_value"))
                .containsEntry("an_integer", row(2.0, "1", "9"))
                .containsEntry("a_bigint", row(2.0, "-9000", "-1000"))
                .containsEntry("a_date", row(2.0, "2020-01-02", "2020-01-10"))
                .containsEntry("a_short_decimal", row(2.0, "1.25", "11.25"))
                .containsEntry("a_long_decimal", row(2.0, "2.5", "22.5"))
                .containsEntry("a_real", row(2.0, "0.5", "4.5"))
                .containsEntry("a_double", row(2.0, "0.25", "2.25"))
                .containsEntry("a_boolean", row(2.0, null, null))
                .containsEntry("a_varchar", row(2.0, null, null))
                .containsEntry("a_varbinary", row(2.0, null, null))
                .containsEntry("a_timestamp", row(2.0, null, null))
                .containsEntry("with_nulls", row(1.0, "9", "9"));
    }

    /** No row in the east has changed since it was clustered. */
    @ParameterizedTest
    @EnumSource
    void clusteredFilesAreNotRewritten(Orders orders) {
        assertThat(orders.cluster("region = 'east'")).isEqualTo(0L);
    }

    @Test
    void indexesAreUsed() {
        assertLookUp("id = 4", "RecordIndex", row(4, "pad", 45, "west"));
        assertLookUp("item = 'ink'", "SecondaryIndex", row(2, "ink", 20, "east"));
    }

    @Test
    void upkeepTendsTheTablesThatAskedForIt() {
        String runs = "SELECT table_name, task, sum(rows_rewritten), max(error) FROM system.upkeep_runs GROUP BY 1, 2";
        Waiting.until("both tables are tended", () -> jdbc.query(runs).rows().size() >= 2);

        assertRows(
                jdbc.query(runs),
                List.of(row("tended_iceberg", "cluster", 3, null), row("tended_hudi", "cluster", 3, null)));
        assertThat(jdbc.query("SELECT id FROM tended_iceberg").column()).containsExactly(3L, 2L, 1L);
        assertThat(jdbc.query("SELECT id FROM tended_hudi").column()).containsExactly(3L, 2L, 1L);
    }

    @Test
    void statisticsInAHadoopCatalogAreKnown() {
        assertThat(statistics(hadoop.query("SHOW STATS FOR renamed"), "distinct_values_count"))
                .containsEntry("item", row(4.0))
                .containsEntry("quantity", row(5.0));
    }

    @ParameterizedTest
    @EnumSource
    @Order(AFTER_READS)
    void aTableTakesWrites(Orders orders) {
        orders.query("INSERT INTO %s " + NEW_VALUES);
        orders.query("""
                MERGE INTO %s t USING (VALUES (4, 'nib'), (11, 'ink')) s (id, item) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET item = s.item, quantity = t.quantity + 1
                WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.item, 80, 'west')""");
        orders.query("DELETE FROM %s WHERE id IN (2, 6)");
        List<List<Object>> expected = List.of(
                row(1, "pen", 10, "east"),
                row(3, "pen", 30, "east"),
                row(4, "nib", 46, "west"),
                row(7, "pad", 10, "east"),
                row(8, "cap", 20, "west"),
                row(9, "pen", 10, "east"),
                row(10, "box", 70, "north"),
                row(11, "ink", 80, "west"));
        assertThat(orders.libraryRows()).containsExactlyInAnyOrderElementsOf(expected);

        orders.query("CALL system.compact_table('" + orders.schema + "', '%s')");
        assertThat(orders.cluster("region = 'east'")).isEqualTo(4L);

        assertRows(orders.query("SELECT * FROM %s"), expected);
        assertThat(orders.libraryRows()).containsExactlyInAnyOrderElementsOf(expected);
        if (orders == Orders.ICEBERG) {
            assertThat(icebergTable("sales", "orders").properties()).containsEntry("lakehouse.upkeep", "compact");
        } else if (orders == Orders.MERGE_ON_READ) {
            assertLookUp("item = 'nib'", "SecondaryIndex", row(4, "nib", 46, "west"));
        }
    }

    @Test
    @Order(AFTER_READS)
    void theTablesOfAHadoopCatalogTakeWrites() {
        for (String table : List.of("in_place", "linked", "renamed")) {
            hadoop.query("INSERT INTO %s %s".formatted(table, NEW_VALUES));
        }

        List<List<Object>> expected =
                Stream.concat(STORED_ROWS.stream(), NEW_ROWS.stream()).toList();
        // The view shows the linked table.
        for (String table : List.of("in_place", "shown", "renamed")) {
            assertRows(hadoop.query("SELECT * FROM " + table), expected);
        }
        // The new rows' sketches were united with the stored ones. An integer is hashed in a way of our own.
        assertThat(statistics(hadoop.query("SHOW STATS FOR linked"), "distinct_values_count"))
                .containsEntry("item", row(5.0))
                .containsEntry("quantity", row(6.0));
    }

    @Test
    @Order(AFTER_READS)
    void schemasTakeNewTables() {
        String rows = " AS SELECT * FROM (" + NEW_VALUES + ") t (id, item, quantity, region)";
        embedded.query("CREATE TABLE archive.added" + rows);
        embedded.query("CREATE TABLE \"sales.europe\".added WITH (type = 'hudi')" + rows);
        // A rename freed this name.
        hadoop.query("CREATE TABLE draft WITH (type = 'hudi')" + rows);

        Table located = icebergTable("archive", "added");
        assertThat(Path.of(located.location())).hasParentRaw(ROOT.resolve("archive"));
        assertThat(Library.rows(IcebergGenerics.read(located))).containsExactlyInAnyOrderElementsOf(NEW_ROWS);
        assertThat(hudiRows(hudiLocation("sales.europe", "added"))).containsExactlyInAnyOrderElementsOf(NEW_ROWS);
        assertRows(hadoop.query("SELECT * FROM draft"), NEW_ROWS);
    }

    /** Only a table that is marked as created in this catalog loses its files. */
    @ParameterizedTest
    @EnumSource
    @Order(AFTER_WRITES)
    void aDroppedTableLosesItsFiles(Orders orders) throws IOException {
        assumeTrue(ROOT.toRealPath().equals(ROOT), "where /tmp is a link, the catalog has another address");
        String location = orders.location().toString();
        assertThat(Library.files(location)).isNotEmpty();

        orders.query("DROP TABLE %s");

        assertThat(Library.files(location)).isEmpty();
    }

    /** One user's runs wait for each other. The lock's file stays, since another run may be waiting on it. */
    private static void unpack() throws IOException {
        Object user = Files.getAttribute(Sandbox.newDirectory("own"), "unix:uid");
        Path lock = Path.of(ROOT + "." + user + ".lock");
        refuseForeign(lock, user);
        OPEN.register(FileChannel.open(lock, CREATE, WRITE, NOFOLLOW_LINKS)).lock();

        refuseForeign(ROOT, user);
        if (Files.exists(ROOT)) {
            deleteRoot();
        }
        Files.createDirectory(ROOT, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        OPEN.register(StoredVersion1IT::deleteRoot);
        try (Launch tar = new Launch(
                new ProcessBuilder("tar", "--no-same-owner", "-xzf", ARCHIVE.toString()).directory(ROOT.toFile()))) {
            assertThat(tar.awaitExit()).as(tar::errors).isZero();
        }
    }

    private static void refuseForeign(Path path, Object user) throws IOException {
        if (Files.exists(path, NOFOLLOW_LINKS)) {
            assertThat(Files.isSymbolicLink(path)).as("%s is a link", path).isFalse();
            assertThat(Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS))
                    .as("the owner of %s", path)
                    .isEqualTo(user);
        }
    }

    private static void deleteRoot() throws IOException {
        MoreFiles.deleteRecursively(ROOT, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    private static String catalogFile(String catalog) throws IOException {
        return Files.readString(ROOT.resolve("catalogs/" + catalog + ".properties"));
    }

    private static void assertRows(Result result, List<List<Object>> expected) {
        assertThat(result.rows()).containsExactlyInAnyOrderElementsOf(expected);
    }

    private static void assertLookUp(String filter, String index, List<Object> expected) {
        Result result = Orders.MERGE_ON_READ.query("SELECT * FROM %s WHERE " + filter);

        assertThat(result.rows()).containsExactly(expected);
        assertThat(result.warnings()).isEmpty();
        assertThat(result.metric("lakehouse.hudiPartitionsSkippedBy" + index)
                        + result.metric("lakehouse.hudiSlicesSkippedBy" + index))
                .as(index)
                .isPositive();
    }

    /** Those measures of SHOW STATS, by column. */
    private static Map<Object, List<Object>> statistics(Result shown, String... measures) {
        return shown.rows().stream()
                .filter(row -> row.get(0) != null)
                .collect(toMap(
                        row -> row.get(0),
                        row -> Arrays.stream(measures)
                                .map(measure -> row.get(shown.columnNames().indexOf(measure)))
                                .toList()));
    }

    private static Table icebergTable(String schema, String table) {
        return library.loadTable(TableIdentifier.of(schema, table));
    }

    private static Path hudiLocation(String schema, String table) {
        String entry =
                library.loadNamespaceMetadata(Namespace.of(schema.split("\\."))).get("lakehouse.table." + table);
        assertThat(entry).startsWith("hudi:");
        return Path.of(entry.substring("hudi:".length()));
    }

    private static List<List<Object>> hudiRows(Path location) {
        return new HudiLibrary(location).assertSound().rows("id", "item", "quantity", "region");
    }
}
