package io.prestolakehouse.presto299;

import com.facebook.presto.common.type.Type;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorInsertTableHandle;
import com.facebook.presto.spi.ConnectorMergeTableHandle;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.connector.ConnectorTableVersion;
import com.facebook.presto.spi.statistics.ComputedStatistics;
import io.airlift.slice.Slice;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.handle.LakehouseWriteHandle;
import io.prestolakehouse.connector.metadata.LakehouseMetadata;
import io.prestolakehouse.connector.metadata.MetadataServices;
import io.prestolakehouse.connector.metadata.VersionClause;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.connector.write.MergeTally;
import io.prestolakehouse.spi.format.write.NewRef;
import io.prestolakehouse.spi.format.write.RefKind;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Routes the statements that Presto has added since 0.296. */
final class Metadata299 extends LakehouseMetadata {
    private final DeletingMerges deletingMerges;

    Metadata299(MetadataServices services, Transaction transaction, DeletingMerges deletingMerges) {
        super(services, transaction);
        this.deletingMerges = deletingMerges;
    }

    /** No names stand for all columns. */
    @Override
    public ConnectorInsertTableHandle beginInsert(
            ConnectorSession session, ConnectorTableHandle table, List<String> named) {
        Set<String> leftOut = new HashSet<>();
        if (!named.isEmpty()) {
            leftOut.addAll(getColumnHandles(session, table).keySet());
            named.forEach(name -> leftOut.remove(normalizeIdentifier(session, name)));
        }
        return beginInsertWithout(session, table, leftOut);
    }

    @Override
    public ConnectorMergeTableHandle beginMerge(ConnectorSession session, ConnectorTableHandle table) {
        deletingMerges.refuseIfDeleting(session.getQueryId(), ((LakehouseTableHandle) table).name());
        return super.beginMerge(session, table);
    }

    @Override
    public void finishMerge(
            ConnectorSession session,
            ConnectorMergeTableHandle write,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics) {
        SchemaTableName table = ((LakehouseWriteHandle) write).plan().table();
        // Again, so that it does not matter whether Presto checks privileges before it plans or after.
        deletingMerges.refuseIfDeleting(session.getQueryId(), table);
        super.finishMerge(session, write, MergeTally.check(table, fragments), statistics);
    }

    @Override
    public void setColumnType(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Type type) {
        define(
                session,
                (definitions, context) -> definitions.setColumnType(
                        (LakehouseTableHandle) table, (LakehouseColumnHandle) column, type, context));
    }

    @Override
    public void setColumnDefault(
            ConnectorSession session, ConnectorTableHandle table, String name, @Nullable Object value) {
        LakehouseTableHandle handle = (LakehouseTableHandle) table;
        LakehouseColumnHandle column = (LakehouseColumnHandle) Optional.ofNullable(
                        getColumnHandles(session, table).get(name))
                .orElseThrow(() -> new PrestoException(
                        StandardErrorCode.NOT_FOUND, "Table %s has no column %s".formatted(handle.name(), name)));
        define(
                session,
                (definitions, context) ->
                        definitions.setColumnDefault(handle, column, value, SessionClock.of(session), context));
    }

    @Override
    public void createBranch(
            ConnectorSession session,
            ConnectorTableHandle table,
            String name,
            boolean replace,
            boolean ifNotExists,
            Optional<ConnectorTableVersion> version,
            Optional<Long> retainDays,
            Optional<Integer> minSnapshotsToKeep,
            Optional<Long> maxSnapshotAgeDays) {
        create(
                session,
                table,
                new NewRef(
                        RefKind.BRANCH,
                        name,
                        version.map(VersionClause::version),
                        ifExists(replace, ifNotExists),
                        new NewRef.Lifetime(retainDays, minSnapshotsToKeep, maxSnapshotAgeDays)));
    }

    @Override
    public void createTag(
            ConnectorSession session,
            ConnectorTableHandle table,
            String name,
            boolean replace,
            boolean ifNotExists,
            Optional<ConnectorTableVersion> version,
            Optional<Long> retainDays) {
        create(
                session,
                table,
                new NewRef(
                        RefKind.TAG,
                        name,
                        version.map(VersionClause::version),
                        ifExists(replace, ifNotExists),
                        NewRef.Lifetime.ofDays(retainDays)));
    }

    @Override
    public void dropBranch(ConnectorSession session, ConnectorTableHandle table, String name, boolean ifExists) {
        define(
                session,
                (definitions, context) ->
                        definitions.dropRef((LakehouseTableHandle) table, RefKind.BRANCH, name, ifExists, context));
    }

    @Override
    public void dropTag(ConnectorSession session, ConnectorTableHandle table, String name, boolean ifExists) {
        define(
                session,
                (definitions, context) ->
                        definitions.dropRef((LakehouseTableHandle) table, RefKind.TAG, name, ifExists, context));
    }

    private void create(ConnectorSession session, ConnectorTableHandle table, NewRef ref) {
        define(session, (definitions, context) -> definitions.createRef((LakehouseTableHandle) table, ref, context));
    }

    private static NewRef.IfExists ifExists(boolean replace, boolean ifNotExists) {
        if (replace) {
            return NewRef.IfExists.REPLACE;
        }
        return ifNotExists ? NewRef.IfExists.KEEP : NewRef.IfExists.FAIL;
    }
}
