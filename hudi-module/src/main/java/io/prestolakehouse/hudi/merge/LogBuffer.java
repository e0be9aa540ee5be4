package io.prestolakehouse.hudi.merge;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.DeleteRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.log.KeySpec;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDeleteBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.HoodieReadStats;
import org.apache.hudi.common.table.read.UpdateProcessor;
import org.apache.hudi.common.table.read.buffer.KeyBasedFileGroupRecordBuffer;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.ExternalSpillableMap;
import org.apache.hudi.common.util.collection.Pair;
import org.jspecify.annotations.Nullable;

/**
 * Hudi's buffer of one slice's log records by key or base row position, fed a block at a time and then with those rows of the base file
 * that it names. What does not fit in memory goes to temporary files.
 */
final class LogBuffer extends KeyBasedFileGroupRecordBuffer<IndexedRecord> {
    /** A spilled record's key and file offset stay in memory. */
    private static final int BYTES_PER_SPILLED_RECORD = 256;

    private final BlockRecords blockRecords;
    private final boolean byPosition;

    /** The positions of the records that the present block has yet to give. */
    private Iterator<Long> positions = Collections.emptyIterator();

    /** The records that took the place of base rows. */
    private final ExternalSpillableMap<Serializable, BufferedRecord<IndexedRecord>> merged;

    LogBuffer(MergeContext context, BlockRecords blockRecords, boolean byPosition, String spillDirectory)
            throws IOException {
        super(
                context,
                context.metaClient(),
                context.getMergeMode(),
                context.metaClient().getTableConfig().getPartialUpdateMode(),
                context.properties(),
                context.orderingFields(),
                UpdateProcessor.create(new HoodieReadStats(), context, false, Option.empty(), context.properties()));
        this.blockRecords = blockRecords;
        this.byPosition = byPosition;
        this.merged = initializeRecordsMap(spillDirectory);
    }

    void add(HoodieLogBlock block) throws IOException {
        if (byPosition) {
            positions = block.getRecordPositions().iterator();
        }
        if (block instanceof HoodieDeleteBlock deletes) {
            processDeleteBlock(deletes);
        } else {
            processDataBlock((HoodieDataBlock) block, Option.empty());
        }
    }

    @Override
    public void processNextDataRecord(BufferedRecord<IndexedRecord> record, Serializable key) throws IOException {
        super.processNextDataRecord(record, byPosition ? positions.next() : key);
    }

    @Override
    public void processNextDeletedRecord(DeleteRecord record, Serializable key) {
        super.processNextDeletedRecord(record, byPosition ? positions.next() : key);
    }

    Stream<String> keys() {
        return records.keySet().stream().map(String.class::cast);
    }

    /**
     * Merges a base row with the logs' record for it, and returns whether the row stays in the base file. As in
     * Hudi's reader, that record is used up, so without positions a second base row with the same key stays as it is.
     *
     * @param whole false if the row has only its key and ordering fields
     */
    boolean mergeBaseRow(IndexedRecord row, long position, boolean whole) throws IOException {
        Serializable key = byPosition
                ? Long.valueOf(position)
                : readerContext.getRecordContext().getRecordKey(row, readerSchema);
        BufferedRecord<IndexedRecord> logged = records.remove(key);
        if (logged == null) {
            return true;
        }
        if (!hasNextBaseRecord(row, logged)) {
            return false;
        }
        BufferedRecord<IndexedRecord> result = next();
        if (!whole && result.getRecord() == row) {
            return true;
        }
        merged.put(key, result);
        return false;
    }

    /** The records that replace base rows, then those whose keys no base row has. */
    Iterator<IndexedRecord> addedRows() {
        Iterator<BufferedRecord<IndexedRecord>> inserts = new AbstractIterator<>() {
            @Override
            protected @Nullable BufferedRecord<IndexedRecord> computeNext() {
                return hasNextLogRecord() ? LogBuffer.this.next() : endOfData();
            }
        };
        return Iterators.transform(Iterators.concat(merged.iterator(), inserts), BufferedRecord::getRecord);
    }

    long retainedBytes() {
        return records.getCurrentInMemoryMapSize()
                + merged.getCurrentInMemoryMapSize()
                + spilledRecords() * BYTES_PER_SPILLED_RECORD;
    }

    long spilledRecords() {
        return (long) records.getDiskBasedMapNumEntries() + merged.getDiskBasedMapNumEntries();
    }

    @Override
    public void close() {
        try (merged) {
            super.close();
        }
    }

    @Override
    protected Pair<ClosableIterator<IndexedRecord>, HoodieSchema> getRecordsIterator(
            HoodieDataBlock block, Option<KeySpec> keys) {
        return blockRecords.read(block);
    }
}
