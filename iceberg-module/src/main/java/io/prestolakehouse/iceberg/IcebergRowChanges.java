package io.prestolakehouse.iceberg;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.LongArrayBlock;
import com.facebook.presto.common.block.RowBlock;
import io.prestolakehouse.core.Json;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.scan.DerivedColumn;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.scan.RowFilter;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.Blocks;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.FieldMapping;
import io.prestolakehouse.core.schema.Value;
import io.prestolakehouse.iceberg.deletes.DeleteLoader;
import io.prestolakehouse.iceberg.deletes.DeletedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataColumns;

/** Iceberg's part in reading a task on a worker: its deletes, and the columns that no file holds as they are. */
public final class IcebergRowChanges implements RowChanges {
    private final FieldMapping mapping;
    private final ScanTask task;
    private final TaskDetails details;
    private final boolean showsDeletedRows;
    private final DeleteLoader deletes;
    private final Optional<DeleteLoader> laterDeletes;
    private final List<RowFilter> extraFilters = new ArrayList<>();

    public IcebergRowChanges(
            DataFiles files, String scanDetails, ScanTask task, List<Field> columns, QueryContext context) {
        this.mapping = Json.read(scanDetails, FieldMapping.class);
        this.task = task;
        this.details = Json.read(task.details(), TaskDetails.class);
        // A statement that changes rows asks for their positions, and must never get hold of a deleted one.
        this.showsDeletedRows =
                (columns.contains(HiddenColumns.DELETED) || columns.contains(HiddenColumns.DELETE_FILE_PATH))
                        && !columns.contains(Field.ROW_POSITION);
        this.deletes = new DeleteLoader(
                files,
                mapping,
                details.deletes(),
                showsDeletedRows && columns.contains(HiddenColumns.DELETE_FILE_PATH),
                context);
        this.laterDeletes =
                details.laterDeletes().map(later -> new DeleteLoader(files, mapping, later, false, context));
    }

    public void alsoApply(RowFilter filter) {
        extraFilters.add(filter);
    }

    @Override
    public boolean loadMore() {
        return deletes.loadMore() || laterDeletes.map(DeleteLoader::loadMore).orElse(false);
    }

    @Override
    public FieldMapping baseFileMapping() {
        return mapping;
    }

    @Override
    public List<RowFilter> rowFilters() {
        List<RowFilter> filters = new ArrayList<>(extraFilters);
        if (!showsDeletedRows) {
            deletes.loaded().forEach(loaded -> filters.add(loaded.filter()));
        }
        laterDeletes.ifPresent(later -> filters.add(new DeletedRows(later.loaded())));
        return filters;
    }

    @Override
    public Optional<DerivedColumn> derivedColumn(Field column) {
        if (column.equals(HiddenColumns.DELETED) || column.equals(HiddenColumns.DELETE_FILE_PATH)) {
            DeletedRows deleted = new DeletedRows(showsDeletedRows ? deletes.loaded() : List.of());
            return Optional.of(new DerivedColumn(
                    deleted.columns(), column.equals(HiddenColumns.DELETED) ? deleted::flags : deleted::deleteFiles));
        }
        if (column.equals(HiddenColumns.ROW_ID)) {
            return Optional.of(lineage(
                    IcebergTypes.toField(MetadataColumns.ROW_ID),
                    position -> details.firstRowId().orElseThrow() + position));
        }
        if (column.equals(HiddenColumns.LAST_UPDATED_SEQUENCE_NUMBER)) {
            Value sequenceNumber = requireNonNull(task.constants().get(HiddenColumns.DATA_SEQUENCE_NUMBER.id()));
            return Optional.of(lineage(
                    IcebergTypes.toField(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER),
                    position -> ((Value.OfLong) sequenceNumber).value()));
        }
        if (column.id() == Changelog.ROW_DATA_ID) {
            List<Field> fields = column.type().children();
            return Optional.of(new DerivedColumn(
                    fields,
                    page -> RowBlock.fromFieldBlocks(
                            page.getPositionCount(),
                            Optional.empty(),
                            IntStream.range(0, fields.size())
                                    .mapToObj(page::getBlock)
                                    .toArray(Block[]::new))));
        }
        return Optional.empty();
    }

    @Override
    public Optional<AddedRows> addedRows() {
        return Optional.empty();
    }

    @Override
    public long retainedBytes() {
        return deletes.retainedBytes()
                + laterDeletes.map(DeleteLoader::retainedBytes).orElse(0L);
    }

    @Override
    public void close() {
        deletes.close();
        laterDeletes.ifPresent(DeleteLoader::close);
    }

    /** A row that was copied from another file stores its lineage; a new one inherits it from its file's metadata. */
    private DerivedColumn lineage(Field stored, LongUnaryOperator inherited) {
        if (details.firstRowId().isEmpty()) {
            Block onlyNull = Blocks.single(DataType.LONG, Value.ofNull());
            return new DerivedColumn(List.of(), page -> Blocks.repeat(onlyNull, page.getPositionCount()));
        }
        return new DerivedColumn(List.of(stored, Field.ROW_POSITION), page -> {
            Block own = page.getBlock(0);
            long[] values = new long[page.getPositionCount()];
            Arrays.setAll(
                    values,
                    row -> own.isNull(row)
                            ? inherited.applyAsLong(page.getBlock(1).getLong(row))
                            : own.getLong(row));
            return new LongArrayBlock(values.length, Optional.empty(), values);
        });
    }
}
