package io.prestolakehouse.iceberg.deletes;

import static com.google.common.base.Preconditions.checkState;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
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
import io.prestolakehouse.core.scan.RowChanges;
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
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.jspecify.annotations.Nullable;

/** Reads the deletes of one data file on a worker, a batch at a time, into filters for its rows. */
public final class DeleteLoader implements RowChanges {
    private static final Field FILE_PATH = IcebergTypes.toField(MetadataColumns.DELETE_FILE_PATH);
    private static final Field POSITION = IcebergTypes.toField(MetadataColumns.DELETE_FILE_POS);
    private static final FieldMapping POSITION_FILE_MAPPING =
            new FieldMapping(true, FieldMapping.entries(new DataType.Struct(List.of(FILE_PATH, POSITION))));
    private static final Counter DELETE_FILES_OPENED = Counter.of("deleteFilesOpened");

    private final DataFiles files;
    private final FieldMapping mapping;
    private final String recordedPath;
    private final QueryContext context;
    private final DroppedPositions positions = new DroppedPositions();
    private final List<DeletedKeys> keys = new ArrayList<>();
    private final Deque<Source> waiting = new ArrayDeque<>();
    private Optional<Deletes.Vector> vector;
    private @Nullable PageStream current;

    private record Source(DataFile file, ScanRequest request, Consumer<Page> target) {}

    public DeleteLoader(DataFiles files, FieldMapping mapping, Deletes deletes, QueryContext context) {
        this.files = files;
        this.mapping = mapping;
        this.recordedPath = deletes.recordedPath();
        this.context = context;
        this.vector = deletes.vector();
        deletes.positionFiles()
                .forEach(file -> waiting.add(new Source(file, positionsOfThisFile(), this::addPositions)));
        for (Deletes.ByKey group : deletes.equalities()) {
            DeletedKeys deleted = new DeletedKeys(group.keyColumns());
            keys.add(deleted);
            // A key column that a delete file lacks must fail the read, not delete the rows where it is NULL.
            ScanRequest request = ScanRequest.of(
                    group.keyColumns().stream().map(DeleteLoader::required).toList(), mapping);
            group.files().forEach(file -> waiting.add(new Source(file, request, deleted::add)));
        }
    }

    @Override
    public boolean loadMore() {
        vector.ifPresent(this::addVector);
        vector = Optional.empty();
        Source source = waiting.peek();
        if (source == null) {
            return false;
        }
        if (current == null) {
            context.count(DELETE_FILES_OPENED, 1);
            current = files.read(source.file(), source.request(), context);
        }
        Optional<Page> page = current.next();
        if (page.isEmpty()) {
            close();
            waiting.remove();
        } else if (page.get().getPositionCount() > 0) {
            source.target().accept(page.get());
        }
        return true;
    }

    @Override
    public FieldMapping baseFileMapping() {
        return mapping;
    }

    @Override
    public List<RowFilter> rowFilters() {
        List<RowFilter> filters = new ArrayList<>();
        if (!positions.isEmpty()) {
            filters.add(positions);
        }
        filters.addAll(keys);
        return filters;
    }

    @Override
    public Optional<AddedRows> addedRows() {
        return Optional.empty();
    }

    @Override
    public long retainedBytes() {
        return positions.retainedBytes()
                + keys.stream().mapToLong(DeletedKeys::retainedBytes).sum()
                + (current == null ? 0 : current.retainedBytes());
    }

    @Override
    public void close() {
        if (current != null) {
            current.close();
            current = null;
        }
    }

    private ScanRequest positionsOfThisFile() {
        Value path = Value.of(recordedPath);
        TableFilter.Condition thisFile =
                new TableFilter.Condition(FILE_PATH, new ColumnFilter(List.of(ValueRange.closed(path, path)), false));
        return ScanRequest.of(List.of(POSITION), POSITION_FILE_MAPPING)
                .withFilter(new TableFilter(List.of(thisFile)))
                .withRowFilters(List.of(new ConditionFilter(thisFile)));
    }

    private void addPositions(Page page) {
        Block block = page.getBlock(0);
        for (int row = 0; row < page.getPositionCount(); row++) {
            positions.add(block.getLong(row));
        }
    }

    private void addVector(Deletes.Vector source) {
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
