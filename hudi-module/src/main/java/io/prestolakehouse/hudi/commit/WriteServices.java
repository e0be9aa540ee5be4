package io.prestolakehouse.hudi.commit;

import com.google.inject.Inject;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.catalog.SharingConfig;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.writer.ExternalSorter;
import io.prestolakehouse.core.writer.RowValue;
import io.prestolakehouse.core.writer.SortKey;
import io.prestolakehouse.core.writer.WriterConfig;
import io.prestolakehouse.hudi.HudiConfig;
import io.prestolakehouse.hudi.lock.Locks;
import java.util.List;

/** What writes to Hudi tables need of their catalog. */
public record WriteServices(
        Storage storage,
        DataFiles files,
        TableCatalog catalog,
        Locks locks,
        WriterConfig writer,
        HudiConfig config,
        SharingConfig sharing) {
    @Inject
    public WriteServices {}

    public ExternalSorter sorter(List<Field> fields, List<Integer> sortedChannels, QueryContext context) {
        List<SortKey> order = sortedChannels.stream()
                .map(channel ->
                        SortKey.ascending(new RowValue(fields.get(channel).type(), page -> page.getBlock(channel))))
                .toList();
        return new ExternalSorter(
                new DataType.Struct(fields),
                order,
                memoryShare(),
                java.nio.file.Path.of(writer.getSpillDirectory()),
                context);
    }

    /** A writer has at most two sorters and two sets of files at work. */
    public long memoryShare() {
        return writer.getWriterMemory().toBytes() / 4;
    }
}
