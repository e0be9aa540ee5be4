package io.prestolakehouse.hudi.merge;

import com.facebook.presto.common.Page;
import com.google.common.collect.Lists;
import io.prestolakehouse.files.avro.AvroBlocks;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.hudi.avro.AvroRecords;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.ColumnBounds;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.statistics.ColumnFacts;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.util.collection.ClosableIterator;

/** Tests the values that a slice's files hold in a few columns, without merging them. Safe to call from any thread. */
public final class WrittenValues {
    private final HudiTableStorage tableStorage;
    private final DataFiles files;

    private final ScanDetails scan;

    /** Says whether all the values of a column that lie within some bounds are as they should be. */
    public interface Test {
        boolean passes(Field column, ColumnBounds values);
    }

    public WrittenValues(HudiTableStorage tableStorage, DataFiles files, ScanDetails scan) {
        this.tableStorage = tableStorage;
        this.files = files;

        this.scan = scan;
    }

    /** Whether every row of the task's base file passes, if it has one. The footer often spares reading them. */
    public boolean allInBaseFile(ScanTask task, List<Field> columns, Test test, QueryContext context) {
        if (task.baseFile().isEmpty() || footerShows(task.baseFile().get(), columns, test, context)) {
            return true;
        }
        Runs runs = new Runs(columns, test);
        try (BaseFile base = new BaseFile(
                        tableStorage, files, request(task, columns, context), scan, SliceDetails.of(task));
                PageStream pages = base.read(task.baseFile().get(), columns, List.of())) {
            for (Optional<Page> page = pages.next(); page.isPresent(); page = pages.next()) {
                Cancellation.check();
                Page rows = page.get().getLoadedPage();
                for (int row = 0; row < rows.getPositionCount(); row++) {
                    for (int index = 0; index < columns.size(); index++) {
                        if (!runs.pass(index, Blocks.read(columns.get(index).type(), rows.getBlock(index), row))) {
                            return false;
                        }
                    }
                }
            }
        }
        return true;
    }

    /** Whether every committed record of the task's logs passes, in the columns that it sets. */
    public boolean allInLogs(ScanTask task, List<Field> columns, Test test, QueryContext context) {
        SliceDetails slice = SliceDetails.of(task);
        if (slice.logs().isEmpty()) {
            return true;
        }
        MergeContext merge = new MergeContext(tableStorage, scan.rules().config(), Optional.empty());
        Deque<HoodieLogBlock> blocks = LogBlocks.find(
                tableStorage, merge, slice.logs(), slice.visible().orElse(scan.visible()));
        HoodieSchema whole = HoodieSchema.parse(scan.schema().avro());
        List<Field> fields = merge
                .useSchema(
                        whole,
                        AvroRecords.withFields(whole, Lists.transform(columns, Field::name)::contains),
                        scan.schema().columns())
                .toAvroSchema()
                .getFields()
                .stream()
                .map(field -> scan.schema().column(field.name()))
                .toList();
        BlockRecords reader = new BlockRecords(
                tableStorage, files, request(task, columns, context), merge, scan.schema(), fields, count -> {});
        Runs runs = new Runs(columns, test);
        for (HoodieLogBlock block = blocks.poll(); block != null; block = blocks.poll()) {
            Cancellation.check();
            if (block instanceof HoodieDataBlock data && !allInBlock(reader, data, columns, runs)) {
                return false;
            }
        }
        return true;
    }

    private static boolean allInBlock(BlockRecords reader, HoodieDataBlock block, List<Field> columns, Runs runs) {
        try (ClosableIterator<IndexedRecord> records = reader.read(block).getLeft()) {
            while (records.hasNext()) {
                IndexedRecord record = records.next();
                for (int index = 0; index < columns.size(); index++) {
                    Field column = columns.get(index);
                    Schema.Field set = record.getSchema().getField(column.name());
                    if (set != null && !runs.pass(index, AvroBlocks.value(column.type(), record.get(set.pos())))) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    /** A footer goes by names, and under schema-on-read a name may have been another column's. */
    public boolean footerShows(DataFile file, List<Field> columns, Test test, QueryContext context) {
        return !scan.schema().usesIds()
                && files.summary(file, context)
                        .filter(summary -> columns.stream().allMatch(column -> {
                            ColumnFacts facts = summary.column(column);
                            return test.passes(
                                    column,
                                    new ColumnBounds(
                                            facts.min(),
                                            facts.max(),
                                            facts.nulls().orElse(1) > 0,
                                            !facts.isAllNull(summary.rows()),
                                            facts.mayHaveNaN()));
                        }))
                        .isPresent();
    }

    private SliceRequest request(ScanTask task, List<Field> columns, QueryContext context) {
        return new SliceRequest(tableStorage.table(), task, columns, context);
    }

    /** Tests a value once for each run of it. */
    private static final class Runs {
        private final List<Field> columns;
        private final Test test;
        private final Value[] last;

        Runs(List<Field> columns, Test test) {
            this.columns = columns;
            this.test = test;
            this.last = new Value[columns.size()];
        }

        boolean pass(int column, Value value) {
            if (value.equals(last[column])) {
                return true;
            }
            // A reader may use the bytes again for its next value.
            last[column] = value instanceof Value.OfBytes bytes ? Value.decode(bytes.encode()) : value;
            boolean isNull = value instanceof Value.Null;
            Optional<Value> bound = isNull ? Optional.empty() : Optional.of(value);
            return test.passes(columns.get(column), new ColumnBounds(bound, bound, isNull, !isNull, false));
        }
    }
}
