package io.prestolakehouse.hudi.compat;

import java.util.function.Supplier;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.model.HoodieFailedWritesCleaningPolicy;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metadata.HoodieTableMetadataWriter;
import org.apache.hudi.table.HoodieJavaCopyOnWriteTable;

/**
 * A table for Hudi's cleaner and archiver. Hudi's own opens the metadata table with the eager policy whatever the
 * settings say, and so rolls back the unfinished commits that other writers have there.
 */
@SuppressWarnings({"rawtypes", "serial", "unchecked"}) // Hudi's signatures
public final class CleanedTable extends HoodieJavaCopyOnWriteTable<Object> {
    private final Supplier<HoodieTableMetadataWriter> metadataWriter;

    /** The supplier opens a writer with the lazy policy. It is asked only if the table has a metadata table. */
    public CleanedTable(
            HoodieTableMetaClient table, HoodieWriteConfig config, Supplier<HoodieTableMetadataWriter> metadataWriter) {
        super(config, new HoodieJavaEngineContext(table.getStorageConf()), table);
        this.metadataWriter = metadataWriter;
    }

    /** Runs the cleans that have been planned or begun. The caller holds the table's lock. */
    public void finishPendingCleans() {
        getCleanTimeline()
                .filterInflightsAndRequested()
                .lastInstant()
                .ifPresent(last -> clean(getContext(), last.requestedTime()));
    }

    @Override
    protected Option<HoodieTableMetadataWriter> getMetadataWriter(
            String instant, HoodieFailedWritesCleaningPolicy policy, boolean streaming, boolean deletePartitions) {
        return metaClient.getTableConfig().isMetadataTableAvailable()
                ? Option.of(metadataWriter.get())
                : Option.empty();
    }
}
