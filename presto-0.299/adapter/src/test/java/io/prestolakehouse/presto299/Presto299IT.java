package io.prestolakehouse.presto299;

import static com.facebook.presto.common.type.BigintType.BIGINT;
import static com.facebook.presto.common.type.BooleanType.BOOLEAN;
import static com.facebook.presto.common.type.DateType.DATE;
import static com.facebook.presto.common.type.DoubleType.DOUBLE;
import static com.facebook.presto.common.type.IntegerType.INTEGER;
import static com.facebook.presto.common.type.RealType.REAL;
import static com.facebook.presto.common.type.SmallintType.SMALLINT;
import static com.facebook.presto.common.type.TimestampType.TIMESTAMP;
import static com.facebook.presto.common.type.VarcharType.VARCHAR;
import static io.airlift.slice.Slices.utf8Slice;
import static io.prestolakehouse.presto299.SpiStatement.name;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.common.QualifiedObjectName;
import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.common.type.ArrayType;
import com.facebook.presto.common.type.DecimalType;
import com.facebook.presto.common.type.RowType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorDistributedProcedureHandle;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.Plugin;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.connector.Connector;
import com.facebook.presto.spi.connector.ConnectorAccessControl;
import com.facebook.presto.spi.connector.ConnectorContext;
import com.facebook.presto.spi.connector.ConnectorFactory;
import com.facebook.presto.spi.connector.ConnectorTableVersion;
import com.facebook.presto.spi.connector.ConnectorTableVersion.VersionOperator;
import com.facebook.presto.spi.connector.ConnectorTableVersion.VersionType;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.connector.TableFunctionApplicationResult;
import com.facebook.presto.spi.function.table.ConnectorTableFunction;
import com.facebook.presto.spi.function.table.DescribedTableReturnTypeSpecification;
import com.facebook.presto.spi.function.table.GenericTableReturnTypeSpecification;
import com.facebook.presto.spi.function.table.ScalarArgument;
import com.facebook.presto.spi.function.table.TableFunctionAnalysis;
import com.facebook.presto.spi.procedure.TableDataRewriteDistributedProcedure;
import com.facebook.presto.spi.security.AccessControlContext;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.facebook.presto.spi.security.ConnectorIdentity;
import com.facebook.presto.spi.transaction.IsolationLevel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the zip for 0.299 through that release's SPI, without a server. Iceberg's library reads what it leaves. */
class Presto299IT {
    private static final String RULES = """
            {"schemas": [{"user": "owner", "owner": true}],
             "tables": [{"user": "owner", "privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]},
                        {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE"]}],
             "procedures": [{"procedure": "drop_tag|compact_table", "privileges": []}, {"privileges": ["EXECUTE"]}]}
            """;
    private static final long NOON = Instant.parse("2024-03-01T12:00:00Z").toEpochMilli();

    @TempDir
    private static Path directory;

    private static InstalledZip plugin;
    private static ConnectorFactory factory;
    private static Connector connector;

    private interface TableCheck {
        void run(
                ConnectorTransactionHandle transaction,
                ConnectorIdentity identity,
                AccessControlContext context,
                SchemaTableName table);
    }

    @BeforeAll
    static void start() throws Exception {
        plugin = new InstalledZip(InstalledZip.unpack("zip.299", directory), InstalledZip.SERVER_299);
        factory = ((Plugin) plugin.plugin()).getConnectorFactories().iterator().next();
        connector = factory.create(
                "lake",
                Map.of(
                        "iceberg.catalog.warehouse",
                                directory.resolve("warehouse").toString(),
                        "lakehouse.security", "file",
                        "security.config-file",
                                Files.writeString(directory.resolve("rules.json"), RULES)
                                        .toString()),
                SpiStatement.idle(ConnectorContext.class));
        define(statement -> statement.metadata.createSchema(statement.session, "s", Map.of()));
    }

    @AfterAll
    static void stop() throws IOException {
        connector.shutdown();
        plugin.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void rowsAreWrittenAndRead(String format) throws IOException {
        create(format, Map.of("type", format), column("id", BIGINT), column("name", VARCHAR), column("at", TIMESTAMP));
        insert(format, List.of(), 1L, "one", NOON);
        insert(format, List.of("id"), 2L, null, null);

        assertThat(scan(format)).containsExactlyInAnyOrder("1 one 2024-03-01 12:00:00.000", "2 null null");
        if (format.equals("iceberg")) {
            assertThat(libraryRows(format)).containsExactlyInAnyOrder("1 one 2024-03-01T12:00", "2 null null");
        }
    }

    @Test
    void branchesAreCreatedReplacedAndDropped() throws IOException {
        long first = twoCommits("branched");
        long second = library("branched").currentSnapshot().snapshotId();

        define(s -> s.metadata.createBranch(
                s.session,
                s.table("branched"),
                "work",
                false,
                false,
                at(first),
                Optional.of(7L),
                Optional.of(3),
                Optional.of(2L)));
        assertThat(library("branched").refs().get("work"))
                .isEqualTo(SnapshotRef.branchBuilder(first)
                        .maxRefAgeMs(DAYS.toMillis(7))
                        .minSnapshotsToKeep(3)
                        .maxSnapshotAgeMs(DAYS.toMillis(2))
                        .build());
        assertThat(scan("branched.branch_work")).containsExactly("1");

        assertThatThrownBy(() -> branch("branched", false, false))
                .hasMessageContainingAll("s.branched", "already exists");
        branch("branched", false, true);
        assertThat(library("branched").refs().get("work").snapshotId()).isEqualTo(first);
        branch("branched", true, false);
        assertThat(library("branched").refs().get("work").snapshotId()).isEqualTo(second);

        assertThatThrownBy(() -> define(s -> s.metadata.dropTag(s.session, s.table("branched"), "work", true)))
                .hasMessageContaining("not a tag");
        define(s -> s.metadata.dropBranch(s.session, s.table("branched"), "work", false));
        define(s -> s.metadata.dropBranch(s.session, s.table("branched"), "work", true));
        assertThat(library("branched").refs()).containsOnlyKeys("main");
        assertThatThrownBy(() -> define(s -> s.metadata.dropBranch(s.session, s.table("branched"), "work", false)))
                .hasMessageContaining("does not exist");
    }

    @Test
    void tagsAreCreatedReplacedAndDropped() throws IOException {
        long first = twoCommits("tagged");

        define(s -> s.metadata.createTag(
                s.session, s.table("tagged"), "v", false, false, Optional.empty(), Optional.empty()));
        assertThat(library("tagged").refs().get("v").snapshotId()).isNotEqualTo(first);
        define(s -> s.metadata.createTag(s.session, s.table("tagged"), "v", true, false, at(first), Optional.of(30L)));
        assertThat(library("tagged").refs().get("v"))
                .isEqualTo(SnapshotRef.tagBuilder(first)
                        .maxRefAgeMs(DAYS.toMillis(30))
                        .build());

        define(s -> s.metadata.dropTag(s.session, s.table("tagged"), "v", false));
        assertThat(library("tagged").refs()).containsOnlyKeys("main");
    }

    @Test
    void anEmptyTableCanHaveABranchButNoTag() throws IOException {
        create("empty", Map.of(), column("id", BIGINT));

        assertThatThrownBy(() -> define(s -> s.metadata.createTag(
                        s.session, s.table("empty"), "v", false, false, Optional.empty(), Optional.empty())))
                .hasMessageContaining("s.empty has no current snapshot");
        branch("empty", false, false);
        assertThat(library("empty").refs()).containsOnlyKeys("work");
    }

    @Test
    void aColumnIsWidenedAndNeverNarrowed() throws IOException {
        create(
                "widened",
                Map.of(),
                column("id", INTEGER),
                column("parts", new ArrayType(RowType.from(List.of(RowType.field("a", REAL))))));
        insert("widened", List.of(), 1L, null);

        assertThatThrownBy(() -> setType("widened", "id", SMALLINT)).hasMessageContaining("cannot be narrowed");
        setType("widened", "id", BIGINT);
        setType("widened", "id", BIGINT);
        setType("widened", "parts", new ArrayType(RowType.from(List.of(RowType.field("a", DOUBLE)))));
        insert("widened", List.of(), 1L << 40, null);

        assertThat(library("widened").schema().findType("parts.element.a")).isEqualTo(Types.DoubleType.get());
        assertThat(scan("widened"))
                .containsExactlyInAnyOrder("1 null", "1099511627776 null")
                .hasSameElementsAs(libraryRows("widened"));
        assertThatThrownBy(() -> setType("widened", "id", INTEGER))
                .hasMessageContainingAll("s.widened", "from long to integer");
        assertThatThrownBy(() ->
                        setType("widened", "parts", new ArrayType(RowType.from(List.of(RowType.field("b", DOUBLE))))))
                .hasMessageContaining("must keep their names");
    }

    @Test
    void oldRowsKeepTheInitialDefaultAndNewOnesGetTheLatest() throws IOException {
        create("defaults", Map.of("format-version", "3"), column("id", BIGINT));
        insert("defaults", List.of(), 1L);
        addColumn("defaults", withDefault(column("land", VARCHAR), utf8Slice("NO")));
        insert("defaults", List.of("id"), 2L, null);
        setDefault("defaults", "land", utf8Slice("SE"));
        insert("defaults", List.of("id"), 3L, null);
        insert("defaults", List.of("id", "land"), 4L, null);
        insert("defaults", List.of(), 5L, null);
        setDefault("defaults", "land", null);
        insert("defaults", List.of("id"), 6L, null);

        assertThat(libraryRows("defaults"))
                .containsExactlyInAnyOrder("1 NO", "2 NO", "3 SE", "4 null", "5 null", "6 null")
                .hasSameElementsAs(scan("defaults"));
    }

    @Test
    void defaultsOfEachKindAreStored() throws IOException {
        create(
                "kinds",
                Map.of("format-version", "3", "partitioning", List.of("day")),
                column("id", BIGINT),
                withDefault(column("day", DATE), LocalDate.of(2024, 3, 1).toEpochDay()),
                withDefault(column("at", TIMESTAMP), NOON),
                withDefault(column("price", DecimalType.createDecimalType(5, 2)), 1250L),
                withDefault(column("ratio", REAL), (long) Float.floatToIntBits(0.5f)),
                withDefault(column("small", SMALLINT), 7L),
                withDefault(column("flag", BOOLEAN), true));
        insert("kinds", List.of("id"), 1L, null, null, null, null, null, null);
        addColumn(
                "kinds",
                withDefault(
                        column("needed", BIGINT).toBuilder().setNullable(false).build(), 9L));

        assertThat(libraryRows("kinds")).containsExactly("1 2024-03-01 2024-03-01T12:00 12.50 0.5 7 true 9");
        assertThat(library("kinds").schema().findField("needed").isRequired()).isTrue();
        assertThatThrownBy(() -> addColumn("kinds", withDefault(column("far", DOUBLE), Double.POSITIVE_INFINITY)))
                .hasMessageContaining("finite");
    }

    @Test
    void aDefaultNeedsFormatVersion3() {
        create("second", Map.of(), column("id", BIGINT));

        assertThatThrownBy(() -> setDefault("second", "id", 1L))
                .hasMessageContainingAll("s.second", "needs format version 3");
        assertThatThrownBy(() -> addColumn("second", withDefault(column("n", BIGINT), 1L)))
                .hasMessageContaining("needs format version 3");
        assertThatThrownBy(() -> create("never", Map.of(), withDefault(column("n", BIGINT), 1L)))
                .hasMessageContaining("needs format version 3");
    }

    @Test
    void hudiRefusesWhatItLacks() {
        create("plain", Map.of("type", "hudi"), column("id", INTEGER));

        assertThatThrownBy(() -> branch("plain", false, false)).hasMessageContainingAll("s.plain", "no branches");
        assertThatThrownBy(() -> define(s -> s.metadata.dropTag(s.session, s.table("plain"), "v", false)))
                .hasMessageContaining("tag v does not exist");
        assertThatThrownBy(() -> setType("plain", "id", DOUBLE)).hasMessageContaining("from integer to double");
        assertThatThrownBy(() -> setDefault("plain", "id", 1L)).hasMessageContaining("no default");
        assertThatThrownBy(() -> addColumn("plain", withDefault(column("n", BIGINT), 1L)))
                .hasMessageContaining("no default");
        assertThatThrownBy(() -> create("never", Map.of("type", "hudi"), withDefault(column("n", BIGINT), 1L)))
                .hasMessageContaining("no default");
    }

    @Test
    void theNewStatementsAreForTheOwner() {
        ConnectorAccessControl access = connector.getAccessControl();
        try (SpiStatement owner = new SpiStatement(connector, "owner", QueryType.DATA_DEFINITION);
                SpiStatement writer = new SpiStatement(connector, "writer", QueryType.DATA_DEFINITION)) {
            for (TableCheck check : List.<TableCheck>of(
                    access::checkCanCreateBranch,
                    access::checkCanDropBranch,
                    access::checkCanCreateTag,
                    access::checkCanDropTag,
                    access::checkCanAlterColumn)) {
                check.run(owner.transaction, owner.identity, owner.check, name("t"));
                assertThatThrownBy(() -> check.run(writer.transaction, writer.identity, writer.check, name("t")))
                        .isInstanceOf(AccessDeniedException.class)
                        .hasMessageContainingAll("s.t", "OWNERSHIP");
            }
        }
    }

    @Test
    void aProcedureNeedsItsOwnRuleAndItsTable() throws Throwable {
        twoCommits("called");

        assertThatThrownBy(() -> call("writer", "create_tag", "s", "called", "v", null, null))
                .isInstanceOf(AccessDeniedException.class)
                .hasMessageContaining("OWNERSHIP");
        call("owner", "create_tag", "s", "called", "v", null, null);
        assertThatThrownBy(() -> call("owner", "drop_tag", "s", "called", "v"))
                .isInstanceOf(AccessDeniedException.class)
                .hasMessageContaining("EXECUTE");
        // Presto 0.296 makes no check first.
        try (SpiStatement statement = new SpiStatement(connector, "owner", QueryType.DATA_DEFINITION)) {
            assertThatThrownBy(() -> invoke(statement, "drop_tag", "s", "called", "v"))
                    .hasMessageContaining("EXECUTE");
        }
        assertThat(library("called").refs()).containsOnlyKeys("main", "v");
    }

    @Test
    void aWriteOutsideAutocommitWaitsForTheCommit() {
        create("staged", Map.of(), column("id", BIGINT));
        ConnectorTransactionHandle transaction =
                connector.beginTransaction(IsolationLevel.READ_COMMITTED, false, false);
        assertThat(connector.isSingleStatementWritesOnly()).isFalse();

        try (SpiStatement statement = new SpiStatement(connector, transaction, "owner", QueryType.INSERT)) {
            statement.insert("staged", List.of(), 1L);
            assertThat(scan("staged")).isEmpty();
        }

        assertThat(scan("staged")).containsExactly("1");
    }

    @Test
    void aTableFunctionIsAnalyzedAndScanned() throws IOException {
        long first = twoCommits("changed");
        assertThat(function("files_to_delete").getReturnTypeSpecification())
                .isInstanceOf(DescribedTableReturnTypeSpecification.class);
        assertThat(function("table_changes").getReturnTypeSpecification())
                .isEqualTo(GenericTableReturnTypeSpecification.GENERIC_TABLE);

        try (SpiStatement statement = new SpiStatement(connector, "writer", QueryType.SELECT)) {
            TableFunctionAnalysis analysis = function("table_changes")
                    .analyze(
                            statement.session,
                            statement.transaction,
                            Map.of(
                                    "SCHEMA",
                                    text("s"),
                                    "TABLE_NAME",
                                    text("changed"),
                                    "FROM_VERSION",
                                    text(Long.toString(first))));
            TableFunctionApplicationResult<ConnectorTableHandle> scan = statement
                    .metadata
                    .applyTableFunction(statement.session, analysis.getHandle())
                    .orElseThrow();

            assertThat(analysis.getReturnedType()
                            .orElseThrow()
                            .getFields()
                            .get(0)
                            .getName())
                    .contains("id");
            assertThat(statement.scan(
                            scan.getTableHandle(),
                            statement.layout(scan.getTableHandle()),
                            scan.getColumnHandles().subList(0, 2)))
                    .containsExactly("2 insert");
        }
    }

    @Test
    void aDistributedProcedureBeginsAndFinishes() throws IOException {
        twoCommits("clustered");

        assertThatThrownBy(() -> rewrite("compact_table", "s", "clustered")).hasMessageContaining("EXECUTE");
        rewrite("cluster_table", "s", "clustered", List.of("id"));

        assertThat(library("clustered").currentSnapshot().operation()).isEqualTo("replace");
        assertThat(library("clustered").currentSnapshot().summary()).containsEntry("total-data-files", "1");
        assertThat(libraryRows("clustered")).containsExactly("1", "2");
    }

    @Test
    void aMergeThatDeletesIsRefusedAlsoWhereAllIsAllowed() {
        create("merged", Map.of(), column("id", BIGINT));
        Connector open = withoutRules();
        try {
            for (Connector catalog : List.of(connector, open)) {
                try (SpiStatement deleting = new SpiStatement(catalog, "owner", QueryType.MERGE);
                        SpiStatement other = new SpiStatement(catalog, "owner", QueryType.MERGE)) {
                    catalog.getAccessControl()
                            .checkCanDeleteFromTable(
                                    deleting.transaction, deleting.identity, deleting.check, name("merged"));

                    assertThatThrownBy(() -> deleting.metadata.beginMerge(deleting.session, deleting.table("merged")))
                            .hasMessageContainingAll("s.merged", "THEN DELETE");
                    assertThat(other.metadata.beginMerge(other.session, other.table("merged")))
                            .isNotNull();
                }
            }
        } finally {
            open.shutdown();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void aMergeUpdatesAndInserts(String format) throws IOException {
        String table = threeRows("upserted", format);

        // The halves of the second update go to different writers.
        merge(
                table,
                merge -> merge.update(1, "uno")
                        .insert(4, "four")
                        .update(3, "tres")
                        .insert(5, "five")
                        .finish(4));

        List<String> expected = List.of("1 uno", "2 two", "3 tres", "4 four", "5 five");
        assertThat(scan(table)).containsExactlyInAnyOrderElementsOf(expected);
        if (format.equals("iceberg")) {
            assertThat(libraryRows(table)).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void aMergeThatDeletesOrChangesARowTwiceCommitsNothing(String format) {
        String table = threeRows("refused", format);

        assertThatThrownBy(() ->
                        merge(table, merge -> merge.update(1, "uno").delete(2).finish(0)))
                .hasMessageContainingAll(table, "without replacing");
        assertThatThrownBy(() ->
                        merge(table, merge -> merge.delete(2).update(1, "uno").finish(1)))
                .hasMessageContainingAll(table, "without replacing");
        assertThatThrownBy(() ->
                        merge(table, merge -> merge.delete(2).update(1, "uno").finish(0)))
                .hasMessageContaining("without replacing");
        assertThatThrownBy(() -> merge(
                        table, merge -> merge.update(1, "uno").update(1, "eins").finish(2)))
                .hasMessageContainingAll(table, "more than one source row");
        assertThatThrownBy(() -> merge(table, merge -> {
                    SpiStatement late = merge.statement;
                    connector
                            .getAccessControl()
                            .checkCanDeleteFromTable(late.transaction, late.identity, late.check, name(table));
                    merge.delete(2).insert(4, "four").finish(0);
                }))
                .hasMessageContainingAll(table, "THEN DELETE");

        assertThat(scan(table)).containsExactlyInAnyOrder("1 one", "2 two", "3 three");
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void anUnannouncedDeleteRightBeforeAnInsertIsNotLost(String format) {
        String table = threeRows("unannounced", format);

        merge(table, merge -> merge.delete(2).insert(4, "four").finish(0));

        assertThat(scan(table)).containsExactlyInAnyOrder("1 one", "3 three", "4 four");
    }

    @Test
    void onlyACatalogWithoutRulesAllowsTheStatementsOnRoles() {
        Connector open = withoutRules();
        try (SpiStatement free = new SpiStatement(open, "owner", QueryType.DATA_DEFINITION);
                SpiStatement ruled = new SpiStatement(connector, "owner", QueryType.DATA_DEFINITION)) {
            for (BiConsumer<ConnectorAccessControl, SpiStatement> check :
                    List.<BiConsumer<ConnectorAccessControl, SpiStatement>>of(
                            (access, s) -> access.checkCanShowRoles(s.transaction, s.identity, s.check, "lake"),
                            (access, s) -> access.checkCanShowCurrentRoles(s.transaction, s.identity, s.check, "lake"),
                            (access, s) -> access.checkCanShowRoleGrants(s.transaction, s.identity, s.check, "lake"),
                            (access, s) ->
                                    access.checkCanSetRole(s.transaction, s.identity, s.check, "admin", "lake"))) {
                check.accept(open.getAccessControl(), free);
                assertThatThrownBy(() -> check.accept(connector.getAccessControl(), ruled))
                        .isInstanceOf(AccessDeniedException.class)
                        .hasMessageContaining("role");
            }
        } finally {
            open.shutdown();
        }
    }

    private static Connector withoutRules() {
        return factory.create(
                "open",
                Map.of(
                        "iceberg.catalog.warehouse",
                        directory.resolve("warehouse").toString()),
                SpiStatement.idle(ConnectorContext.class));
    }

    /** Returns the table's name. */
    private static String threeRows(String prefix, String format) {
        String table = prefix + "_" + format;
        create(table, Map.of("type", format), column("id", BIGINT), column("name", VARCHAR));
        insert(table, List.of(), 1L, "one");
        insert(table, List.of(), 2L, "two");
        insert(table, List.of(), 3L, "three");
        return table;
    }

    private static void merge(String table, Consumer<SpiMerge> changes) {
        try (SpiMerge merge = new SpiMerge(connector, table)) {
            changes.accept(merge);
        }
    }

    private static void define(Consumer<SpiStatement> definition) {
        try (SpiStatement statement = new SpiStatement(connector, "owner", QueryType.DATA_DEFINITION)) {
            definition.accept(statement);
        }
    }

    private static void create(String table, Map<String, Object> properties, ColumnMetadata... columns) {
        Map<String, Object> placed = new HashMap<>(properties);
        placed.put("location", directory.resolve("tables").resolve(table).toString());
        define(s -> s.metadata.createTable(
                s.session, new ConnectorTableMetadata(name(table), List.of(columns), placed), false));
    }

    /** Returns the first one's snapshot. */
    private static long twoCommits(String table) throws IOException {
        create(table, Map.of(), column("id", BIGINT));
        insert(table, List.of(), 1L);
        insert(table, List.of(), 2L);
        return library(table).currentSnapshot().parentId();
    }

    private static void insert(String table, List<String> named, Object... row) {
        try (SpiStatement statement = new SpiStatement(connector, "owner", QueryType.INSERT)) {
            statement.insert(table, named, row);
        }
    }

    private static List<String> scan(String table) {
        try (SpiStatement statement = new SpiStatement(connector, "owner", QueryType.SELECT)) {
            return statement.scan(statement.table(table));
        }
    }

    private static void branch(String table, boolean replace, boolean ifNotExists) {
        define(s -> s.metadata.createBranch(
                s.session,
                s.table(table),
                "work",
                replace,
                ifNotExists,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty()));
    }

    private static void setType(String table, String column, Type type) {
        define(s -> s.metadata.setColumnType(s.session, s.table(table), s.column(table, column), type));
    }

    private static void setDefault(String table, String column, Object value) {
        define(s -> s.metadata.setColumnDefault(s.session, s.table(table), column, value));
    }

    private static void addColumn(String table, ColumnMetadata column) {
        define(s -> s.metadata.addColumn(s.session, s.table(table), column));
    }

    private static void call(String user, String procedure, Object... arguments) throws Throwable {
        try (SpiStatement statement = new SpiStatement(connector, user, QueryType.DATA_DEFINITION)) {
            connector
                    .getAccessControl()
                    .checkCanCallProcedure(
                            statement.transaction,
                            statement.identity,
                            statement.check,
                            new SchemaTableName("system", procedure));
            invoke(statement, procedure, arguments);
        }
    }

    private static void invoke(SpiStatement statement, String procedure, Object... arguments) throws Throwable {
        connector.getProcedures().stream()
                .filter(known -> known.getName().equals(procedure))
                .findFirst()
                .orElseThrow()
                .getMethodHandle()
                .bindTo(statement.session)
                .invokeWithArguments(arguments);
    }

    private static void rewrite(String procedure, Object... given) {
        TableDataRewriteDistributedProcedure declared =
                (TableDataRewriteDistributedProcedure) connector.getDistributedProcedures().stream()
                        .filter(known -> known.getName().equals(procedure))
                        .findFirst()
                        .orElseThrow();
        Object[] arguments = Arrays.copyOf(given, declared.getArguments().size());
        QualifiedObjectName called = new QualifiedObjectName("lake", "system", procedure);
        try (SpiStatement statement = new SpiStatement(connector, "owner", QueryType.CALL_DISTRIBUTED_PROCEDURE)) {
            ConnectorTableHandle table = statement.metadata.getTableHandle(
                    statement.session,
                    new SchemaTableName(declared.getSchema(arguments), declared.getTableName(arguments)));
            ConnectorDistributedProcedureHandle handle = statement.metadata.beginCallDistributedProcedure(
                    statement.session, called, statement.layout(table), arguments);
            assertThat(statement.scan(table)).hasSize(2);
            statement.metadata.finishCallDistributedProcedure(statement.session, handle, called, List.of());
        }
    }

    private static ConnectorTableFunction function(String name) {
        return connector.getTableFunctions().stream()
                .filter(known -> known.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static ScalarArgument text(String value) {
        return new ScalarArgument(VARCHAR, utf8Slice(value));
    }

    private static Optional<ConnectorTableVersion> at(long snapshot) {
        return Optional.of(new ConnectorTableVersion(VersionType.VERSION, VersionOperator.EQUAL, BIGINT, snapshot));
    }

    private static ColumnMetadata column(String name, Type type) {
        return ColumnMetadata.builder().setName(name).setType(type).build();
    }

    private static ColumnMetadata withDefault(ColumnMetadata column, Object value) {
        return column.toBuilder()
                .setProperties(Map.of(ColumnMetadata.DEFAULT_VALUE_PROPERTY, value))
                .build();
    }

    private static Table library(String table) throws IOException {
        try (Stream<Path> files =
                Files.list(directory.resolve("tables").resolve(table).resolve("metadata"))) {
            String latest = files.map(Path::toString)
                    .filter(file -> file.endsWith(".metadata.json"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
            return new BaseTable(new StaticTableOperations(latest, new LocalFiles()), table);
        }
    }

    private static List<String> libraryRows(String table) throws IOException {
        List<String> rows = new ArrayList<>();
        try (CloseableIterable<Record> records =
                IcebergGenerics.read(library(table)).build()) {
            for (Record row : records) {
                rows.add(String.join(
                        " ",
                        IntStream.range(0, row.size())
                                .mapToObj(index -> String.valueOf(row.get(index)))
                                .toList()));
            }
        }
        return rows;
    }

    private static final class LocalFiles implements FileIO {
        @Override
        public InputFile newInputFile(String path) {
            return org.apache.iceberg.Files.localInput(path);
        }

        @Override
        public OutputFile newOutputFile(String path) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void deleteFile(String path) {
            throw new UnsupportedOperationException();
        }
    }
}
