package io.prestolakehouse.hudi.inspect;

import static io.prestolakehouse.spi.schema.DataType.LONG;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.hudi.avro.AvroRecords;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.partition.HudiPartitioning;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.schema.TableSchema;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.runtime.inspect.CommonTables;
import io.prestolakehouse.runtime.inspect.PartitionsTable;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.statistics.ColumnFacts;
import io.prestolakehouse.spi.statistics.FileSummary;
import io.prestolakehouse.spi.storage.Location;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.jspecify.annotations.Nullable;

/** {@code $files}, {@code $delete_files} and {@code $partitions}: the base files and logs that a snapshot reads. */
public final class HudiFileTables {
    private final TableState state;
    private final HudiTableStorage tableStorage;
    private final TableSchema schema;
    private final Snapshot snapshot;
    private final DataFiles files;
    private final QueryContext context;
    private final HudiPartitioning partitioning;

    private record GroupFile(
            String partition,
            Location location,
            String format,
            long bytes,
            OptionalLong rows,
            Function<Field, ColumnFacts> columns) {}

    public HudiFileTables(
            TableState state, TableSchema schema, Snapshot snapshot, DataFiles files, QueryContext context) {
        this.state = state;
        this.tableStorage = state.timeline().tableStorage();
        this.schema = schema;
        this.snapshot = snapshot;
        this.files = files;
        this.context = context;
        this.partitioning = HudiPartitioning.of(state.timeline().config(), schema.columns());
    }

    public MetadataTable files() {
        return CommonTables.files(() -> groupFiles().map(this::row));
    }

    /** The logs, which hold the deletes and the updates. */
    public MetadataTable deleteFiles() {
        return CommonTables.deleteFiles(() -> {
            Map<Location, Long> written = writtenRecords();
            return ofEachSlice(task -> Lists.transform(
                    logsOf(task, written),
                    log -> new CommonTables.DeleteFileRow(
                            new CommonTables.ContentFileRow(null, row(log), null),
                            task.baseFile().map(DataFile::location).orElse(null))));
        });
    }

    private CommonTables.FileRow row(GroupFile file) {
        return new CommonTables.FileRow(
                file.location(),
                file.format(),
                file.rows().isPresent() ? file.rows().getAsLong() : null,
                file.bytes(),
                metrics(file),
                null,
                null);
    }

    public MetadataTable partitions() {
        return PartitionsTable.of(
                partitioning.keys(),
                schema.dataColumns(),
                () -> groupFiles()
                        .map(file -> new PartitionsTable.File(
                                partitioning.keyValues(file.partition()), file.rows(), file.bytes(), file.columns())));
    }

    private Stream<GroupFile> groupFiles() {

        Map<Location, Long> written = writtenRecords();
        return ofEachSlice(task -> filesOf(task, written));
    }

    private <T> Stream<T> ofEachSlice(Function<ScanTask, List<T>> rows) {
        Stream<ScanTask> tasks = snapshot.plan(TableFilter.ALL_ROWS, context);
        return Streams.stream(Iterators.concat(Iterators.transform(
                        tasks.iterator(), task -> rows.apply(task).iterator())))
                .onClose(tasks::close);
    }

    /** By the file's location, for the commits that are known. Before table version 8, several may append to one log. */
    private Map<Location, Long> writtenRecords() {
        Map<Location, Long> records = new HashMap<>();
        for (Commit commit : state.commits()) {
            if (!commit.archived()) {
                for (HoodieWriteStat write : state.timeline().metadata(commit).getWriteStats()) {
                    if (write.getPath() != null) {
                        records.merge(tableStorage.location(write.getPath()), write.getNumWrites(), Long::sum);
                    }
                }
            }
        }
        return records;
    }

    private List<GroupFile> filesOf(ScanTask task, Map<Location, Long> written) {
        Location path = SliceFiles.location(task);
        String partition = tableStorage.directoryOf(path);
        List<GroupFile> found = new ArrayList<>();
        task.baseFile().ifPresent(base -> {
            Optional<FileSummary> footer =
                    tableStorage.call("file " + base.location() + ": ", () -> files.summary(base, context));
            // A footer's columns go by name, which under schema-on-read may be another column's by now.
            Function<Field, ColumnFacts> columns = footer.filter(any -> !schema.usesIds())
                    .map(FileSummary::columns)
                    .orElse(column -> ColumnFacts.UNKNOWN);
            found.add(new GroupFile(
                    partition,
                    base.location(),
                    base.format() == FileFormat.OWN ? "HFILE" : base.format().name(),
                    base.length(),
                    footer.map(summary -> OptionalLong.of(summary.rows())).orElseGet(() -> recorded(path, written)),
                    columns));
        });
        found.addAll(logsOf(task, written));
        return found;
    }

    private static OptionalLong recorded(Location file, Map<Location, Long> written) {
        return Stream.ofNullable(written.get(file)).mapToLong(Long::longValue).findAny();
    }

    private List<GroupFile> logsOf(ScanTask task, Map<Location, Long> written) {
        String partition = tableStorage.directoryOf(SliceFiles.location(task));
        List<GroupFile> found = new ArrayList<>();
        for (SliceDetails.Log log : SliceDetails.of(task).logs()) {
            Location location = tableStorage.location(log.path());
            long bytes = log.committedLength() > 0
                    ? log.committedLength()
                    : tableStorage
                            .stat(log.path())
                            .orElseThrow(() -> state.missing("file " + location))
                            .length();
            found.add(new GroupFile(
                    partition,
                    location,
                    "HOODIE_LOG",
                    bytes,
                    recorded(location, written),
                    column -> ColumnFacts.UNKNOWN));
        }
        return found;
    }

    /** Columns are numbered from 1, in the table's order. */
    private CommonTables.ColumnMetrics metrics(GroupFile file) {
        Map<Integer, Long> values = new TreeMap<>();
        Map<Integer, Long> nulls = new TreeMap<>();
        Map<Integer, @Nullable String> lower = new TreeMap<>();
        Map<Integer, @Nullable String> upper = new TreeMap<>();
        List<Field> columns = schema.columns().fields();
        for (int index = 0; index < columns.size(); index++) {
            int number = index + 1;
            DataType type = columns.get(index).type();
            ColumnFacts facts = file.columns().apply(columns.get(index));
            facts.nulls().ifPresent(count -> {
                nulls.put(number, count);
                values.put(number, file.rows().orElseThrow());
            });
            facts.min().flatMap(bound -> text(type, bound)).ifPresent(text -> lower.put(number, text));
            facts.max().flatMap(bound -> text(type, bound)).ifPresent(text -> upper.put(number, text));
        }
        return values.isEmpty() && lower.isEmpty()
                ? CommonTables.ColumnMetrics.UNKNOWN
                : new CommonTables.ColumnMetrics(null, values, nulls, null, lower, upper);
    }

    /** Empty for times and binary values. */
    private static Optional<String> text(DataType type, Value bound) {
        if (type instanceof DataType.Decimal decimal) {
            return Optional.of(AvroRecords.decimal(decimal, bound).toPlainString());
        }
        if (!(type instanceof DataType.Primitive primitive)) {
            return Optional.empty();
        }
        return Optional.<Object>ofNullable(
                        switch (primitive.kind()) {
                            case BOOLEAN -> ((Value.OfLong) bound).value() != 0;
                            case INTEGER, LONG -> ((Value.OfLong) bound).value();
                            case FLOAT -> Float.toString((float) ((Value.OfDouble) bound).value());
                            case DOUBLE -> ((Value.OfDouble) bound).value();
                            case DATE -> LocalDate.ofEpochDay(((Value.OfLong) bound).value());
                            case STRING -> ((Value.OfBytes) bound).value().toStringUtf8();
                            case BINARY, UUID, VARIANT, UNKNOWN -> null;
                        })
                .map(Object::toString);
    }
}
