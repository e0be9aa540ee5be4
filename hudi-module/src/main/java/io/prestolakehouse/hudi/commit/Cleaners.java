package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.hudi.compat.CleanedTable;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.WriteConfigs;
import io.prestolakehouse.hudi.index.update.MetadataWriter;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieCleanConfig;

/** Opens a table for Hudi's cleaner, with our writer of its metadata table. */
public final class Cleaners {
    private Cleaners() {}

    /** For work that plans no clean, and so needs no policy. */
    public static CleanedTable open(HudiWriteContext writeContext) {
        return open(
                writeContext, writeContext.metaClient(), WriteConfigs.cleaning().build());
    }

    static CleanedTable open(HudiWriteContext writeContext, HoodieTableMetaClient table, HoodieCleanConfig cleaning) {
        return new CleanedTable(
                table,
                WriteConfigs.of(table, WriteConfigs.metadata(table).build())
                        .withCleanConfig(cleaning)
                        .build(),
                () -> MetadataWriter.open(writeContext, table));
    }
}
