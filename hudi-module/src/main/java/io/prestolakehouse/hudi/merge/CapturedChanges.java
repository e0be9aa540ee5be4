package io.prestolakehouse.hudi.merge;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.BlockBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.prestolakehouse.files.avro.AvroRecordReader;
import io.prestolakehouse.files.avro.AvroSchemas;
import io.prestolakehouse.hudi.avro.RecordConversion;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.schema.TableSchema;
import io.prestolakehouse.runtime.changes.ChangeKind;
import io.prestolakehouse.spi.format.read.DerivedColumn;
import io.prestolakehouse.spi.format.read.RowFilter;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.FieldMapping;
import io.prestolakehouse.spi.schema.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.cdc.HoodieCDCOperation;
import org.apache.hudi.common.table.cdc.HoodieCDCUtils;

/**
 * The changes that a change data capture log names. A task without a base file gives the images of rows that the log
 * holds. One with a base file gives an image that the log lacks: the file's rows that have the logged keys.
 */
public final class CapturedChanges extends ChangedBaseFile {
    private static final int KEYS_PER_STEP = 4096;
    private static final int BYTES_PER_KEY = 128;

    private final HudiTableStorage tableStorage;
    private final SliceRequest request;
    private final TableSchema table;
    private final SliceDetails.Capture capture;
    private final CapturedRecords records;
    private final String source;
    private final Map<Slice, ChangeKind> kinds = new HashMap<>();
    private long keyBytes;

    /** The row before a change, or after it. */
    public enum Image {
        BEFORE,
        AFTER;

        /** Empty if such a change has no such image. */
        private Optional<ChangeKind> kindIn(GenericRecord change) {
            return switch (HoodieCDCOperation.parse(
                    change.get(HoodieCDCUtils.CDC_OPERATION_TYPE).toString())) {
                case INSERT -> Optional.of(ChangeKind.INSERT).filter(kind -> this == AFTER);
                case DELETE -> Optional.of(ChangeKind.DELETE).filter(kind -> this == BEFORE);
                case UPDATE -> Optional.of(this == BEFORE ? ChangeKind.UPDATE_BEFORE : ChangeKind.UPDATE_AFTER);
            };
        }

        private String field() {
            return this == BEFORE ? HoodieCDCUtils.CDC_BEFORE_IMAGE : HoodieCDCUtils.CDC_AFTER_IMAGE;
        }
    }

    public CapturedChanges(
            HudiTableStorage tableStorage,
            SliceRequest request,
            TableSchema table,
            SliceDetails.Capture capture,
            BaseFile base) {
        super(base);
        this.tableStorage = tableStorage;
        this.request = request;
        this.table = table;
        this.capture = capture;
        this.records = new CapturedRecords(tableStorage, capture, request.context());
        this.source = "log file " + tableStorage.location(capture.logs().get(0).path());
    }

    @Override
    public boolean loadMore() {
        return base.loadMore()
                || (request.task().baseFile().isPresent() && tableStorage.call(source + ": ", this::loadKeys));
    }

    @Override
    public List<RowFilter> rowFilters() {
        return List.of(new RowFilter() {
            @Override
            public List<Field> columns() {
                return List.of(keyColumn());
            }

            @Override
            public int select(Page rows, int[] kept) {
                int count = 0;
                for (int row = 0; row < rows.getPositionCount(); row++) {
                    kept[count] = row;
                    count += kindOf(rows, row).isPresent() ? 1 : 0;
                }
                return count;
            }
        });
    }

    @Override
    public Optional<DerivedColumn> derivedColumn(Field column) {
        if (!column.equals(ChangeKind.COLUMN)) {
            return super.derivedColumn(column);
        }
        return Optional.of(new DerivedColumn(List.of(keyColumn()), keys -> {
            BlockBuilder values = Blocks.builder(column.type(), keys.getPositionCount());
            for (int row = 0; row < keys.getPositionCount(); row++) {
                Blocks.write(
                        column.type(),
                        values,
                        kindOf(keys, row).map(ChangeKind::value).orElse(Value.ofNull()));
            }
            return values.build();
        }));
    }

    @Override
    public Optional<AddedRows> addedRows() {
        if (request.task().baseFile().isPresent()) {
            return Optional.empty();
        }
        Set<Integer> wanted = request.columns().stream().map(Field::id).collect(Collectors.toSet());
        List<Field> fields = Stream.concat(
                        table.columns().fields().stream().filter(field -> wanted.contains(field.id())),
                        Stream.of(ChangeKind.COLUMN))
                .toList();
        Schema whole = table.toAvroSchema();
        Schema target = Schema.createRecord(
                "change",
                null,
                null,
                false,
                fields.stream()
                        .map(field -> new Schema.Field(
                                field.name(),
                                field.equals(ChangeKind.COLUMN)
                                        ? Schema.create(Schema.Type.STRING)
                                        : whole.getField(field.name()).schema()))
                        .toList());
        DataType.Struct struct = new DataType.Struct(fields);
        IdentityHashMap<Schema, RecordConversion> conversions = new IdentityHashMap<>();
        Iterator<IndexedRecord> rows = Iterators.concat(Iterators.transform(records, change -> {
            List<IndexedRecord> images = new ArrayList<>();
            for (Image image : capture.images()) {
                Optional<ChangeKind> kind = image.kindIn(change);
                // The delete of a key that the table lacked has no image.
                if (kind.isPresent() && change.get(image.field()) instanceof IndexedRecord logged) {
                    IndexedRecord row = (IndexedRecord) requireNonNull(conversions
                            .computeIfAbsent(logged.getSchema(), written -> conversion(written, target, struct))
                            .convertPresent(logged));
                    row.put(fields.size() - 1, new Utf8(kind.get().text()));
                    images.add(row);
                }
            }
            return images.iterator();
        }));
        return Optional.of(new AddedRows(source, AvroRecordReader.of(target, rows), FieldMapping.byName(struct)));
    }

    @Override
    public long retainedBytes() {
        return base.retainedBytes() + records.retainedBytes() + keyBytes;
    }

    @Override
    public void close() {
        try (base) {
            records.close();
        }
    }

    private RecordConversion conversion(Schema written, Schema target, DataType.Struct fields) {
        FieldMapping mapping = table.mappingAt(capture.instant());
        DataType.Struct known = mapping.identify(AvroSchemas.toStruct(written));
        return RecordConversion.between(
                written, known, target, fields, mapping, request.task().fallbacks());
    }

    private boolean loadKeys() {
        Image image = Iterables.getOnlyElement(capture.images());
        for (int count = 0; count < KEYS_PER_STEP && records.hasNext(); count++) {
            GenericRecord change = records.next();
            image.kindIn(change).ifPresent(kind -> {
                Slice key = Slices.utf8Slice(
                        change.get(HoodieCDCUtils.CDC_RECORD_KEY).toString());
                kinds.put(key, kind);
                keyBytes += BYTES_PER_KEY + key.length();
            });
        }
        return records.hasNext();
    }

    private Optional<ChangeKind> kindOf(Page keys, int row) {
        Block block = keys.getBlock(0);
        return block.isNull(row)
                ? Optional.empty()
                : Optional.ofNullable(kinds.get(block.getSlice(row, 0, block.getSliceLength(row))));
    }

    private Field keyColumn() {
        return table.column(HoodieRecord.RECORD_KEY_METADATA_FIELD);
    }
}
