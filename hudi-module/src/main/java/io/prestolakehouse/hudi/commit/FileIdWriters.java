package io.prestolakehouse.hudi.commit;

import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.ImmutableList;
import io.prestolakehouse.hudi.context.HudiWriteContext;
import io.prestolakehouse.hudi.io.WriteTokens;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.TimelineUtils;

/**
 * Finds signs of a writer that remembers file ids, and so goes on writing to a file group that was replaced. Flink keeps
 * the group of each key in its state, unless it only appends. Kafka Connect derives the ids from its partitions.
 */
public final class FileIdWriters {
    /** The table property by which a user declares that the signs up to an instant are of a writer that is gone. */
    public static final String STOPPED_AFTER = Upkeep.PROPERTY_PREFIX + ".writer-stopped-after";

    private static final Pattern INSTANT = Pattern.compile("\\d{14}|\\d{17}");
    private static final String KAFKA_CONNECT_OFFSETS = "kafka.commit.offsets";
    /** Only under Flink's {@code write.extra.metadata.enabled}. */
    private static final String FLINK_CHECKPOINT = "flink_checkpoint_id";
    /** What Flink names the groups that it assigns keys to. Every other writer adds a number. */
    private static final Pattern FLINK_FILE_ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    /** The starts of the names of what a Flink job keeps in {@code .hoodie/.aux}. */
    private static final ImmutableList<String> FLINK_JOB_FILES =
            ImmutableList.of("view_storage_conf", "ckp_meta", ".ids");

    private FileIdWriters() {}

    /**
     * Evidence of such a writer.
     *
     * @param instant the time of the latest evidence, in the form of the timeline
     */
    public record Sign(String evidence, String instant) {
        /** {@code harm} says what the statement would bring about, and what to do in its place. */
        public PrestoException refusal(HudiWriteContext writeContext, String harm) {
            return writeContext
                    .tableStorage()
                    .unsupported(
                            "%s, a writer that remembers file ids. %s. Or stop that writer, CALL system.set_table_property('%s', '%s', '%s', '%s'), and start it afterwards only without its state (Flink: with index.bootstrap.enabled=true)"
                                    .formatted(
                                            evidence,
                                            harm,
                                            writeContext.name().getSchemaName(),
                                            writeContext.name().getTableName(),
                                            STOPPED_AFTER,
                                            instant));
        }
    }

    /** What replacing file groups needs. */
    public static void requireNone(HudiWriteContext writeContext, HoodieTableMetaClient table) {
        find(writeContext, table).ifPresent(sign -> {
            throw sign.refusal(
                    writeContext,
                    "No reader would see what it then writes to the file groups that this statement replaces. Use compact_table, which keeps them");
        });
    }

    /** Reads the commits of the active timeline, the latest first. */
    public static Optional<Sign> find(HudiWriteContext writeContext, HoodieTableMetaClient table) {
        return writeContext.tableStorage().call(() -> search(writeContext, table));
    }

    private static Optional<Sign> search(HudiWriteContext writeContext, HoodieTableMetaClient table)
            throws IOException {
        String stopped = stoppedAfter(table);
        List<String> jobTimes = jobTimes(writeContext);
        String latestJobTime = jobTimes.isEmpty() ? "" : jobTimes.get(jobTimes.size() - 1);
        boolean jobAppends = false;
        for (HoodieInstant instant : table.getCommitsTimeline()
                .filterCompletedInstants()
                .findInstantsAfter(stopped)
                .getReverseOrderedInstants()
                .toList()) {
            HoodieCommitMetadata commit = TimelineUtils.getCommitMetadata(instant, table.getActiveTimeline());
            if (isOwnOrRewrite(commit)) {
                continue;
            }
            String time = instant.requestedTime();
            Optional<String> writer = writerOf(commit, latestJobTime.compareTo(stopped) > 0);
            if (writer.isPresent()) {
                return Optional.of(new Sign(
                        "its commit %s shows %s".formatted(time, writer.get()),
                        time.compareTo(latestJobTime) > 0 ? time : latestJobTime));
            }
            jobAppends |=
                    writes(commit).findAny().isPresent() && !jobTimes.isEmpty() && time.compareTo(jobTimes.get(0)) >= 0;
        }
        // The job's commits are still to come, or have been archived.
        return latestJobTime.compareTo(stopped) > 0 && !jobAppends
                ? Optional.of(new Sign("its directory .hoodie/.aux shows Flink", latestJobTime))
                : Optional.empty();
    }

    /** Empty, and so before every instant, unless a user has declared one. */
    static String stoppedAfter(HoodieTableMetaClient table) {
        String declared = table.getTableConfig().getStringOrDefault(STOPPED_AFTER, "");
        return INSTANT.matcher(declared).matches() ? declared : "";
    }

    private static Optional<String> writerOf(HoodieCommitMetadata commit, boolean hasFlinkJob) {
        if (commit.getMetadata(KAFKA_CONNECT_OFFSETS) != null) {
            return Optional.of("Kafka Connect");
        }
        boolean changesRows = WriteOperationType.isChangingRecords(commit.getOperationType());
        boolean flink = (changesRows && (hasFlinkJob || commit.getMetadata(FLINK_CHECKPOINT) != null))
                || writes(commit).map(HoodieWriteStat::getFileId).anyMatch(FLINK_FILE_ID.asMatchPredicate());
        return flink ? Optional.of("Flink") : Optional.empty();
    }

    static boolean isOwnOrRewrite(HoodieCommitMetadata commit) {
        WriteOperationType operation = commit.getOperationType();
        return Boolean.TRUE.equals(commit.getCompacted())
                || WriteOperationType.isCompactionOrClustering(operation)
                || operation == WriteOperationType.LOG_COMPACT
                || writes(commit)
                        .anyMatch(write ->
                                WriteTokens.isOwn(Location.of(write.getPath()).name()));
    }

    static Stream<HoodieWriteStat> writes(HoodieCommitMetadata commit) {
        return commit.getWriteStats().stream().filter(write -> write.getPath() != null && write.getFileId() != null);
    }

    /** When a Flink job last wrote each of its files, the earliest first. */
    private static List<String> jobTimes(HudiWriteContext writeContext) {
        return writeContext.tableStorage().list(HoodieTableMetaClient.AUXILIARYFOLDER_NAME).stream()
                .filter(entry -> FLINK_JOB_FILES.stream().anyMatch(entry.name()::startsWith))
                .map(StorageEntry::modified)
                .map(time -> HoodieInstantTimeGenerator.MILLIS_INSTANT_TIME_FORMATTER.format(
                        time.atZone(ZoneId.systemDefault())))
                .sorted(Comparator.naturalOrder())
                .toList();
    }
}
