package io.prestolakehouse.hudi.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.reader.FileFormat;
import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.hudi.io.Mount;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.partition.Partitioning;
import io.prestolakehouse.hudi.timeline.TableState;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the file slices of a table's wanted partitions into scan tasks, listing partitions only as tasks are taken. */
public final class SlicePlanner extends AbstractIterator<ScanTask> implements AutoCloseable {
    public static final Switch METADATA_TABLE =
            new Switch("hudi_metadata_table_enabled", "List a Hudi table's files from its metadata table");

    private static final Counter PARTITIONS_READ = Counter.of("hudiPartitionsRead");
    private static final Counter PARTITIONS_FROM_METADATA_TABLE = Counter.of("hudiPartitionsFromMetadataTable");
    private static final int PARTITIONS_PER_LOOK_UP = 100;

    private final TableState state;
    private final Mount mount;
    private final RecordedFiles recorded;
    private final Partitioning partitioning;
    private final TableFilter filter;
    private final boolean readOptimized;
    private final QueryContext context;
    private final FileSlicer slicer;
    private final StorageListing storage;
    private final Optional<MetadataTable> metadataTable;
    private final Set<String> recordedButNotSeen;
    private final Iterator<PartitionFiles> listing;
    private Iterator<ScanTask> tasks = Collections.emptyIterator();

    public SlicePlanner(
            TableState state,
            RecordedFiles recorded,
            Partitioning partitioning,
            TableFilter filter,
            boolean readOptimized,
            QueryContext context) {
        this.state = state;
        this.mount = state.timeline().mount();
        this.recorded = recorded;
        this.partitioning = partitioning;
        this.filter = filter;
        this.readOptimized = readOptimized;
        this.context = context;
        this.slicer = new FileSlicer(state, recorded);
        this.recordedButNotSeen = recorded.partitions().stream()
                .filter(this::isWanted)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        this.storage = new StorageListing(
                mount,
                directory -> partitioning.mayMatchBelow(directory, filter),
                partitioning.isPartitioned(),
                context);
        this.metadataTable = context.isOn(METADATA_TABLE) ? MetadataTable.open(state.timeline()) : Optional.empty();
        this.listing = metadataTable
                .flatMap(this::listingFrom)
                .orElseGet(() -> Iterators.filter(storage, partition -> isWanted(partition.path())));
    }

    @Override
    protected @Nullable ScanTask computeNext() {
        while (!tasks.hasNext()) {
            Optional<List<ScanTask>> next = mount.call(() -> nextPartition().map(this::tasksOf));
            if (next.isEmpty()) {
                return endOfData();
            }
            context.count(PARTITIONS_READ, 1);
            tasks = next.get().iterator();
        }
        return tasks.next();
    }

    @Override
    public void close() {
        metadataTable.ifPresent(MetadataTable::close);
    }

    private boolean isWanted(String partition) {
        return partitioning.mayMatch(partition, filter);
    }

    private Optional<Iterator<PartitionFiles>> listingFrom(MetadataTable table) {
        return table.partitions()
                .filter(partitions -> !partitions.isEmpty()
                        && new HashSet<>(partitions).containsAll(recorded.lastWrittenPartitions()))
                .map(partitions -> Iterators.partition(
                        partitions.stream().filter(this::isWanted).iterator(), PARTITIONS_PER_LOOK_UP))
                .map(batches -> Iterators.concat(Iterators.transform(
                        batches,
                        batch -> table.list(batch)
                                .map(List::iterator)
                                .orElseGet(() -> Iterators.transform(batch.iterator(), storage::list)))));
    }

    /** After the listing come the partitions that only commits know of, whose files are likely to be missing. */
    private Optional<PartitionFiles> nextPartition() {
        Optional<PartitionFiles> next = listing.hasNext()
                ? Optional.of(listing.next())
                : recordedButNotSeen.stream().findFirst().map(storage::list);
        next.ifPresent(partition -> recordedButNotSeen.remove(partition.path()));
        return next;
    }

    private List<ScanTask> tasksOf(PartitionFiles partition) {
        Map<String, FileSlice> groups =
                slicer.slices(partition.path(), partition.lengths().keySet());
        List<FileSlice> slices = groups.values().stream()
                .map(slice -> readOptimized ? new FileSlice(slice.baseFile(), List.of()) : slice)
                .filter(slice -> slice.files().findAny().isPresent())
                .toList();
        Optional<String> missing =
                missingFile(partition, slices).or(() -> missingGroup(partition.path(), groups, fileId -> true));
        if (missing.isPresent()) {
            if (partition.fromStorage()) {
                throw state.missing(missing.get());
            }
            return tasksOf(storage.list(partition.path()));
        }
        context.count(PARTITIONS_FROM_METADATA_TABLE, partition.fromStorage() ? 0 : 1);
        return slices.stream().map(slice -> task(partition, slice)).toList();
    }

    /** By file id, the tasks of just these file groups, as far as they exist in the state. */
    Map<String, ScanTask> tasksOf(PartitionFiles partition, Set<String> fileIds) {
        Map<String, FileSlice> groups =
                slicer.slices(partition.path(), partition.lengths().keySet());
        Map<String, FileSlice> wanted = Maps.filterEntries(
                groups,
                group -> fileIds.contains(group.getKey())
                        && group.getValue().files().findAny().isPresent());
        Optional<String> missing = missingFile(partition, List.copyOf(wanted.values()))
                .or(() -> missingGroup(partition.path(), groups, fileIds::contains));
        if (missing.isPresent()) {
            throw state.missing(missing.get());
        }
        return Map.copyOf(Maps.transformValues(wanted, slice -> task(partition, slice)));
    }

    private Optional<String> missingFile(PartitionFiles partition, List<FileSlice> slices) {
        return slices.stream()
                .flatMap(FileSlice::files)
                .filter(file -> !partition.lengths().containsKey(file.name()))
                .map(file -> "file " + location(partition, file))
                .findFirst();
    }

    private Optional<String> missingGroup(String partition, Map<String, FileSlice> groups, Predicate<String> wanted) {
        RecordedFiles.Partition records = recorded.in(partition);
        return records.existingSince.entrySet().stream()
                .filter(group -> wanted.test(group.getKey()) && !records.replaced.contains(group.getKey()))
                .filter(group -> Stream.ofNullable(groups.get(group.getKey()))
                        .flatMap(FileSlice::files)
                        .noneMatch(file -> file.instant().compareTo(group.getValue()) >= 0))
                .map(group -> "its slice of file group %s in %s".formatted(group.getKey(), mount.location(partition)))
                .findFirst();
    }

    private ScanTask task(PartitionFiles partition, FileSlice slice) {
        GroupFile first = slice.files().findFirst().orElseThrow();
        List<SliceDetails.Log> logs = slice.logs().stream()
                .map(log -> {
                    RecordedFiles.Written written =
                            recorded.in(partition.path()).files.getOrDefault(log.name(), RecordedFiles.Written.UNKNOWN);
                    return new SliceDetails.Log(
                            Mount.child(partition.path(), log.name()), written.length(), written.writers());
                })
                .toList();
        return new ScanTask(
                slice.baseFile().map(base -> dataFile(partition, base)),
                Map.of(Field.PATH.id(), Value.of(location(partition, first))),
                partitioning.droppedValues(partition.path()),
                logs.isEmpty(),
                Json.write(new SliceDetails(first.instant(), logs)));
    }

    private DataFile dataFile(PartitionFiles partition, GroupFile file) {
        String location = location(partition, file);
        FileFormat format = switch (file.extension()) {
            case "parquet" -> FileFormat.PARQUET;
            case "orc" -> FileFormat.ORC;
            case "hfile" -> FileFormat.OWN;
            default -> throw mount.unsupported("its base file %s is not Parquet, ORC or HFile".formatted(location));
        };
        return new DataFile(
                location, format, requireNonNull(partition.lengths().get(file.name())), OptionalLong.empty());
    }

    private String location(PartitionFiles partition, GroupFile file) {
        return mount.location(Mount.child(partition.path(), file.name()));
    }
}
