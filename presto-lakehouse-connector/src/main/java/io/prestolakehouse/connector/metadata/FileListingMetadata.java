package io.prestolakehouse.connector.metadata;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import io.prestolakehouse.connector.function.FileListing;
import io.prestolakehouse.connector.handle.LakehouseTableHandle;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.types.PrestoTypes;

/** Answers for the calls of {@code files_to_delete}. Their files are not looked for before the scan starts. */
final class FileListingMetadata extends FixedColumnsMetadata {
    private final Transaction transaction;

    FileListingMetadata(Transaction transaction, PrestoTypes types) {
        super(FileListing.COLUMNS, types);
        this.transaction = transaction;
    }

    @Override
    public ConnectorTableLayoutResult layout(
            ConnectorSession session, LakehouseTableHandle table, TupleDomain<ColumnHandle> constraint) {
        String format = transaction
                .watch()
                .call(session, context -> transaction.tables().format(table.name(), context));
        return ScanLayouts.choose(session, table, constraint, new ScanLayouts.Source(format, "dry run", ""));
    }
}
