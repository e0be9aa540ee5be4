package io.prestolakehouse.iceberg.read;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.LongArrayBlock;
import com.facebook.presto.common.block.RowBlock;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.iceberg.deletes.DeleteIndex;
import io.prestolakehouse.iceberg.deletes.DeleteLoader;
import io.prestolakehouse.iceberg.deletes.DeletedRows;
import io.prestolakehouse.iceberg.deletes.JoinKey;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.metadata.HiddenColumns;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.plan.TaskDetails;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.DeleteFiles;
import io.prestolakehouse.spi.format.read.DerivedColumn;
import io.prestolakehouse.spi.format.read.RowChanges;
import io.prestolakehouse.spi.format.read.RowFilter;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.FieldMapping;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;

/** Iceberg's part in reading a task on a worker: its deletes, and the columns that no file holds as they are. */
public final class IcebergRowChanges implements RowChanges {
    private final FieldMapping mapping;
    private final ScanTask task;
    private final TaskDetails details;
    private final boolean showsDeletedRows;
    /** By the delete file's location where the query asks for that; otherwise there is one for all. */
    private final Map<Location, DeleteLoader> deletes;

    private final Optional<DeleteLoader> laterDeletes;
    private final List<RowFilter> extraFilters = new ArrayList<>();

    public IcebergRowChanges(
            DataFiles files,
            String scanDetails,
            ScanTask task,
            List<Field> columns,
            SharedDeletes shared,
            QueryContext context) {
        this.mapping = Json.read(scanDetails, FieldMapping.class);
        this.task = task;
        this.details = task.details().as(TaskDetails.class);
        this.showsDeletedRows = HiddenColumns.showDeletedRows(columns);
        this.deletes = showsDeletedRows && columns.contains(HiddenColumns.DELETE_FILE_PATH)
                ? DeleteLoader.perDeleteFile(files, mapping, details.deletes(), context)
                : Map.of(
                        DeletedRows.UNNAMED,
                        new DeleteLoader(
                                files,
                                mapping,
                                details.deletes(),
                                shared.indexFor(details.sharing(), context),
                                context));
        this.laterDeletes = details.laterDeletes()
                .map(later -> new DeleteLoader(files, mapping, later, new DeleteIndex(), context));
        details.joinKeys().forEach(key -> key.countOpening(context));
        details.residual().map(ResidualFilter::new).ifPresent(extraFilters::add);
    }

    public void alsoApply(RowFilter filter) {
        extraFilters.add(filter);
    }

    @Override
    public boolean loadMore() {
        return loaders().anyMatch(DeleteLoader::loadMore);
    }

    @Override
    public FieldMapping baseFileMapping() {
        return mapping;
    }

    @Override
    public List<RowFilter> rowFilters() {
        List<RowFilter> filters = new ArrayList<>(extraFilters);
        if (!showsDeletedRows) {
            deletes.values().forEach(loader -> filters.addAll(loader.filters()));
        }
        laterDeletes.ifPresent(later -> filters.add(new DeletedRows(Map.of(DeletedRows.UNNAMED, later))));
        return filters;
    }

    @Override
    public Optional<DerivedColumn> derivedColumn(Field column) {
        if (column.equals(HiddenColumns.DELETED) || column.equals(HiddenColumns.DELETE_FILE_PATH)) {
            DeletedRows deleted = new DeletedRows(showsDeletedRows ? deletes : Map.of());
            return Optional.of(new DerivedColumn(
                    deleted.columns(), column.equals(HiddenColumns.DELETED) ? deleted::flags : deleted::deleteFiles));
        }
        if (column.equals(HiddenColumns.ROW_ID)) {
            return Optional.of(lineage(
                    IcebergTypes.toField(MetadataColumns.ROW_ID),
                    position -> details.firstRowId().orElseThrow() + position));
        }
        if (column.equals(HiddenColumns.LAST_UPDATED_SEQUENCE_NUMBER)) {
            Value sequenceNumber = requireNonNull(task.constants().get(Field.DATA_SEQUENCE_NUMBER.id()));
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
        return details.joinKeys().stream()
                .filter(key -> key.fieldId() == column.id())
                .findFirst()
                .map(JoinKey::column);
    }

    @Override
    public Optional<AddedRows> addedRows() {
        return Optional.empty();
    }

    @Override
    public Optional<DeleteFiles> asDeleteFiles() {
        boolean plain = extraFilters.isEmpty()
                && laterDeletes.isEmpty()
                && details.joinKeys().isEmpty()
                && !showsDeletedRows;
        return plain ? Optional.of(details.deletes().asFiles()) : Optional.empty();
    }

    @Override
    public long retainedBytes() {
        return loaders().mapToLong(DeleteLoader::retainedBytes).sum();
    }

    @Override
    public void close() {
        loaders().forEach(DeleteLoader::close);
    }

    private Stream<DeleteLoader> loaders() {
        return Stream.concat(deletes.values().stream(), laterDeletes.stream());
    }

    /** A row that was copied from another file stores its lineage; a new one inherits it from its file's metadata. */
    private DerivedColumn lineage(Field stored, LongUnaryOperator inherited) {
        if (details.firstRowId().isEmpty()) {
            Block onlyNull = Blocks.single(DataType.LONG, Value.ofNull());
            return new DerivedColumn(List.of(), page -> Blocks.repeat(onlyNull, page.getPositionCount()));
        }
        if (details.firstRowId().getAsLong() == TaskDetails.UNASSIGNED) {
            return new DerivedColumn(List.of(stored), page -> page.getBlock(0));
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
