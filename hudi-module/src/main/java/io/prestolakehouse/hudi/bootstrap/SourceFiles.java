package io.prestolakehouse.hudi.bootstrap;

import static io.prestolakehouse.spi.LakehouseErrorCode.LAKEHOUSE_UNREADABLE_TABLE;

import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.partition.HudiPartitioning;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.read.FormatDetails;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.storage.Location;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.hudi.avro.model.HoodieFileStatus;
import org.apache.hudi.common.bootstrap.index.BootstrapIndex;
import org.apache.hudi.common.bootstrap.index.hfile.HFileBootstrapIndexReader;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.BootstrapFileMapping;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * Finds the rows of a bootstrapped table. Its first base files are skeletons, with Hudi's own columns alone; the other
 * columns stay in the files that the table was made from, in the same order. Serves one thread.
 */
public final class SourceFiles {
    private final Timeline timeline;
    private final HudiTableStorage tableStorage;
    private final HudiPartitioning partitioning;
    /** By file id, for the partition that was asked about last. */
    private final Map<String, BootstrapFileMapping> known = new HashMap<>();

    public SourceFiles(Timeline timeline, HudiPartitioning partitioning) {
        this.timeline = timeline;
        this.tableStorage = timeline.tableStorage();
        this.partitioning = partitioning;
    }

    /** The task with its source file in the place of a skeleton. Any other task stays as it is. */
    public ScanTask resolve(ScanTask task) {
        return task.baseFile()
                .filter(file ->
                        file.location().name().contains("_" + HoodieTimeline.METADATA_BOOTSTRAP_INSTANT_TS + "."))
                .map(skeleton -> tableStorage.call(
                        "the source of " + skeleton.location() + ": ", () -> withSource(task, skeleton)))
                .orElse(task);
    }

    private ScanTask withSource(ScanTask task, DataFile skeleton) {
        String partition = tableStorage.directoryOf(skeleton.location());
        // The directories of a Hive table hold values that its files lack.
        Optional<Map<Integer, Value>> pathValues = partitioning.findValues(partition);
        SliceDetails.Skeleton details =
                new SliceDetails.Skeleton(skeleton, pathValues.isPresent() ? Set.of() : partitioning.columnIds());
        return new ScanTask(
                Optional.of(source(
                        partition,
                        FSUtils.getFileIdFromFileName(skeleton.location().name()))),
                task.constants(),
                pathValues.orElse(Map.of()),
                task.splittable(),
                FormatDetails.of(SliceDetails.of(task).withSkeleton(details)));
    }

    private DataFile source(String partition, String fileId) {
        String root = timeline.config()
                .getBootstrapBasePath()
                .orElseThrow(() -> tableStorage.failure(
                        LAKEHOUSE_UNREADABLE_TABLE,
                        "it is bootstrapped, but hoodie.properties lacks "
                                + HoodieTableConfig.BOOTSTRAP_BASE_PATH.key()));
        if (!known.containsKey(fileId) || !known.get(fileId).getPartitionPath().equals(partition)) {
            known.clear();
            try (BootstrapIndex.IndexReader index = new HFileBootstrapIndexReader(timeline.metaClient())) {
                index.getSourceFileMappingForPartition(partition).forEach(file -> known.put(file.getFileId(), file));
            }
        }
        BootstrapFileMapping mapping = known.get(fileId);
        if (mapping == null) {
            throw tableStorage.failure(LAKEHOUSE_UNREADABLE_TABLE, "its bootstrap index lacks file group " + fileId);
        }
        HoodieFileStatus file = mapping.getBootstrapFileStatus();
        String name = Location.of(URI.create(file.getPath().getUri()).getPath()).name();
        // The index has whole locations too, but the property can be changed when the files move.
        return new DataFile(
                Location.ofAbsolute(root).child(HudiTableStorage.child(mapping.getBootstrapPartitionPath(), name)),
                name.endsWith(".orc") ? FileFormat.ORC : FileFormat.PARQUET,
                file.getLength(),
                OptionalLong.empty());
    }
}
