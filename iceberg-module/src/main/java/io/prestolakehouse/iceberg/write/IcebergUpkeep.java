package io.prestolakehouse.iceberg.write;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.maintenance.IcebergErasure;
import io.prestolakehouse.iceberg.metadata.ContentFiles;
import io.prestolakehouse.iceberg.plan.FileBounds;
import io.prestolakehouse.iceberg.plan.FilePlanner;
import io.prestolakehouse.iceberg.plan.Filters;
import io.prestolakehouse.iceberg.plan.IcebergTaskFactory;
import io.prestolakehouse.iceberg.read.IcebergSnapshot;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.maintain.Erasure;
import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.maintain.Rewrite;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;

/** Lists the live files of a table's main branch for clustering and compaction, and starts a rewrite of them. */
public final class IcebergUpkeep implements Upkeep {
    private static final Pattern TAG = Pattern.compile("(?s).*/[^/]*-order-([0-9a-f]{8})-[^/]*");

    private final IcebergTable table;
    private final Snapshot snapshot;
    /** How many data files each delete file applies to, through any of its entries: removing it removes them all. */
    private final Map<String, Integer> readers = new ConcurrentHashMap<>();
    /** The library's tasks of the files that a caller still holds. */
    private final Map<LiveFile, FileScanTask> tasks = new MapMaker().weakKeys().makeMap();

    /** What its rewrites put into their journals. */
    private final String heading;

    public IcebergUpkeep(IcebergTable table) {
        this(table, "");
    }

    private IcebergUpkeep(IcebergTable table, String heading) {
        this.heading = heading;
        this.table = table;
        this.snapshot = IcebergSnapshot.of(table, TableSelection.CURRENT);
    }

    static String tagged(String writeId, String tag) {
        return writeId + "-order-" + tag;
    }

    @Override
    public Snapshot snapshot() {
        return snapshot;
    }

    /** Walks every partition, to learn which delete files the others still need. */
    @Override
    public Stream<LiveFile> files(TableFilter partitions, List<Field> boundsOf, QueryContext context) {
        TableMetadata metadata = table.metadata();
        if (metadata.currentSnapshot() == null) {
            return Stream.empty();
        }
        readers.clear();
        Set<Location> listed = new HashSet<>();
        IcebergTaskFactory scans = new IcebergTaskFactory(table, snapshot.schema());
        FileBounds bounds = new FileBounds(metadata.schema(), boundsOf);
        Predicate<FileScanTask> wanted = FilePlanner.inPartitions(Expressions.and(
                Filters.forStatistics(partitions, metadata), Filters.forPartitionsOnly(partitions, metadata.schema())));
        SharedDeletes.SharingScope sharing =
                new SharedDeletes.SharingScope(table.identityOf(metadata.currentSnapshot()), true);
        return FilePlanner.plan(
                        table.plannedBy(context),
                        metadata.currentSnapshot(),
                        TableFilter.ALL_ROWS,
                        bounds.columnNames())
                .flatMap(task -> {
                    // Removing a file removes every entry of it, also one that was not read.
                    checkState(
                            listed.add(ContentFiles.location(task.file())),
                            "It lists the file %s twice. Copy it with copy_table",
                            task.file().location());
                    List<DeleteFile> firstSeen = task.deletes().stream()
                            .filter(file -> readers.merge(ContentFiles.identity(file), 1, Integer::sum) == 1)
                            .toList();
                    if (!wanted.test(task)) {
                        return Stream.empty();
                    }
                    LiveFile file = new LiveFile(
                            scans.forQuery(task, sharing, List.of()).withBounds(bounds.of(task.file())),
                            task.spec().specId() + "/" + task.spec().partitionToPath(task.partition()),
                            firstSeen.stream()
                                    .mapToLong(DeleteFile::fileSizeInBytes)
                                    .sum(),
                            OptionalLong.of(firstSeen.stream()
                                    .mapToLong(DeleteFile::recordCount)
                                    .sum()),
                            task.deletes().size(),
                            tag(task));
                    tasks.put(file, task);
                    return Stream.of(file);
                });
    }

    @Override
    public long targetFileBytes() {
        return table.metadata()
                .propertyAsLong(
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                        table.services().config().getTargetFileSize().toBytes());
    }

    @Override
    public Optional<String> ownOrder() {
        return Optional.of(table.metadata().sortOrder())
                .filter(SortOrder::isSorted)
                .map(order -> order.fields().toString());
    }

    @Override
    public Map<String, String> properties() {
        return table.metadata().properties();
    }

    @Override
    public Rewrite rewrite(RewriteKind kind) {
        table.checkWritable();
        return new IcebergRewrite(table, this);
    }

    /** The rows of an earlier partitioning would be spread over the current one's partitions. */
    @Override
    public Predicate<LiveFile> mergeable() {
        return file -> task(file).spec().specId() == table.metadata().defaultSpecId();
    }

    @Override
    public Erasure planErasure(Erasure.Rules rules, QueryContext context) {
        return IcebergErasure.plan(
                new IcebergTable(table.name(), table.metadata(), table.services(), context),
                new IcebergUpkeep(table, IcebergErasure.JOURNAL_HEADING),
                rules);
    }

    String heading() {
        return heading;
    }

    FileScanTask task(LiveFile file) {
        return requireNonNull(tasks.get(file), "the file is of another listing");
    }

    /** The delete files that apply to these data files and to no other. */
    List<DeleteFile> deletesOnlyOf(List<FileScanTask> replaced) {
        return replaced.stream()
                .flatMap(task -> task.deletes().stream())
                .collect(Collectors.groupingBy(ContentFiles::identity))
                .entrySet()
                .stream()
                .filter(uses -> uses.getValue().size() == readers.getOrDefault(uses.getKey(), 0))
                .flatMap(uses -> uses.getValue().stream())
                .toList();
    }

    /** A file of an earlier partitioning is due whatever its order. */
    private Optional<String> tag(FileScanTask task) {
        Matcher name = TAG.matcher(task.file().location());
        return task.spec().specId() == table.metadata().defaultSpecId() && name.matches()
                ? Optional.of(name.group(1))
                : Optional.empty();
    }
}
