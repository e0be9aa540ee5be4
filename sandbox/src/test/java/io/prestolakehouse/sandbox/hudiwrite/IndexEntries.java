package io.prestolakehouse.sandbox.hudiwrite;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.data.HoodieListData;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.metadata.RawKey;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;

/** An expression index as Hudi's own reader sees it. */
final class IndexEntries {
    private IndexEntries() {}

    /** The name, least and greatest value of each of the {@code files} or {@code partitions}, by name. */
    static List<List<Object>> ranges(Path root, String index, String level) {
        HoodieTableMetaClient table = new HudiLibrary(root).table();
        try (HoodieBackedTableMetadata metadata = new HoodieBackedTableMetadata(
                new HoodieLocalEngineContext(table.getStorageConf()),
                table.getStorage(),
                HoodieMetadataConfig.newBuilder().enable(true).build(),
                table.getBasePath().toString())) {
            RawKey everything = () -> "";
            return metadata
                    .getRecordsByKeyPrefixes(HoodieListData.eager(List.of(everything)), index, true)
                    .collectAsList()
                    .stream()
                    .map(entry -> entry.getData().getColumnStatMetadata().get())
                    .filter(stats -> stats.getFileName().startsWith("p=") == level.equals("partitions"))
                    .map(HoodieColumnRangeMetadata::fromColumnStats)
                    .map(range -> Arrays.<Object>asList(range.getFilePath(), range.getMinValue(), range.getMaxValue()))
                    .sorted(Comparator.comparing(range -> (String) range.get(0)))
                    .toList();
        }
    }
}
