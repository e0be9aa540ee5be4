package io.prestolakehouse.hudi.plan;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.hudi.io.Mount;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.config.HoodieReaderConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.storage.StoragePathInfo;

/** A table's metadata table, when it is up to date. It only ever saves work: what it cannot answer is empty, not an error. */
final class MetadataTable implements AutoCloseable {
    private static final Logger LOG = Logger.get(MetadataTable.class);

    private final Mount mount;
    private final HoodieBackedTableMetadata metadata;

    private MetadataTable(Mount mount, HoodieBackedTableMetadata metadata) {
        this.mount = mount;
        this.metadata = metadata;
    }

    /** Empty if it is absent, half built or behind the timeline. */
    static Optional<MetadataTable> open(Timeline timeline) {
        Mount mount = timeline.mount();
        if (!timeline.config().isMetadataTableAvailable()
                || mount.stat(Mount.META_DIRECTORY + "/metadata/.hoodie/hoodie.properties")
                        .isEmpty()) {
            return Optional.empty();
        }
        return attempt(mount, () -> {
                    // Hudi's block cache is keyed by path, and a mount's paths are never seen again.
                    Properties properties = new Properties();
                    properties.setProperty(HoodieReaderConfig.HFILE_BLOCK_CACHE_ENABLED.key(), "false");
                    HoodieBackedTableMetadata metadata = new HoodieBackedTableMetadata(
                            new HoodieLocalEngineContext(mount.hudiStorage().getConf()),
                            mount.hudiStorage(),
                            HoodieMetadataConfig.newBuilder()
                                    .fromProperties(properties)
                                    .enable(true)
                                    .build(),
                            mount.path("").toString());
                    return new MetadataTable(mount, metadata);
                })
                .filter(table -> table.metadata.enabled()
                        && attempt(mount, () -> table.covers(timeline.activeCommits()))
                                .orElse(false));
    }

    Optional<List<String>> partitions() {
        return attempt(
                mount,
                () -> metadata.getAllPartitionPaths().stream()
                        .map(RecordedFiles::directory)
                        .distinct()
                        .sorted()
                        .toList());
    }

    Optional<List<PartitionFiles>> list(List<String> partitions) {
        return attempt(mount, () -> {
            Map<String, List<StoragePathInfo>> files = metadata.getAllFilesInPartitions(
                    partitions.stream().map(this::key).toList());
            return partitions.stream()
                    .map(partition -> new PartitionFiles(
                            partition,
                            files.getOrDefault(key(partition), List.of()).stream()
                                    .collect(Collectors.toMap(
                                            file -> file.getPath().getName(), StoragePathInfo::getLength)),
                            false))
                    .toList();
        });
    }

    @Override
    public void close() {
        metadata.close();
    }

    /** Each commit is mirrored under its own instant, unless the metadata table was built or archived after it. */
    private boolean covers(List<Commit> commits) {
        HoodieTimeline mirrored =
                metadata.getMetadataMetaClient().getActiveTimeline().getWriteTimeline();
        HoodieTimeline completed = mirrored.filterCompletedInstants();
        return commits.stream()
                .map(Commit::instant)
                .allMatch(instant -> completed.containsInstant(instant)
                        || (!completed.empty() && mirrored.isBeforeTimelineStarts(instant)));
    }

    private String key(String partition) {
        return mount.path(partition).toString();
    }

    private static <T> Optional<T> attempt(Mount mount, Callable<T> lookUp) {
        try {
            return Optional.of(mount.call("its metadata table: ", lookUp));
        } catch (PrestoException e) {
            LOG.warn(e, "Listing files from storage instead");
            return Optional.empty();
        }
    }
}
