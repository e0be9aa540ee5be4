package io.prestolakehouse.iceberg.load;

import static io.prestolakehouse.iceberg.load.LoadFixture.NAME;
import static io.prestolakehouse.iceberg.load.LoadFixture.parquet;
import static io.prestolakehouse.iceberg.load.LoadFixture.withId;
import static org.apache.iceberg.expressions.Expressions.alwaysTrue;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.iceberg.IcebergFormat;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.relocate.MovedTable;
import io.prestolakehouse.iceberg.write.IcebergUpkeep;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.runtime.rewrite.RewriteRunner;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.testing.context.TestInjector;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportsTest {
    private Path warehouse;
    private Path source;
    private LoadFixture lake;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        warehouse = directory.toRealPath().resolve("warehouse");
        source = warehouse.resolveSibling("landing");
        lake = new LoadFixture(warehouse);
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @Test
    void directoriesGivePartitionsAndWhatIsHiddenOrEmptyIsPassedOver() throws IOException {
        Path first = withId(source.resolve("day=2024-01-01/n=7/Month=01/city=a%2Fb%3A c+%C3%A9/000000_0"), 1);
        Path second = withId(
                source.resolve("day=__HIVE_DEFAULT_PARTITION__/n=5000000000/Month=12/city=100%/sub/x.parquet"), 2);
        parquet(first.resolveSibling("0-no-rows.parquet"), "optional int32 other;");
        Files.createFile(first.resolveSibling("000001_0"));
        for (String name : List.of(
                "_SUCCESS", ".x.crc", "_temporary/0/x.parquet", ".hive-staging/x", "_tmp.day=1/x", "x._COPYING_")) {
            Files.createDirectories(source.resolve(name).getParent());
            Files.writeString(source.resolve(name), "no data");
        }
        List<Path> before = LoadFixture.files(source);

        lake.importTable(source);

        assertThat(types()).containsExactly("id long", "day date", "n long", "Month string", "city string");
        assertThat(rows(equal("day", "2024-01-01"))).containsExactly("(1, 2024-01-01, 7, 01, a/b: c+é)");
        assertThat(rows(Expressions.isNull("day"))).containsExactly("(2, null, 5000000000, 12, 100%)");
        assertThat(LoadFixture.tasks(lake.table(), equal("id", 2))).hasSize(1);
        assertThat(lake.table().currentSnapshot().summary())
                .containsEntry("total-records", "2")
                .containsEntry("total-files-size", Long.toString(Files.size(first) + Files.size(second)));
        assertThat(LoadFixture.files(source)).isEqualTo(before);
    }

    @Test
    void partitionTypesCanBeDeclared() {
        withId(source.resolve("month=01/at=2024-01-02 03%3A04%3A05.000006/price=1.5/a"), 1);
        assertThatThrownBy(() -> importWith(Map.of("month", "date"))).hasMessageContaining("'01' does not fit");
        assertThatThrownBy(() -> importWith(Map.of("id", "date"))).hasMessageContaining("partition_types names [id]");

        importWith(Map.of("MONTH", "integer", "at", "timestamp", "price", "decimal(4, 2)"));

        assertThat(rows(equal("month", 1))).containsExactly("(1, 1, 2024-01-02T03:04:05.000006, 1.50)");
    }

    @Test
    void nestedFieldsAndOldListsAreFoundByNameInAnyOrderAndCase() {
        String lists = """
                optional group two (LIST) { repeated int32 array; }
                optional group hive (LIST) { repeated group bag { optional binary array_element (STRING); } }
                optional group m (MAP) { repeated group map (MAP_KEY_VALUE) { required binary key (STRING); optional int32 value; } }
                """;
        Consumer<Group> fill = row -> {
            row.addGroup("two").append("array", 1).append("array", 2);
            row.addGroup("hive").addGroup("bag").append("array_element", "x");
            row.addGroup("m").addGroup("map").append("key", "k").append("value", 3);
        };
        parquet(
                source.resolve("a"),
                "optional group s { optional int32 A; optional int32 b; }" + lists,
                fill.andThen(row -> row.addGroup("s").append("A", 1).append("b", 2)));
        parquet(
                source.resolve("b"),
                lists + "optional group S { optional int32 b; optional int32 a; }",
                fill.andThen(row -> row.addGroup("S").append("a", 3).append("b", 4)));

        lake.importTable(source);

        assertThat(rows(alwaysTrue())).containsExactly("((1, 2), [1, 2], [x], {k=3})", "((3, 4), [1, 2], [x], {k=3})");
        assertThat(LoadFixture.tasks(lake.table(), equal("s.A", 3))).hasSize(1);
    }

    @Test
    void aFilesOwnIdsBecomeTheTablesAndOthersAreRefused() {
        parquet(
                source.resolve("p=1/a"),
                "optional int32 a = 7; optional int32 b = 1;",
                row -> row.append("a", 1).append("b", 2));
        parquet(
                source.resolve("p=1/b"),
                "optional int32 b; optional int32 a;",
                row -> row.append("a", 3).append("b", 4));
        lake.importTable(source);
        assertThat(rows(alwaysTrue())).containsExactly("(1, 2, 1)", "(3, 4, 1)");
        assertThat(lake.table().schema().findField("p").fieldId()).isEqualTo(8);

        Path swapped = parquet(
                source.resolve("p=2/a"), "optional int32 a = 1; optional int32 b = 7;", row -> row.append("a", 1));
        assertThatThrownBy(() -> lake.addFiles(swapped)).hasMessageContaining("a has id 1 in it and id 7 in the table");
    }

    @Test
    void timestampsKeepTheirKindAndTheirBoundsHaveTheTablesUnit() {
        parquet(
                source.resolve("a"),
                "optional int96 hive; optional int64 spark (TIMESTAMP(MILLIS,true)); optional int64 local (TIMESTAMP(MICROS,false));",
                row -> row.append("hive", new NanoTime(2_440_589, 1_000))
                        .append("spark", 86_400_001L)
                        .append("local", 5L));

        assertThatThrownBy(() -> lake.importTable(source))
                .hasMessageContainingAll("Column spark", "milliseconds", "allow_misreading");
        assertThat(lake.library().listTables(Namespace.of("s"))).isEmpty();
        lake.importAllowingMisreading(source);

        assertThat(types()).containsExactly("hive timestamptz", "spark timestamptz", "local timestamp");
        assertThat(rows(Expressions.and(equal("local", 5L), equal("hive", 86_400_000_001L))))
                .containsExactly("(1970-01-02T00:00:00.000001Z, 1970-01-02T00:00:00.001Z, 1970-01-01T00:00:00.000005)");
        assertThat(LoadFixture.tasks(lake.table(), equal("spark", 86_400_001_000L)))
                .hasSize(1);
        assertThat(rows(equal("spark", 86_400_001_000L)))
                .as("the reason for the warning")
                .isEmpty();
        assertThat(lake.warnings()).singleElement().asString().contains("Column spark", "milliseconds");
        assertThat(LoadFixture.tasks(lake.table(), equal("spark", 86_400_001L))).isEmpty();

        RewriteRequest.Choice all = new RewriteRequest.Choice(true, 1, OptionalLong.empty(), OptionalLong.empty());
        TestInjector.create(
                        RewriteRunner.class,
                        lake.imports(UniformRules.ALLOW_ALL).formats())
                .complete(
                        new IcebergUpkeep(lake.open()),
                        new RewriteRequest(RewriteKind.CLUSTER, Optional.empty(), OptionalLong.empty(), all),
                        lake.context());
        assertThat(rows(equal("spark", 86_400_001_000L)))
                .as("after the rewrite that the error names")
                .hasSize(1);
        assertThatThrownBy(() -> lake.addFiles(Files.copy(source.resolve("a"), source.resolve("b"))))
                .hasMessageContaining("allow_misreading");
    }

    @Test
    void nanosecondsGetFormatVersion3() {
        parquet(source.resolve("a"), "optional int64 at (TIMESTAMP(NANOS,false));", row -> row.append("at", 1_001L));

        lake.importTable(source);

        assertThat(types()).containsExactly("at timestamp_ns");
        assertThat(lake.open().metadata().formatVersion()).isEqualTo(3);
        assertThat(rows(equal("at", "1970-01-01T00:00:00.000001001")))
                .containsExactly("(1970-01-01T00:00:00.000001001)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void floatsHaveBoundsOnlyWhereThereIsNoNaN(String format) throws IOException {
        doubles(source.resolve("a"), format, "id", "x", 1, Double.NaN, 2);
        doubles(source.resolve("b"), format, "id", "x", 0, 4);

        lake.importTable(source);

        List<DataFile> files = LoadFixture.tasks(lake.table(), alwaysTrue()).stream()
                .map(task -> task.file())
                .toList();
        assertThat(files.get(0).upperBounds()).containsOnlyKeys(1);
        assertThat(files.get(0).nanValueCounts()).isNullOrEmpty();
        assertThat(files.get(1).nanValueCounts()).isEqualTo(Map.of(2, 0L));
        assertThat(rows(Expressions.isNaN("x"))).containsExactly("(1, NaN)");
        assertThat(LoadFixture.tasks(lake.table(), Expressions.greaterThan("x", 4.0)))
                .hasSize(1);
        assertThat(LoadFixture.tasks(lake.table(), equal("x", -0.0))).hasSize(2);
        assertThat(LoadFixture.tasks(lake.table(), equal("id", 2))).hasSize(1);
        assertThat(lake.table().properties().get(TableProperties.DEFAULT_FILE_FORMAT))
                .isEqualToIgnoringCase(format);
    }

    @Test
    void aRowGroupWithoutStatisticsLeavesTheFileWithoutBounds() {
        // The writer leaves out statistics of this size, or cuts them.
        String big = "z".repeat(5000);
        parquet(
                source.resolve("a"),
                "optional binary s (STRING);",
                row -> row.append("s", "a"),
                row -> row.append("s", big),
                row -> {});

        lake.importTable(source);

        assertThat(rows(equal("s", big))).hasSize(1);
        assertThat(rows(Expressions.isNull("s"))).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            p=2/b     | optional int32 id;                       | has the type int, and not long
            p=2/b     | optional int64 id; optional int64 x;     | has the column x
            p=2/b     | optional int64 x;                        | has the column x
            p=2/b     | optional int64 id; optional int64 ID;    | two fields
            p=2/b     | optional int64 id (INTEGER(64,false));   | decimal(20, 0)
            q=2/b     | optional int64 id;                       | directories for [q]
            z         | optional int64 id;                       | directories for []
            a=2/b     | optional int64 id (TIME(NANOS,false));   | directories for [p]
            """)
    void filesThatDisagreeAreRefusedAndLeaveNothing(String path, String fields, String problem) {
        withId(source.resolve("p=1/a"), 1);
        parquet(source.resolve(path), fields, row -> {});

        assertThatThrownBy(() -> lake.importTable(source)).hasMessageContaining(problem);

        assertThat(lake.context().catalog().findTable(NAME)).isEmpty();
        assertThat(LoadFixture.files(warehouse))
                .allMatch(file -> file.getParent().equals(warehouse));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            optional int32 x (INTEGER(32,false));   | misread the unsigned column x
            optional int32 x (UNKNOWN);             | has the type null
            optional int32 x; optional int32 operation; optional int64 originalTransaction; optional int64 rowId; optional int64 currentTransaction; | transactional Hive
            """)
    void whatIcebergsReadersWouldMisreadIsRefused(String fields, String problem) {
        parquet(source.resolve("a"), fields, row -> row.append("x", -1));

        assertThatThrownBy(() -> lake.importTable(source)).hasMessageContaining(problem);
    }

    @Test
    void smallUnsignedNumbersAndOnlyPlainDatesAreTaken() {
        parquet(
                source.resolve("a=2024-02-29/b=+12024-01-01/c=2023-02-29/f"),
                "optional int32 x (INTEGER(32,false));",
                row -> row.append("x", Integer.MAX_VALUE));

        lake.importTable(source);

        assertThat(types()).containsExactly("x long", "a date", "b string", "c string");
        assertThat(rows(alwaysTrue())).containsExactly("(2147483647, 2024-02-29, +12024-01-01, 2023-02-29)");
        assertThat(rows(equal("x", 2_147_483_647L))).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "_delta_log/0.json, '', Delta Lake",
        "_delta_log/0.json, p=1, Delta Lake",
        "p=1/delta_0000001_0000001_0000/bucket_00000, '', transactional Hive",
        "inner/metadata/v1.metadata.json, '', register_table",
        "p=1/notes.txt, '', neither a Parquet nor an ORC file",
        "p=1/cut.parquet, '', cut.parquet",
        "_SUCCESS, absent, no data file"
    })
    void otherKindsOfDirectoryAreRefused(String file, String start, String problem) throws IOException {
        withId(source.resolve("p=1/a"), 1);
        Files.createDirectories(source.resolve(file).getParent());
        Files.writeString(source.resolve(file), "something else");

        assertThatThrownBy(() -> lake.importTable(source.resolve(start))).hasMessageContaining(problem);
    }

    @Test
    void aPartitionColumnInTheFilesMustHoldTheDirectorysValue() {
        parquet(source.resolve("p=a+b/a"), "optional binary p (STRING);", row -> row.append("p", "a b"));
        parquet(source.resolve("p=null/a"), "optional binary p (STRING);", row -> {});
        lake.importTable(source);
        assertThat(rows(alwaysTrue())).containsExactly("(a b)", "(null)");

        Path wrong = parquet(
                source.resolve("p=c/a"),
                "optional binary p (STRING);",
                row -> row.append("p", "c"),
                row -> row.append("p", "d"));
        assertThatThrownBy(() -> lake.addFiles(wrong)).hasMessageContaining("other values than its directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2", "3"})
    void addedFilesMayBeNarrowerAndFindTheirPartitionByStatistics(String version) {
        Schema schema = new Schema(
                Types.NestedField.required(1, "id", Types.LongType.get()),
                Types.NestedField.optional(2, "note", Types.StringType.get()));
        lake.library()
                .createTable(
                        TableIdentifier.of("s", "t"),
                        schema,
                        PartitionSpec.builderFor(schema).truncate("id", 10).build(),
                        Map.of("format-version", version));
        String fields = "optional int32 ID;";

        lake.addFiles(parquet(source.resolve("a"), fields, row -> row.append("ID", 11), row -> row.append("ID", 19)));

        assertThat(rows(equal("id", 19))).containsExactly("(19, null)");
        assertThat(LoadFixture.tasks(lake.table(), alwaysTrue())
                        .get(0)
                        .file()
                        .partition()
                        .get(0, Long.class))
                .isEqualTo(10);
        assertThatThrownBy(() -> lake.addFiles(
                        parquet(source.resolve("b"), fields, row -> row.append("ID", 9), row -> row.append("ID", 10))))
                .hasMessageContaining("one partition of id_trunc");
        assertThatThrownBy(() -> lake.addFiles(parquet(source.resolve("c"), fields, row -> {})))
                .hasMessageContaining("may hold NULL");
        withId(source.resolve("d/note=x/a"), 1);
        assertThatThrownBy(() -> lake.addFiles(source.resolve("d"))).hasMessageContaining("not partitioned by");
        assertThatThrownBy(() -> lake.addFiles(withId(Path.of(lake.table().location(), "data/mine"), 1)))
                .hasMessageContaining("own directories");
        assertThat(LoadFixture.files(warehouse))
                .filteredOn(file -> file.toString().endsWith(".avro"))
                .hasSize(2);
    }

    @Test
    void aFileIsAddedOnceUnderAnySpellingAndByAnyRival() throws IOException {
        Path first = withId(source.resolve("p=1/a"), 1);
        lake.importTable(source);
        Path link = Files.createSymbolicLink(source.resolveSibling("link"), source);
        for (Object spelling : List.of(source, "file://" + first, link, source + "//p=1")) {
            assertThatThrownBy(() -> lake.addFiles(spelling)).hasMessageContaining("already in the table");
        }

        Path second = withId(source.resolve("p=2/b.parquet"), 2);
        lake.beforeOpening("b.parquet", () -> lake.addFiles(link.resolve("p=2")));
        assertThatThrownBy(() -> lake.addFiles(second)).hasMessageContaining("already in the table");

        lake.beforeOpening("c.parquet", () -> lake.addFiles(withId(source.resolve("p=3/d"), 4)));
        lake.addFiles(withId(source.resolve("p=3/c.parquet"), 3));
        assertThat(rows(alwaysTrue())).containsExactlyInAnyOrder("(1, 1)", "(2, 2)", "(3, 3)", "(4, 3)");

        lake.beforeOpening(
                "e.parquet",
                () -> lake.table().updateSchema().renameColumn("id", "key").commit());
        assertThatThrownBy(() -> lake.addFiles(withId(source.resolve("p=3/e.parquet"), 5)))
                .hasMessageContaining("columns changed");
    }

    @Test
    void aRewrittenFileIsStillInTheTableAndADeletedOneIsNot() {
        Path file = withId(source.resolve("a"), 1);
        lake.importTable(source);
        lake.table().newDelete().deleteFromRowFilter(alwaysTrue()).commit();
        lake.addFiles(file);
        DataFile added = LoadFixture.tasks(lake.table(), alwaysTrue()).get(0).file();
        lake.table()
                .newRewrite()
                .deleteFile(added)
                .addFile(org.apache.iceberg.DataFiles.builder(lake.table().spec())
                        .copy(added)
                        .withPath(source + "-rewritten")
                        .build())
                .commit();

        assertThatThrownBy(() -> lake.addFiles(file)).hasMessageContaining("check_duplicate_files");
        lake.imports(UniformRules.ALLOW_ALL).addFiles(lake.open(), LoadFixture.request(file), false);
        assertThat(LoadFixture.tasks(lake.table(), alwaysTrue())).hasSize(2);
    }

    @Test
    void aNewColumnDoesNotInheritTheValuesOfAFormerNamesake() {
        withId(source.resolve("a"), 1);
        lake.importTable(source);
        Commits.change(
                lake.open(),
                table -> table.updateSchema().renameColumn("id", "key").commit());
        lake.addFiles(withId(source.resolve("b"), 2));
        Commits.change(
                lake.open(),
                table -> table.updateSchema()
                        .addColumn("id", Types.LongType.get())
                        .commit());
        lake.addFiles(parquet(source.resolve("c"), "optional int64 key;", row -> row.append("key", 3L)));

        assertThat(rows(alwaysTrue())).containsExactlyInAnyOrder("(1, null)", "(2, null)", "(3, null)");
        assertThatThrownBy(() -> lake.addFiles(withId(source.resolve("d"), 4))).hasMessageContaining("earlier column");
    }

    @Test
    void filesOfAnotherTableAreAdoptedOnlyWhileTheyAreCurrentAndTheUserOwnsIt() throws IOException {
        Table owner = lake.library()
                .createTable(
                        TableIdentifier.of("s", "owner"),
                        new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));
        Path data = Path.of(owner.location(), "data");
        Path live = withId(data.resolve("a.parquet"), 1);
        owner.newAppend()
                .appendFile(org.apache.iceberg.DataFiles.builder(owner.spec())
                        .withPath(live.toString())
                        .withFileSizeInBytes(Files.size(live))
                        .withRecordCount(1)
                        .build())
                .commit();
        Path dead = withId(data.resolve("b.parquet"), 2);
        assertThatThrownBy(() -> lake.importTable(data)).hasMessageContaining("b.parquet lies in the Iceberg table");
        Files.delete(dead);
        Files.createSymbolicLink(Files.createDirectory(source).resolve("link"), live);
        for (Path location : List.of(data, warehouse, source)) {
            assertThatThrownBy(() -> importAsOwnerOfOnly("t", location)).hasMessageContaining("does not own");
        }

        lake.importTable(data);

        assertThat(Files.readString(data.resolveSibling(".lakehouse-sharers"))).contains(" s t ");
    }

    @Test
    void filesThatAnotherUsersTableImportedAreItsOwnersAlone() {
        withId(source.resolve("a"), 1);
        lake.importTable(source);

        assertThatThrownBy(() -> importAsOwnerOfOnly("mine", source)).hasMessageContaining("does not own");
        importAsOwnerOfOnly("mine", withId(source.resolve("b"), 2));
        assertThat(lake.library().tableExists(TableIdentifier.of("s", "mine"))).isTrue();
    }

    @Test
    void metadataThatNamesAnotherUsersImportedFileCannotBeRegistered() {
        Path file = withId(source.resolve("a"), 1);
        lake.importTable(source);
        Location same = unregisteredTableOf("same", file);
        Location beside = unregisteredTableOf("beside", withId(source.resolve("b"), 2));

        assertThatThrownBy(() -> checkRegistration(same, NAME::equals))
                .hasMessageContaining(file + " belongs to a table");
        assertThatCode(() -> checkRegistration(same, table -> false)).doesNotThrowAnyException();
        assertThatCode(() -> checkRegistration(beside, NAME::equals)).doesNotThrowAnyException();
    }

    @Test
    void metadataThatNamesAnotherUsersImportedFileCannotBeRelocatedToAFreeName() {
        Path file = withId(source.resolve("a"), 1);
        lake.importTable(source);
        Location same = unregisteredTableOf("same", file);
        SchemaTableName mine = new SchemaTableName("s", "mine");
        ProtectedTables others = new ProtectedTables(new OwnerOfOnly("mine"), lake.services(), lake.context());

        assertThatThrownBy(() -> new MovedTable(mine, lake.services(), lake.context())
                        .register(MovedTable.rootOf(same), Optional.empty(), others::checkFilesOf))
                .hasMessageContaining(file + " belongs to a table");
        assertThat(lake.context().catalog().findTable(mine)).isEmpty();
    }

    @Test
    void aTableCannotBeRelocatedToACopyThatNamesAnotherUsersImportedFile(@TempDir Path copy) throws IOException {
        Path file = withId(source.resolve("a"), 1);
        lake.importTable(source);
        Location same = unregisteredTableOf("same", file);
        SchemaTableName mine = new SchemaTableName("s", "mine");
        TableCatalog catalog = lake.context().catalog();
        catalog.register(mine, new TableEntry.Located("iceberg", same));
        Files.move(Path.of(same.parent().toString()), copy.resolve("metadata"));
        TableEntry entry = catalog.findTable(mine).orElseThrow();
        ProtectedTables others = new ProtectedTables(new OwnerOfOnly("mine"), lake.services(), lake.context());

        assertThatThrownBy(() -> new MovedTable(mine, lake.services(), lake.context())
                        .repoint(entry, Optional.of(Location.of(copy.toString())), others::checkFilesOf))
                .hasMessageContaining(file + " belongs to a table");
        assertThat(catalog.findTable(mine).orElseThrow().location()).isEqualTo(same);
    }

    @Test
    void metadataThatNamesAFileInAnotherUsersDirectoryCannotBeRegistered() {
        Table owner = lake.library()
                .createTable(
                        TableIdentifier.of("s", "t"),
                        new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));
        Path file = withId(Path.of(owner.location(), "data", "a"), 1);
        Location other = unregisteredTableOf("other", file);

        assertThatThrownBy(() -> checkRegistration(other, NAME::equals))
                .hasMessageContaining(file + " belongs to a table");
    }

    @Test
    void onlyAWindowOfReadsIsAhead() {
        AtomicInteger ahead = new AtomicInteger();
        List<Integer> seen = new ArrayList<>();
        ReadWindow.forEach(
                Collections.nCopies(100, 1),
                ahead::addAndGet,
                read -> seen.add(ahead.getAndDecrement()),
                lake.context());

        assertThat(seen).hasSize(100).startsWith(ReadWindow.SIZE).allMatch(count -> count <= ReadWindow.SIZE);
    }

    /** Rows of their position and a double. */
    static void doubles(Path file, String format, String first, String second, double... values) throws IOException {
        Files.createDirectories(file.getParent());
        if (format.equals("parquet")) {
            LoadFixture.parquet(
                    file,
                    "optional int64 %s; optional double %s;".formatted(first, second),
                    IntStream.range(0, values.length)
                            .<Consumer<Group>>mapToObj(index ->
                                    row -> row.append(first, (long) index).append(second, values[index]))
                            .toList());
            return;
        }
        TypeDescription schema = TypeDescription.fromString("struct<%s:bigint,%s:double>".formatted(first, second));
        Configuration configuration = new Configuration(false);
        try (RawLocalFileSystem disk = new RawLocalFileSystem()) {
            disk.initialize(URI.create("file:///"), configuration);
            try (Writer writer = OrcFile.createWriter(
                    new org.apache.hadoop.fs.Path(file.toString()),
                    OrcFile.writerOptions(configuration).fileSystem(disk).setSchema(schema))) {
                VectorizedRowBatch batch = schema.createRowBatch();
                for (double value : values) {
                    ((LongColumnVector) batch.cols[0]).vector[batch.size] = batch.size;
                    ((DoubleColumnVector) batch.cols[1]).vector[batch.size++] = value;
                }
                writer.addRowBatch(batch);
            }
        }
    }

    private void importWith(Map<String, String> partitionTypes) {
        lake.imports(UniformRules.ALLOW_ALL)
                .importTable(NAME, LoadFixture.request(source), partitionTypes, lake.context());
    }

    private void importAsOwnerOfOnly(String table, Path location) {
        lake.imports(new OwnerOfOnly(table))
                .importTable(new SchemaTableName("s", table), LoadFixture.request(location), Map.of(), lake.context());
    }

    /** Returns its metadata file. */
    private Location unregisteredTableOf(String name, Path file) {
        TableIdentifier identifier = TableIdentifier.of("s", name);
        Table table = lake.library()
                .createTable(identifier, new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));
        table.newAppend()
                .appendFile(org.apache.iceberg.DataFiles.builder(table.spec())
                        .withPath(file.toString())
                        .withFormat("parquet")
                        .withFileSizeInBytes(file.toFile().length())
                        .withRecordCount(1)
                        .build())
                .commit();
        Location metadata =
                Location.of(((HasTableOperations) table).operations().current().metadataFileLocation());
        lake.library().dropTable(identifier, false);
        return metadata;
    }

    private void checkRegistration(Location metadata, Predicate<SchemaTableName> isProtected) {
        TestInjector.create(IcebergFormat.class, lake.services())
                .checkNamedFiles(new SchemaTableName("s", "mine"), metadata, isProtected, lake.context());
    }

    private List<String> rows(Expression filter) {
        return LoadFixture.rows(lake.table(), filter);
    }

    private List<String> types() {
        return lake.table().schema().columns().stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    private record OwnerOfOnly(String name) implements AccessRules {
        @Override
        public boolean allows(QueryContext context, TablePrivilege privilege, SchemaTableName table) {
            return table.getTableName().equals(name);
        }

        @Override
        public boolean ownsSchema(String user, String schema) {
            return true;
        }

        @Override
        public boolean showsSchema(String user, String schema) {
            return true;
        }

        @Override
        public boolean allowsSessionProperty(String user, String property) {
            return true;
        }
    }
}
