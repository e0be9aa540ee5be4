package io.prestolakehouse.hudi.index.build;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Comparators;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.context.Instants;
import io.prestolakehouse.hudi.context.WriteConfigs;
import io.prestolakehouse.hudi.index.update.MetadataWriter;
import io.prestolakehouse.hudi.io.Directories;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.format.maintain.UpkeepResult;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hudi.avro.model.HoodieMetadataRecord;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;

/** Adds and removes whole partitions of a metadata table. The caller holds the table's lock. */
@SuppressWarnings("rawtypes") // Hudi's signatures
record IndexDirectories(HudiWriteContext writeContext) {
    private static final String ROOT = HoodieTableMetaClient.METADATA_TABLE_FOLDER_PATH;

    boolean exists(String directory) {
        return !writeContext
                .tableStorage()
                .list(HudiTableStorage.child(ROOT, directory))
                .isEmpty();
    }

    /** Gives a table that has no metadata table one with its list of files. */
    void ensureMetadataTable() {
        HoodieTableMetaClient table = writeContext.metaClient();
        if (!table.getTableConfig().isMetadataTableAvailable()) {
            Directories.delete(
                    writeContext.tableStorage().storage(),
                    writeContext.tableStorage().location(ROOT));
            new MetadataWriter(
                            table,
                            WriteConfigs.of(
                                            table,
                                            WriteConfigs.metadata(table)
                                                    .enable(true)
                                                    .build())
                                    .build())
                    .close();
        }
    }

    /** One commit of the metadata table alone. Its files are in place before it begins, so it is unfinished only for a moment. */
    void add(Collection<StagedIndex> indexes) throws Exception {
        HudiTableStorage tableStorage = writeContext.tableStorage();
        String instant = nextInstant();
        HoodieCommitMetadata commit = new HoodieCommitMetadata();
        commit.setOperationType(WriteOperationType.BULK_INSERT);
        commit.addMetadata(
                HoodieCommitMetadata.SCHEMA_KEY,
                HoodieMetadataRecord.getClassSchema().toString());
        for (StagedIndex index : indexes) {
            for (int group = 0; group < index.fileGroups(); group++) {
                commit.addWriteStat(index.directory(), copy(index, group, instant));
            }
        }
        HoodieTableMetaClient metadata = writeContext.metaClientAt(ROOT);
        HoodieActiveTimeline timeline = metadata.getActiveTimeline();
        HoodieInstant requested =
                metadata.createNewInstant(HoodieInstant.State.REQUESTED, HoodieTimeline.DELTA_COMMIT_ACTION, instant);
        timeline.createNewInstant(requested);
        timeline.transitionRequestedToInflight(requested, Option.<HoodieCommitMetadata>empty());
        timeline.saveAsComplete(
                false,
                metadata.createNewInstant(HoodieInstant.State.INFLIGHT, HoodieTimeline.DELTA_COMMIT_ACTION, instant),
                Option.of(commit));
        for (StagedIndex index : indexes) {
            new HoodiePartitionMetadata(
                            tableStorage.hudiStorage(),
                            instant,
                            metadata.getBasePath(),
                            tableStorage.path(HudiTableStorage.child(ROOT, index.directory())),
                            Option.empty())
                    .trySave();
            checkState(
                    MetadataWriter.isPartitionComplete(tableStorage, index.directory()),
                    "the directory of its index %s cannot be marked",
                    index.directory());
        }
    }

    /** Another such commit, of changes to entries. */
    void change(Iterator<List<HoodieRecord>> batches) throws Exception {
        if (batches.hasNext()) {
            String instant = nextInstant();
            try (MetadataWriter writer = MetadataWriter.open(writeContext, writeContext.metaClient())) {
                writer.write(instant, Map.of(), batches);
            } catch (RuntimeException e) {
                try (MetadataWriter writer = MetadataWriter.open(writeContext, writeContext.metaClient())) {
                    writer.undo(instant);
                } catch (RuntimeException second) {
                    e.addSuppressed(second);
                }
                throw e;
            }
        }
    }

    void delete(String directory) throws Exception {
        if (exists(directory)) {
            // A compaction that names files which have gone could never finish.
            if (writeContext.metaClient().getTableConfig().isMetadataTableAvailable()
                    && !writeContext
                            .metaClientAt(ROOT)
                            .getActiveTimeline()
                            .filterPendingMajorOrMinorCompactionTimeline()
                            .empty()) {
                finishCompactions();
            }
            Storage storage = writeContext.tableStorage().storage();
            Location location = writeContext.tableStorage().location(HudiTableStorage.child(ROOT, directory));
            storage.delete(location.child(HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX));
            Directories.delete(storage, location);
        }
    }

    /** One that fails, as over statistics that Hudi cannot add up, is called off where no log is named after it. */
    private void finishCompactions() throws Exception {
        try {
            MetadataWriter.maintain(writeContext);
        } catch (HoodieException e) {
            HoodieTableMetaClient metadata = writeContext.metaClientAt(ROOT);
            if (!Timeline.hasCompletionTimes(metadata)) {
                throw e;
            }
            HoodieActiveTimeline timeline = metadata.getActiveTimeline();
            for (HoodieInstant compaction :
                    timeline.filterPendingCompactionTimeline().getInstants()) {
                deleteBaseFilesOf(compaction.requestedTime());
                for (HoodieInstant.State state : List.of(HoodieInstant.State.INFLIGHT, HoodieInstant.State.REQUESTED)) {
                    timeline.deleteInstantFileIfExists(
                            metadata.createNewInstant(state, compaction.getAction(), compaction.requestedTime()));
                }
            }
        }
    }

    private void deleteBaseFilesOf(String instant) {
        HudiTableStorage tableStorage = writeContext.tableStorage();
        tableStorage.list(ROOT).stream()
                .filter(StorageEntry::directory)
                .flatMap(index -> tableStorage.list(HudiTableStorage.child(ROOT, index.name())).stream())
                .filter(file -> file.name().endsWith("_" + instant + ".hfile"))
                .forEach(file -> tableStorage.storage().delete(file.location()));
        Directories.delete(
                tableStorage.storage(),
                tableStorage.location(ROOT + "/" + HoodieTableMetaClient.TEMPFOLDER_NAME + "/" + instant));
    }

    /** After everything on both timelines. */
    String nextInstant() throws Exception {
        return Comparators.max(
                Instants.next(writeContext, writeContext.metaClient()),
                Instants.next(writeContext, writeContext.metaClientAt(ROOT)));
    }

    private HoodieWriteStat copy(StagedIndex index, int group, String instant) throws IOException {
        String fileId = HoodieTableMetadataUtil.getFileIDForFileGroup(
                MetadataPartitionType.fromPartitionPath(index.directory()), group, index.directory(), Option.empty());
        return copy(index, group, fileId, instant);
    }

    HoodieWriteStat copy(StagedIndex index, int group, String fileId, String instant) throws IOException {
        String path =
                HudiTableStorage.child(index.directory(), FSUtils.makeBaseFileName(instant, "0-0-0", fileId, ".hfile"));
        try (OutputStream output = writeContext
                .tableStorage()
                .storage()
                .create(writeContext.tableStorage().location(HudiTableStorage.child(ROOT, path)))) {
            index.copy(group, output);
        }
        UpkeepResult.Tally.WRITTEN.count(writeContext.queryContext(), 1, index.bytes(group));
        HoodieWriteStat stat = new HoodieWriteStat();
        stat.setPartitionPath(index.directory());
        stat.setFileId(fileId);
        stat.setPath(path);
        stat.setPrevCommit(HoodieWriteStat.NULL_COMMIT);
        stat.setNumWrites(index.entries(group));
        stat.setNumInserts(index.entries(group));
        stat.setTotalWriteBytes(index.bytes(group));
        stat.setFileSizeInBytes(index.bytes(group));
        return stat;
    }
}
