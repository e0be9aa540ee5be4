package io.prestolakehouse.hudi.index;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.io.PartitionPaths;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.config.HoodieReaderConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.InstantRange;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ConfigUtils;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.metadata.HoodieTableMetadata;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.storage.StoragePathInfo;

/**
 * Reads a table's metadata table, after checking that it has every commit. It holds no file open. Safe to use from any
 * thread.
 */
public final class MetadataStore {
    private static final Properties READING = new Properties();

    static {
        // Hudi's block cache is keyed by path, and a table has other paths each time that it is opened.
        READING.setProperty(HoodieReaderConfig.HFILE_BLOCK_CACHE_ENABLED.key(), "false");
        // An HFile of up to this many megabytes is fetched whole, and a larger one block by block.
        READING.setProperty(HoodieMetadataConfig.METADATA_FILE_CACHE_MAX_SIZE_MB.key(), "1");
        // HFiles inside logs take their settings from this static state of Hudi's alone.
        ConfigUtils.DEFAULT_HUDI_CONFIG_FOR_READER.setAll(READING);
    }

    private final Timeline timeline;
    private final HudiTableStorage tableStorage;
    private final HoodieMetadataConfig config;
    private final HoodieBackedTableMetadata metadata;
    private final Supplier<Boolean> tableHasMovedOn = Suppliers.memoize(this::hasLaterCommits);
    private final Map<String, Shards> indexes = new ConcurrentHashMap<>();
    private final Map<HoodieInstant, HoodieCommitMetadata> commits = new ConcurrentHashMap<>();

    /** @throws UnusableIndex if it is missing or behind the timeline */
    public MetadataStore(Timeline timeline) {
        this.timeline = timeline;
        this.tableStorage = timeline.tableStorage();
        if (tableStorage
                .stat(HudiTableStorage.META_DIRECTORY + "/metadata/.hoodie/hoodie.properties")
                .isEmpty()) {
            throw new UnusableIndex("its files are missing");
        }
        this.config = HoodieMetadataConfig.newBuilder()
                .fromProperties(READING)
                .enable(true)
                .build();
        this.metadata = new HoodieBackedTableMetadata(
                new HoodieLocalEngineContext(tableStorage.hudiStorage().getConf()),
                tableStorage.hudiStorage(),
                config,
                tableStorage.path("").toString());
        if (!metadata.enabled()) {
            throw new UnusableIndex("it cannot be opened");
        }
        checkCovers(timeline.activeCommits());
    }

    public List<String> partitions() throws IOException {
        return metadata.getAllPartitionPaths().stream()
                .map(PartitionPaths::normalize)
                .distinct()
                .sorted()
                .toList();
    }

    /** By partition, the lengths of its files by name. */
    public Map<String, Map<String, Long>> list(List<String> partitions) throws IOException {
        Map<String, List<StoragePathInfo>> files = metadata.getAllFilesInPartitions(
                partitions.stream().map(this::key).toList());
        return Maps.toMap(
                partitions,
                partition -> files.getOrDefault(key(partition), List.of()).stream()
                        .collect(Collectors.toMap(file -> file.getPath().getName(), StoragePathInfo::getLength)));
    }

    /** Whether the indexes may show a commit that the table lacked when it was opened. */
    public boolean mayBeAhead() {
        return tableHasMovedOn.get();
    }

    /** Fails with {@link UnusableIndex} if some of the index's files are lost or cut short. */
    public Shards index(String name) {
        return indexes.computeIfAbsent(name, key -> {
            HoodieTableMetaClient client = metadata.getMetadataMetaClient();
            List<FileSlice> slices = HoodieTableMetadataUtil.getPartitionLatestMergedFileSlices(
                    client, metadata.getMetadataFileSystemView(), name);
            checkWhole(name, slices);
            InstantRange committed = InstantRange.builder()
                    .rangeType(InstantRange.RangeType.EXACT_MATCH)
                    .explicitInstants(HoodieTableMetadataUtil.getValidInstantTimestamps(timeline.metaClient(), client))
                    .build();
            return new Shards(
                    new ShardReader(
                            tableStorage, client, committed, ConfigUtils.buildFileGroupReaderProperties(config, false)),
                    slices);
        });
    }

    /** Each commit is mirrored under its own instant, unless the metadata table was built or archived after it. */
    private void checkCovers(List<Commit> wanted) {
        HoodieTimeline mirrored =
                metadata.getMetadataMetaClient().getActiveTimeline().getWriteTimeline();
        HoodieTimeline completed = mirrored.filterCompletedInstants();
        // From table version 8 on, the first instant is all zeros whenever the metadata table was built.
        String built = completed
                .firstInstant()
                .toJavaOptional()
                .filter(first -> timeline.hasCompletionTimes()
                        && first.requestedTime().startsWith(HoodieTableMetadata.SOLO_COMMIT_TIMESTAMP))
                .map(HoodieInstant::getCompletionTime)
                .orElse("");
        for (Commit commit : wanted) {
            if (!completed.containsInstant(commit.instant())
                    && commit.completion().compareTo(built) > 0
                    && (completed.empty() || !mirrored.isBeforeTimelineStarts(commit.instant()))) {
                throw new UnusableIndex("it is behind the table: it lacks commit " + commit.instant());
            }
        }
    }

    /** Asked after the metadata table's own timeline was read, so that no commit falls between the two. */
    private boolean hasLaterCommits() {
        HoodieTableMetaClient table = timeline.metaClient();
        Set<String> known =
                timeline.activeCommits().stream().map(Commit::instant).collect(Collectors.toSet());
        HoodieTimeline now = table.getTableFormat()
                .getTimelineFactory()
                .createActiveTimeline(table)
                .getWriteTimeline();
        Set<String> completed = now.filterCompletedInstants()
                .getInstantsAsStream()
                .map(HoodieInstant::requestedTime)
                .collect(Collectors.toSet());
        // Hudi leaves out an unfinished commit's entries only if that commit had begun when the table was opened.
        HoodieTimeline mirrored =
                metadata.getMetadataMetaClient().getActiveTimeline().filterCompletedInstants();
        return !completed.equals(known)
                || now.getInstantsAsStream()
                        .map(HoodieInstant::requestedTime)
                        .anyMatch(instant -> !table.getActiveTimeline().containsInstant(instant)
                                && mirrored.containsInstant(instant));
    }

    /** Hudi reads whatever it lists, and takes a cut log for a failed write. Either would hide keys. */
    private void checkWhole(String name, List<FileSlice> slices) {
        Map<String, Long> lengths = new HashMap<>();
        Set<String> withoutBase = new HashSet<>();
        for (FileSlice slice : slices) {
            withoutBase.add(slice.getFileId());
            slice.getBaseFile().ifPresent(file -> lengths.put(file.getFileName(), file.getFileSize()));
            slice.getLogFiles().forEach(file -> lengths.put(file.getFileName(), file.getFileSize()));
        }
        if (slices.isEmpty()) {
            throw new UnusableIndex("its files are missing");
        }
        Set<String> withBase = new HashSet<>();
        HoodieTimeline writes = metadata.getMetadataMetaClient()
                .getActiveTimeline()
                .getCommitsTimeline()
                .filterCompletedInstants();
        List<HoodieInstant> inOrder = timeline.hasCompletionTimes()
                ? writes.getInstantsOrderedByCompletionTime().toList()
                : writes.getInstants();
        for (HoodieInstant instant : Lists.reverse(inOrder)) {
            HoodieCommitMetadata commit =
                    commits.computeIfAbsent(instant, key -> tableStorage.call(() -> writes.readCommitMetadata(key)));
            List<HoodieWriteStat> written = commit.getPartitionToWriteStats().getOrDefault(name, List.of());
            for (HoodieWriteStat write : written) {
                if (write.getPath() == null || withBase.contains(write.getFileId())) {
                    continue;
                }
                String file = Location.of(write.getPath()).name();
                if (lengths.getOrDefault(file, -1L) < write.getFileSizeInBytes()) {
                    throw new UnusableIndex("its file %s is missing or cut short".formatted(file));
                }
                if (!file.startsWith(".")) {
                    withoutBase.remove(write.getFileId());
                    withBase.add(write.getFileId());
                }
            }
            // Before an index's first commit lie only those of an earlier index of the same name.
            if (withoutBase.isEmpty()
                    || (commit.getOperationType() == WriteOperationType.BULK_INSERT && !written.isEmpty())) {
                return;
            }
        }
    }

    private String key(String partition) {
        return tableStorage.path(partition).toString();
    }
}
