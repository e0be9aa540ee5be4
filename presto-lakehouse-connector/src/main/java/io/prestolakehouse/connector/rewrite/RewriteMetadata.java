package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.QualifiedObjectName;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableLayout;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.collect.ImmutableMap;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.RewriteHandle;
import io.prestolakehouse.connector.handle.TargetMetadata;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Answers for {@link RewriteTable}s in the session's catalog, and has the catalog that was called do the work. */
public final class RewriteMetadata implements TargetMetadata {
    private final RewriteCatalogs catalogs;
    private final Transaction transaction;
    private final PrestoTypes types;
    private final Map<Call, Upkeep> opened = new ConcurrentHashMap<>();

    /** An opened table writes for the statement that opened it, so no other may have it. */
    private record Call(String queryId, RewriteTable table) {}

    public RewriteMetadata(RewriteCatalogs catalogs, Transaction transaction, PrestoTypes types) {
        this.catalogs = catalogs;
        this.transaction = transaction;
        this.types = types;
    }

    /** Empty for any other name. Fails unless the user may rewrite the real table. */
    public Optional<LakehouseTableHandle> find(ConnectorSession session, SchemaTableName name) {
        Optional<RewriteTable> table = catalogs.table(session, name);
        table.ifPresent(found -> open(session, found));
        return table.map(RewriteTable::handle);
    }

    @Override
    public ConnectorTableMetadata describe(ConnectorSession session, LakehouseTableHandle handle) {
        RewriteTable table = RewriteTable.of(handle).orElseThrow();
        return new ConnectorTableMetadata(
                table.sqlName(), columns(session, table).map(this::column).toList());
    }

    @Override
    public ColumnMetadata describe(
            ConnectorSession session, LakehouseTableHandle handle, LakehouseColumnHandle column) {
        return column(column.field());
    }

    @Override
    public Map<String, ColumnHandle> columnHandles(ConnectorSession session, LakehouseTableHandle handle) {
        return columns(session, RewriteTable.of(handle).orElseThrow())
                .collect(
                        ImmutableMap.toImmutableMap(Field::sqlName, LakehouseColumnHandle::of, (first, twin) -> first));
    }

    /** Takes on the whole filter, which picks partitions and no rows. */
    @Override
    public ConnectorTableLayoutResult layout(
            ConnectorSession session, LakehouseTableHandle handle, TupleDomain<ColumnHandle> constraint) {
        RewriteTable table = RewriteTable.of(handle).orElseThrow();
        TableFilter partitions = PartitionFilters.of(
                table.name(),
                open(session, table).snapshot(),
                constraint.getDomains().orElse(Map.of()),
                SessionClock.of(session));
        return new ConnectorTableLayoutResult(
                new ConnectorTableLayout(new LakehouseLayoutHandle(
                        handle,
                        "",
                        "",
                        partitions,
                        List.of(),
                        "rewrite of %s.%s".formatted(table.catalog(), table.name()))),
                constraint.isNone() ? TupleDomain.none() : TupleDomain.all());
    }

    public RewriteHandle begin(
            ConnectorSession session, QualifiedObjectName procedure, LakehouseTableHandle handle, Object[] arguments) {
        RewriteTable table = RewriteTable.of(handle)
                .filter(found -> found.catalog().equalsIgnoreCase(procedure.getCatalogName()))
                .orElseThrow(() -> new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "%s cannot run while the session is in this catalog. USE a schema of %s first"
                                .formatted(procedure, procedure.getCatalogName())));
        catalogs.owner(table).begin(session, transaction, open(session, table), procedure.getObjectName(), arguments);
        return new RewriteHandle(handle);
    }

    public void finish(ConnectorSession session, RewriteHandle handle) {
        RewriteTable table = RewriteTable.of(handle.table()).orElseThrow();
        catalogs.owner(table).finish(session, table.name());
    }

    private Upkeep open(ConnectorSession session, RewriteTable table) {
        Rewrites owner = catalogs.owner(table);
        QueryContext context = owner.context(session);
        owner.checkAccess(table.name(), table.changesTable(), context);
        return opened.computeIfAbsent(
                new Call(context.queryId(), table), key -> owner.open(table.name(), transaction, context));
    }

    private Stream<Field> columns(ConnectorSession session, RewriteTable table) {
        return Stream.concat(
                Stream.of(RewriteTable.COUNTED), open(session, table).snapshot().schema().fields().stream());
    }

    private ColumnMetadata column(Field field) {
        return ColumnMetadata.builder()
                .setName(field.sqlName())
                .setType(types.of(field.type()))
                .setHidden(!field.equals(RewriteTable.COUNTED))
                .build();
    }
}
