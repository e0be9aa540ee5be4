package io.prestolakehouse.iceberg.load;

import static io.prestolakehouse.iceberg.load.LoadFixture.NAME;
import static io.prestolakehouse.iceberg.load.LoadFixture.parquet;
import static io.prestolakehouse.iceberg.load.LoadFixture.withId;
import static org.apache.iceberg.expressions.Expressions.alwaysTrue;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.mapping.ConvertibleEntries;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastorePartitions;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.testing.context.EmptyCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a metastore of one entry. The real ones are in {@code MetastoreContract}. */
class MigrationTest {
    private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";

    private final OneEntry metastore = new OneEntry();
    private Path root;
    private LoadFixture lake;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        root = directory.toRealPath();
        lake = new LoadFixture(root.resolve("warehouse"));
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @Test
    void theMetastoreSaysWhichColumnsAndPartitionsCount() {
        parquet(
                root.resolve("hive/p=1/a"),
                "optional int32 ID; optional binary name;",
                row -> row.append("ID", 1).append("name", "x"));
        withId(root.resolve("elsewhere/b"), 2);
        withId(root.resolve("hive/p=3/unlisted"), 3);
        define(
                PARQUET,
                Map.of("comment", "old"),
                List.of("p:int"),
                "id:bigint",
                "name:varchar(5)",
                "later:map<string,array<struct<`a:b`:decimal(4,2),t:timestamp>>>");
        partition("1", "hive/p=1");
        partition("__HIVE_DEFAULT_PARTITION__", "elsewhere");
        partition("4", "hive/missing");

        migrate(Recursion.FAIL);

        assertThat(LoadFixture.rows(table(), alwaysTrue()))
                .containsExactlyInAnyOrder("(1, x, null, 1)", "(2, null, null, null)");
        assertThat(LoadFixture.tasks(table(), equal("id", 2))).hasSize(1);
        assertThat(table().schema().findType("later.value.element.a:b")).isEqualTo(Types.DecimalType.of(4, 2));
        assertThat(table().properties()).containsEntry("comment", "old");
    }

    @Test
    void numberedOrcColumnsGoByPosition() throws IOException {
        ImportsTest.doubles(root.resolve("hive/000000_0"), "orc", "_col0", "_col1", 0.5);
        define(
                "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
                Map.of(),
                List.of(),
                "id:bigint",
                "x:double",
                "later:int");

        migrate(Recursion.FAIL);

        assertThat(LoadFixture.rows(table(), equal("x", 0.5))).containsExactly("(0, 0.5, null)");
    }

    @Test
    void aDirectoryInsideNeedsADecision() {
        withId(root.resolve("hive/a"), 1);
        withId(root.resolve("hive/sub/b"), 2);
        define(PARQUET, Map.of(), List.of(), "id:bigint");

        assertThatThrownBy(() -> migrate(Recursion.FAIL)).hasMessageContaining("recursive_directory");
        migrate(Recursion.FALSE);

        assertThat(LoadFixture.rows(table(), alwaysTrue())).containsExactly("(1)");
    }

    @ParameterizedTest
    @CsvSource({
        "transactional, true, id:bigint, only plain",
        "spark.sql.sources.provider, delta, id:bigint, only plain",
        "projection.enabled, true, id:bigint, import_table",
        "any, thing, renamed:bigint, has the column id",
        "any, thing, id:uniontype<int>, uniontype"
    })
    void whatWouldChangeItsRowsIsRefused(String key, String value, String column, String problem) {
        withId(root.resolve("hive/a"), 1);
        define(PARQUET, Map.of(key, value), List.of(), column);

        assertThatThrownBy(() -> migrate(Recursion.FAIL)).hasMessageContaining(problem);
        assertThat(metastore.pointer).isEmpty();
    }

    @Test
    void aChangeMeanwhileLeavesTheHiveTableAndNoFile() {
        withId(root.resolve("hive/a.parquet"), 1);
        define(PARQUET, Map.of(), List.of(), "id:bigint");

        lake.beforeOpening("a.parquet", () -> withId(root.resolve("hive/b"), 2));
        assertThatThrownBy(() -> migrate(Recursion.FAIL)).hasMessageContaining("files or partitions changed");
        lake.beforeOpening("a.parquet", () -> define(PARQUET, Map.of("changed", "yes"), List.of(), "id:bigint"));
        assertThatThrownBy(() -> migrate(Recursion.FAIL)).hasMessageContaining("entry was changed");

        assertThat(metastore.pointer).isEmpty();
        assertThat(root.resolve("schema")).isEmptyDirectory();
    }

    @Test
    void aLostAnswerIsFoundOut() {
        withId(root.resolve("hive/a"), 1);
        define(PARQUET, Map.of(), List.of(), "id:bigint");
        metastore.losesAnswer = true;

        migrate(Recursion.FAIL);

        assertThat(LoadFixture.rows(table(), alwaysTrue())).containsExactly("(1)");
    }

    @Test
    void partitionsAreConvertedAfterTheEntryAndTheirFailureOnlyWarns() {
        withId(root.resolve("hive/p=1/a"), 1);
        define(PARQUET, Map.of(), List.of("p:int"), "id:bigint");
        partition("1", "hive/p=1");
        metastore.losesAnswer = true;
        metastore.onConvertingPartitions = () -> {
            assertThat(metastore.pointer).isPresent();
            throw new IllegalStateException("timed out");
        };

        migrate(Recursion.FAIL);

        assertThat(LoadFixture.rows(table(), alwaysTrue())).containsExactly("(1, 1)");
        assertThat(lake.warnings()).singleElement().asString().contains("old partitions");
    }

    private void migrate(Recursion recursion) {
        new Migration(
                        lake.imports(UniformRules.ALLOW_ALL),
                        NAME,
                        recursion,
                        false,
                        lake.contextWith(context -> metastore))
                .run();
    }

    private Table table() {
        return new BaseTable(
                new StaticTableOperations(
                        metastore.pointer.orElseThrow().toString(), new StorageFileIO(new LocalStorage())),
                "t");
    }

    private void define(String inputFormat, Map<String, String> parameters, List<String> keys, String... columns) {
        metastore.entry = Optional.of(MetastoreEntry.external(
                "etl",
                parameters,
                root.resolve("hive").toString(),
                new MetastoreEntry.FileLayout(inputFormat, "", "", Map.of()),
                columns(List.of(columns)),
                columns(keys)));
    }

    private void partition(String value, String directory) {
        metastore.partitions.add(new MetastorePartitions.Partition(
                List.of(value), root.resolve(directory).toString(), 0));
    }

    private static List<MetastoreEntry.Column> columns(List<String> texts) {
        return texts.stream()
                .map(text -> text.split(":", 2))
                .map(parts -> new MetastoreEntry.Column(parts[0], parts[1], Optional.empty()))
                .toList();
    }

    private final class OneEntry extends EmptyCatalog implements ConvertibleEntries {
        private final List<MetastorePartitions.Partition> partitions = new ArrayList<>();
        private Optional<MetastoreEntry> entry = Optional.empty();
        private Optional<Location> pointer = Optional.empty();
        private boolean losesAnswer;
        private Runnable onConvertingPartitions = () -> {};

        @Override
        public Optional<Location> schemaLocation(String schema) {
            return Optional.of(Location.of(root.resolve("schema").toString()));
        }

        @Override
        public String identity() {
            return "one entry";
        }

        @Override
        public Optional<TableEntry> findTable(SchemaTableName name) {
            return pointer.<TableEntry>map(file -> new TableEntry.Located("iceberg", file))
                    .or(() ->
                            entry.map(found -> new TableEntry.OtherKind("Hive table", Location.of(found.location()))));
        }

        @Override
        public Optional<MetastoreEntry> entry(SchemaTableName name) {
            return entry;
        }

        @Override
        public List<MetastorePartitions.Partition> partitions(SchemaTableName name, MetastoreEntry of) {
            return partitions;
        }

        @Override
        public boolean convert(
                SchemaTableName name, MetastoreEntry expected, Location metadataFile, BooleanSupplier stillWanted) {
            if (stillWanted.getAsBoolean() && entry.equals(Optional.of(expected))) {
                pointer = Optional.of(metadataFile);
            }
            if (losesAnswer) {
                throw new IllegalStateException("timed out");
            }
            return pointer.isPresent();
        }

        @Override
        public void convertPartitions(SchemaTableName name) {
            onConvertingPartitions.run();
        }
    }
}
