package io.prestolakehouse.connector.upkeep;

import static io.prestolakehouse.spi.schema.DataType.LONG;
import static io.prestolakehouse.spi.schema.DataType.STRING;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.LazyBlock;
import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SystemTable;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.slice.Slices;
import io.prestolakehouse.connector.metadata.MetadataSystemTable;
import io.prestolakehouse.connector.scan.TablePageSources;
import io.prestolakehouse.connector.security.CatalogListing;
import io.prestolakehouse.connector.session.QueryContexts;
import io.prestolakehouse.connector.transaction.Transactions;
import io.prestolakehouse.connector.types.EngineBlocks;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.procedures.ExpireSnapshots;
import io.prestolakehouse.procedures.upkeep.UpkeepTask;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.PluginLoader;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.write.Distribution;
import io.prestolakehouse.spi.schema.DataType;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code system.tables}. Each table is a page of its own whose columns load lazily, so that any filter on the names spares
 * the opening of a table, not just one that Presto pushes down.
 */
public final class TablesTable implements SystemTable {
    private static final Counter TABLES_OPENED = Counter.of("tablesInspected");
    private static final int SCHEMA_NAME = 0;
    private static final int TABLE_NAME = 1;

    private final TableFormats formats;
    private final ExpireSnapshots expiry;
    private final AccessRules rules;
    private final PrestoTypes types;
    private final QueryContexts contexts;
    private final Transactions transactions;
    private final MetadataTable.Builder<Row> columns = MetadataTable.<Row>of(Stream::empty)
            .column("schema_name", STRING, row -> row.name.getSchemaName())
            .column("table_name", STRING, row -> row.name.getTableName())
            .column(
                    "type",
                    STRING,
                    row -> row.entry.get().map(TableEntry::format).orElse(null))
            .column("size_in_bytes", LONG, row -> row.health(TableHealth::bytes))
            .column("file_count", LONG, row -> row.health(TableHealth::files))
            .column("changed_file_count", LONG, row -> row.health(TableHealth::changedFiles))
            .column(
                    "last_commit_at",
                    MetadataTable.INSTANT_MILLIS,
                    row -> row.health(health ->
                            health.lastCommit().map(Instant::toEpochMilli).orElse(null)))
            .column(
                    "needs",
                    MetadataTable.listOf(STRING),
                    row -> row.health(health -> Lists.transform(health.needs(), UpkeepTask::sqlName)))
            .column("error", STRING, Row::error);
    private final DataType.Struct schema = columns.build().schema();

    @Inject
    TablesTable(
            TableFormats formats,
            ExpireSnapshots expiry,
            AccessRules rules,
            PrestoTypes types,
            QueryContexts contexts,
            Transactions transactions) {
        this.transactions = transactions;
        this.formats = formats;
        this.expiry = expiry;
        this.rules = rules;
        this.types = types;
        this.contexts = contexts;
    }

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return new MetadataSystemTable(CatalogListing.TABLES, columns.build(), types, contexts).getTableMetadata();
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
        // Presto drops the counters of a system table's task, so this counts on the statement's.
        QueryContext context = transactions.get(transaction).context(session);
        EngineBlocks blocks = new EngineBlocks(types, SessionClock.of(session));
        Supplier<Stream<Page>> pages = () -> new CatalogListing(rules, context)
                .tables(allowedBy(constraint, SCHEMA_NAME), allowedBy(constraint, TABLE_NAME))
                .map(name -> page(new Row(name, context), blocks));
        return TablePageSources.ofEnginePages(CatalogListing.TABLES, MetadataSystemTable.streamOf(pages), context);
    }

    private static Predicate<String> allowedBy(TupleDomain<Integer> constraint, int column) {
        return name -> constraint
                .getDomains()
                .map(domains -> domains.getOrDefault(column, Domain.all(VarcharType.VARCHAR))
                        .includesNullableValue(Slices.utf8Slice(name)))
                .orElse(false);
    }

    private Page page(Row row, EngineBlocks engine) {
        Block[] blocks = new Block[schema.fields().size()];
        Arrays.setAll(
                blocks,
                column -> new LazyBlock(1, lazy -> {
                    DataType type = schema.fields().get(column).type();
                    Block stored = PluginLoader.call(() -> columns.block(column, List.of(row)));
                    lazy.setBlock(engine.converter(type, type)
                            .orElse(UnaryOperator.identity())
                            .apply(stored));
                }));
        return new Page(1, blocks);
    }

    /** Each step is taken when a column first needs it. One that fails leaves its columns NULL. */
    private final class Row {
        private final SchemaTableName name;
        private final Supplier<Optional<TableEntry>> entry;
        private final Supplier<Optional<TableHealth>> health;
        private @Nullable String error;

        Row(SchemaTableName name, QueryContext context) {
            this.name = name;
            this.entry = Suppliers.memoize(() ->
                    attempt(() -> TableEntry.require(name, context.catalog().findTable(name))));
            this.health = Suppliers.memoize(() -> entry.get()
                    .flatMap(found -> attempt(() -> {
                        context.count(TABLES_OPENED, 1);
                        return TableHealth.of(name, formats.open(name, found, context), expiry, context);
                    })));
        }

        @Nullable
        Object health(MetadataTable.Builder.Cell<TableHealth> cell) {
            return health.get().map(cell::of).orElse(null);
        }

        @Nullable
        String error() {
            return health.get().flatMap(TableHealth::policyError).orElse(error);
        }

        private <T> Optional<T> attempt(Supplier<T> step) {
            try {
                return Optional.of(TableErrors.reading(name, step));
            } catch (PrestoException e) {
                Cancellation.check();
                error = TableErrors.describe(e);
                return Optional.empty();
            }
        }
    }
}
