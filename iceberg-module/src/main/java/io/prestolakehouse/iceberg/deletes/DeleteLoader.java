package io.prestolakehouse.iceberg.deletes;

import static com.google.common.base.Preconditions.checkState;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.google.common.collect.Lists;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.filter.ColumnFilter;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.filter.ValueRange;
import io.prestolakehouse.core.scan.ConditionFilter;
import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.scan.DroppedPositions;
import io.prestolakehouse.core.scan.PageStream;
import io.prestolakehouse.core.scan.RowFilter;
import io.prestolakehouse.core.scan.ScanRequest;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.FieldMapping;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.core.storage.StorageInput;
import io.prestolakehouse.iceberg.IcebergTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.jspecify.annotations.Nullable;

/** Reads the deletes of one data file, a batch at a time, into filters for its rows. */
public final class DeleteLoader implements AutoCloseable {
    private static final Field FILE_PATH = IcebergTypes.toField(MetadataColumns.DELETE_FILE_PATH);
    private static final Field POSITION = IcebergTypes.toField(MetadataColumns.DELETE_FILE_POS);
    private static final FieldMapping POSITION_FILE_MAPPING =
            new FieldMapping(true, FieldMapping.entries(new DataType.Struct(List.of(FILE_PATH, POSITION))));
    private static final Counter DELETE_FILES_OPENED = Counter.of("deleteFilesOpened");

    private final DataFiles files;
    private final String recordedPath;
    private final QueryContext context;
    private final List<Loaded> loaded = new ArrayList<>();
    private final Deque<BooleanSupplier> waiting = new ArrayDeque<>();
    private @Nullable PageStream current;

    /** A filter, and the first of the delete files that went into it. */
    public record Loaded(String location, RowFilter filter, LongSupplier retainedBytes) {}

    /** Unless {@code apart}, deletes of one kind share a filter, so a row costs the same however many files there are. */
    public DeleteLoader(DataFiles files, FieldMapping mapping, Deletes deletes, boolean apart, QueryContext context) {
        this.files = files;
        this.recordedPath = deletes.recordedPath();
        this.context = context;
        deletes.vector().ifPresent(vector -> {
            DroppedPositions positions = new DroppedPositions();
            loaded.add(new Loaded(vector.location(), positions, positions::retainedBytes));
            waiting.add(() -> readVector(vector, positions));
        });
        for (List<DataFile> group : groups(deletes.positionFiles(), apart)) {
            ScanRequest request = positionsOfThisFile();
            DroppedPositions positions = new DroppedPositions();
            loaded.add(new Loaded(group.get(0).location(), positions, positions::retainedBytes));
            group.forEach(file -> waiting.add(() -> readMore(file, request, page -> addPositions(page, positions))));
        }
        for (Deletes.ByKey byKey : deletes.equalities()) {
            // A key column that a delete file lacks must fail the read, not delete the rows where it is NULL.
            ScanRequest request = ScanRequest.of(
                    byKey.keyColumns().stream().map(DeleteLoader::required).toList(), mapping);
            for (List<DataFile> group : groups(byKey.files(), apart)) {
                DeletedKeys keys = new DeletedKeys(byKey.keyColumns());
                loaded.add(new Loaded(group.get(0).location(), keys, keys::retainedBytes));
                group.forEach(file -> waiting.add(() -> readMore(file, request, keys::add)));
            }
        }
    }

    /** All positions that a file's deletion vector or position deletes name. */
    public static DroppedPositions positionsOf(DataFiles files, Deletes deletes, QueryContext context) {
        Deletes positional = new Deletes(deletes.recordedPath(), deletes.positionFiles(), deletes.vector(), List.of());
        try (DeleteLoader loader = new DeleteLoader(files, POSITION_FILE_MAPPING, positional, false, context)) {
            boolean more = true;
            while (more) {
                more = loader.loadMore();
            }
            DroppedPositions all = new DroppedPositions();
            loader.loaded.forEach(part -> all.addAll((DroppedPositions) part.filter()));
            return all;
        }
    }

    /** Does one step, and returns whether there is more. */
    public boolean loadMore() {
        if (!waiting.isEmpty() && !waiting.element().getAsBoolean()) {
            waiting.remove();
        }
        return !waiting.isEmpty();
    }

    public List<Loaded> loaded() {
        return loaded;
    }

    public long retainedBytes() {
        return loaded.stream()
                        .mapToLong(part -> part.retainedBytes().getAsLong())
                        .sum()
                + (current == null ? 0 : current.retainedBytes());
    }

    @Override
    public void close() {
        if (current != null) {
            current.close();
            current = null;
        }
    }

    private static List<List<DataFile>> groups(List<DataFile> files, boolean apart) {
        return Lists.partition(files, apart ? 1 : Math.max(1, files.size()));
    }

    /** Returns whether the file has more. */
    private boolean readMore(DataFile file, ScanRequest request, Consumer<Page> target) {
        if (current == null) {
            context.count(DELETE_FILES_OPENED, 1);
            current = files.read(file, request, context);
        }
        Optional<Page> page = current.next();
        if (page.isEmpty()) {
            close();
        }
        page.filter(rows -> rows.getPositionCount() > 0).ifPresent(target);
        return page.isPresent();
    }

    private ScanRequest positionsOfThisFile() {
        Value path = Value.of(recordedPath);
        TableFilter.Condition thisFile =
                new TableFilter.Condition(FILE_PATH, new ColumnFilter(List.of(ValueRange.closed(path, path)), false));
        return ScanRequest.of(List.of(POSITION), POSITION_FILE_MAPPING)
                .withFilter(new TableFilter(List.of(thisFile)))
                .withRowFilters(List.of(new ConditionFilter(thisFile)));
    }

    private static void addPositions(Page page, DroppedPositions positions) {
        Block block = page.getBlock(0);
        for (int row = 0; row < page.getPositionCount(); row++) {
            positions.add(block.getLong(row));
        }
    }

    /** Returns that there is no more, since a vector is read in one step. */
    private boolean readVector(Deletes.Vector source, DroppedPositions positions) {
        context.count(DELETE_FILES_OPENED, 1);
        try (StorageInput input = files.openBytes(source.location(), context)) {
            checkState(source.offset() + source.length() <= input.length(), "it ends inside a deletion vector");
            byte[] bytes = new byte[source.length()];
            input.readFully(source.offset(), bytes, 0, bytes.length);
            // The library checks the blob's length, checksum and number of rows against this description.
            DeleteFile description = FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                    .ofPositionDeletes()
                    .withFormat(org.apache.iceberg.FileFormat.PUFFIN)
                    .withPath(source.location())
                    .withFileSizeInBytes(input.length())
                    .withRecordCount(source.deletedRows())
                    .withReferencedDataFile(recordedPath)
                    .withContentOffset(source.offset())
                    .withContentSizeInBytes(source.length())
                    .build();
            PositionDeleteIndex.deserialize(bytes, description).forEach(positions::add);
            return false;
        } catch (RuntimeException e) {
            throw DataFiles.failure(source.location(), e);
        }
    }

    private static Field required(Field field) {
        return Field.of(
                field.id(),
                field.name(),
                field.type()
                        .withChildren(field.type().children().stream()
                                .map(DeleteLoader::required)
                                .toList()),
                true);
    }
}
