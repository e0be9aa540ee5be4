package io.prestolakehouse.testing.input;

import static io.prestolakehouse.sandbox.client.Sql.identifier;
import static io.prestolakehouse.sandbox.client.Sql.literal;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.testing.Guard;
import io.prestolakehouse.testing.Launch;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.Slow;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A catalog with {@code lakehouse.allowed-locations} reads and writes nothing outside them. */
@Guard
class AllowedLocationsIT {
    private static final S3Service S3 = S3Service.shared();
    private static final String BUCKET = S3.newBucket("allowed");
    private static final Path TOP = Sandbox.newDirectory("allowed");
    private static final Path INSIDE = TOP.resolve("lake");
    /** Its name starts with the allowed one. */
    private static final Path OUTSIDE = TOP.resolve("lake2");

    private static Launch server;
    private static Client sql;
    private static DataFile secret;
    private static List<String> untouched;

    @BeforeAll
    static void start() throws IOException {
        String common =
                "connector.name=lakehouse\nlakehouse.allow-moved-tables=true\nlakehouse.hudi.single-writer=true\n"
                        + "lakehouse.allowed-locations=file:%s/, s3a://%s/lake\n".formatted(INSIDE, BUCKET)
                        + S3Service.catalogProperties(S3.endpoint());
        server = Sandbox.startServer(
                0,
                Map.of(
                        "lakehouse",
                        common + "iceberg.catalog.type=jdbc\niceberg.catalog.warehouse=" + INSIDE.resolve("warehouse"),
                        "unconfined",
                        "connector.name=lakehouse\niceberg.catalog.type=jdbc\niceberg.catalog.warehouse="
                                + INSIDE.resolve("warehouse"),
                        "directories",
                        common + "iceberg.catalog.type=hadoop\niceberg.catalog.warehouse="
                                + INSIDE.resolve("a/b/hadoop")));
        secret = table(OUTSIDE.resolve("table")).append(List.of(List.of(42))).get(0);
        Files.createSymbolicLink(Files.createDirectories(INSIDE).resolve("link"), OUTSIDE);
        Files.createSymbolicLink(INSIDE.resolve("dangling"), OUTSIDE.resolve("absent"));
        untouched = outside();
        sql = server.awaitReady().withSchema("s");
        sql.query("CREATE SCHEMA s");
        sql.query("CREATE TABLE t AS SELECT 1 AS id");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void nothingOutsideHasChanged() throws IOException {
        assertThat(outside()).isEqualTo(untouched);
    }

    static Stream<String> placesOutside() {
        return Stream.of(
                OUTSIDE + "/table",
                "file://" + OUTSIDE + "/new",
                TOP.toString(),
                INSIDE + "/../lake2/table",
                INSIDE + "/absent/../../lake2/new",
                INSIDE + "/link/table",
                INSIDE + "/link/new/deeper",
                INSIDE + "/dangling/new",
                "s3://" + BUCKET,
                "s3://" + BUCKET + "/lake2/new",
                "s3n://" + BUCKET + "/lake/../new",
                "s3://" + BUCKET + "-2/lake/new");
    }

    @ParameterizedTest
    @MethodSource("placesOutside")
    void sqlCannotNameAPlaceOutside(String location) {
        String place = literal(location);
        for (String statement : List.of(
                "CREATE SCHEMA refused WITH (location = %s)",
                "CREATE TABLE refused (id integer) WITH (location = %s)",
                "CREATE TABLE refused WITH (type = 'hudi', location = %s) AS SELECT 1 AS id",
                "CREATE TABLE refused (id integer) WITH (\"write.data.path\" = %s)",
                "ALTER TABLE t SET PROPERTIES (\"write.data.path\" = %s)",
                "CALL system.set_table_property('s', 't', 'write.data.path', %s)",
                "CALL system.set_table_property('s', 't', 'write.metadata.path', %s)",
                "CALL system.import_table('s', 'refused', %s)",
                "CALL system.add_files('s', 't', %s)",
                "CALL system.relocate_table('s', 'refused', %s)",
                "CALL system.register_table('s', 'refused', %s)")) {
            assertRefused(statement.formatted(place));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    @Slow
    void everySpellingOfAPlaceInsideWorks(String type) {
        for (String directory : List.of(INSIDE.toString(), "file://" + INSIDE, "s3://" + BUCKET + "/lake")) {
            String name = Sandbox.uniqueName(type);
            String location = literal(directory + "/" + name);
            sql.query("CREATE TABLE %s WITH (type = '%s', location = %s) AS VALUES 1, 2"
                    .formatted(name + " (id)", type, location));
            sql.query("DELETE FROM %s WHERE id = 1".formatted(name));
            sql.query("CALL system.register_table('s', '%s_again', %s)".formatted(name, location));

            assertThat(sql.query("SELECT id FROM %s_again".formatted(name)).column())
                    .containsExactly(2L);
            sql.query("DROP TABLE " + name);
        }
    }

    @Test
    void registeringFollowsNoEscapeAndNoNameOfAFile() throws IOException {
        Path own = INSIDE.resolve("own");
        table(own);

        assertRefused("CALL system.register_table('s', 'refused', %s)"
                .formatted(literal(INSIDE.toUri() + "%2e%2e/lake2/table")));
        assertThat(Sandbox.failure(
                        sql,
                        "CALL system.register_table('s', 'refused', %s, '../../../lake2/table/metadata/v2.metadata.json')"
                                .formatted(literal(own))))
                .hasMessageContaining("There is no metadata file");
    }

    @Test
    void metadataInsideCannotPointOutside() throws IOException {
        Path copy = Files.createDirectories(INSIDE.resolve("copy"));
        Files.copy(OUTSIDE.resolve("table/metadata/v2.metadata.json"), copy.resolve("v2.metadata.json"));
        table(INSIDE.resolve("sender"))
                .table()
                .updateProperties()
                .set("write.data.path", OUTSIDE.toString())
                .commit();

        assertRefused("CALL system.register_table('s', 'refused', %s)".formatted(literal(copy)));
        assertRefused("CALL system.register_table('s', 'refused', %s)".formatted(literal(INSIDE.resolve("sender"))));
    }

    @Test
    void aManifestCannotHaveAFileOutsideReadOrDeleted() {
        IcebergTableWriter thief = table(INSIDE.resolve("thief"));
        thief.commit(List.of(secret), List.of());
        Sandbox.register(sql, "thief", INSIDE.resolve("thief"));

        assertRefused("SELECT id FROM thief");

        sql.query("DELETE FROM thief");
        sql.withSession("lakehouse.expire_snapshots_min_age", "0s")
                .query("CALL system.expire_snapshots('s', 'thief', TIMESTAMP '2100-01-01 00:00:00', 1)");
        assertThat(sql.query("SELECT count(*) FROM \"thief$snapshots\"").value())
                .isEqualTo(1L);
        assertThat(Path.of(secret.location())).isRegularFile();
    }

    @Test
    void orphanRemovalFollowsNoLinkOut() throws IOException {
        Path root = INSIDE.resolve("linked");
        sql.query("CREATE TABLE linked WITH (location = %s) AS SELECT 1 AS id".formatted(literal(root)));
        Files.createSymbolicLink(root.resolve("data/link"), OUTSIDE.resolve("table/data"));

        sql.withSession("lakehouse.remove_orphan_files_min_age", "0s")
                .query("CALL system.remove_orphan_files('s', 'linked', TIMESTAMP '2100-01-01 00:00:00')");

        assertThat(Path.of(secret.location())).isRegularFile();
    }

    @Test
    void aTableOutsideCannotBeReadAndADropPassesOverIt() {
        Client unconfined = sql.withCatalog("unconfined");
        sql.query("CREATE TABLE unrelated AS SELECT 1 AS id");
        Path file =
                Path.of((String) sql.query("SELECT \"$path\" FROM unrelated").value());
        unconfined.query("CALL system.register_table('s', 'old', %s)".formatted(literal(OUTSIDE.resolve("table"))));
        try {
            assertRefused("SELECT id FROM old");

            assertThat(sql.query("DROP TABLE unrelated").warnings())
                    .singleElement()
                    .asString()
                    .contains("passed over", "s.old");

            assertThat(file).doesNotExist();
        } finally {
            unconfined.query("CALL system.unregister_table('s', 'old')");
        }
    }

    /** Here the name of a schema or table is a directory. That of a view is escaped. */
    @ParameterizedTest
    @ValueSource(strings = {"..", "../up", "/up", "a/b", "a\\b"})
    void noNameLeavesAHadoopCatalog(String name) throws IOException {
        Client hadoop = sql.withCatalog("directories");
        hadoop.query("CREATE SCHEMA IF NOT EXISTS s");
        for (String statement : List.of("CREATE SCHEMA %s", "CREATE TABLE %s (id integer)")) {
            assertThat(Sandbox.failure(hadoop, statement.formatted(identifier(name))))
                    .hasMessageContaining("cannot be one");
        }
        hadoop.query("CREATE VIEW %s AS SELECT 1 AS id".formatted(identifier(name)));

        assertThat(hadoop.query("SELECT id FROM " + identifier(name)).value()).isEqualTo(1L);
        try (Stream<Path> files = Files.walk(INSIDE.resolve("a"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allMatch(file -> file.startsWith(INSIDE.resolve("a/b/hadoop/s/_lakehouse")));
        }
    }

    private static void assertRefused(String statement) {
        QueryFailure failure = Sandbox.failure(sql, statement);
        assertThat(failure).as(statement).hasMessageContaining("lakehouse.allowed-locations");
        assertThat(failure.errorName()).as(statement).isEqualTo("PERMISSION_DENIED");
    }

    private static IcebergTableWriter table(Path root) {
        return IcebergTableWriter.create(
                root,
                2,
                FileFormat.PARQUET,
                new Schema(required(1, "id", Types.IntegerType.get())),
                PartitionSpec.unpartitioned());
    }

    private static List<String> outside() throws IOException {
        try (Stream<Path> files = Files.walk(TOP)) {
            return Stream.concat(
                            files.filter(file -> !file.startsWith(INSIDE)).map(Path::toString),
                            S3.keys(BUCKET, "").stream().filter(key -> !key.startsWith("lake/")))
                    .sorted()
                    .toList();
        }
    }
}
