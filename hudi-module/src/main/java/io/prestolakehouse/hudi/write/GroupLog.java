package io.prestolakehouse.hudi.write;

import static com.google.common.base.Preconditions.checkState;

import com.facebook.presto.common.Page;
import com.google.common.collect.Iterables;
import io.prestolakehouse.hudi.avro.AvroRecords;
import io.prestolakehouse.hudi.context.KeyRuns;
import io.prestolakehouse.hudi.context.NewFile;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.hudi.write.files.FileSchema;
import io.prestolakehouse.hudi.write.files.RepeatedBlocks;
import io.prestolakehouse.hudi.write.files.WriterFiles;
import io.prestolakehouse.spi.format.read.ScanTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.DeleteRecord;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.model.IOType;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.block.HoodieAvroDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDeleteBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.util.collection.Pair;

/** A new log of a file group, with blocks of deleted keys and of whole rows. No log is ever appended to. */
@SuppressWarnings("rawtypes") // Hudi's signatures
final class GroupLog implements GroupWriter {
    /** How many times larger rows are as Avro's objects than in a page, with room for the encoded block. */
    private static final int EXPANSION = 8;

    private static final int BYTES_PER_DELETE = 64;

    private final WriterFiles files;
    private final ScanTask slice;
    private final String partition;
    private final String name;
    private final HoodieLogFormat.Writer log;
    private final List<Pair<DeleteRecord, Long>> deletes = new ArrayList<>();
    private final List<HoodieRecord> records = new ArrayList<>();
    private long bufferedBytes;
    private long rows;
    private boolean closed;

    GroupLog(WriterFiles files, HudiWriteDetails details, ScanTask slice) throws IOException {
        this.files = files;
        this.slice = slice;
        this.partition = files.writeContext().partitionOf(slice);
        boolean ofSlice = details.updates() == HudiWriteDetails.Updates.LOG_OF_SLICE;
        // It takes the place of an earlier log of its transaction.
        List<String> logs = SliceDetails.of(slice).logs().stream()
                .filter(other -> !other.writers().contains(files.instant()))
                .map(SliceDetails.Log::name)
                .toList();
        String instant = ofSlice
                ? files.pendingCompactionOf(slice)
                        .orElseGet(() -> FSUtils.getCommitTime(Iterables.getLast(
                                logs, SliceFiles.location(slice).name())))
                : files.instant();
        int version = 1
                + (ofSlice
                        ? logs.stream()
                                .mapToInt(FSUtils::getFileVersionFromLog)
                                .max()
                                .orElse(0)
                        : 0);
        this.name = FSUtils.makeLogFileName(
                SliceFiles.fileId(slice), HoodieLogFile.DELTA_EXTENSION, instant, version, files.writeToken());
        files.announce(partition, name, ofSlice ? IOType.APPEND : IOType.CREATE);
        HudiTableStorage tableStorage = files.writeContext().tableStorage();
        this.log = HoodieLogFormat.newWriterBuilder()
                .withStorage(tableStorage.hudiStorage())
                .onParentPath(tableStorage.path(partition))
                .withFileId(SliceFiles.fileId(slice))
                .withFileExtension(HoodieLogFile.DELTA_EXTENSION)
                .withInstantTime(instant)
                .withLogVersion(version)
                .withLogWriteToken(files.writeToken())
                .withSizeThreshold(Long.MAX_VALUE)
                .build();
    }

    @Override
    public void remove(Page entries) throws IOException {
        for (int row = 0; row < entries.getPositionCount(); row++) {
            if (KeyEntries.Kind.at(entries, row) == KeyEntries.Kind.DELETE) {
                delete(KeyRuns.text(entries.getBlock(KeyEntries.KEY), row).toStringUtf8());
            }
        }
    }

    void delete(String key) throws IOException {
        // Without an ordering value, a delete always wins.
        deletes.add(Pair.of(DeleteRecord.create(key, partition), HoodieRecordLocation.INVALID_POSITION));
        bufferedBytes += BYTES_PER_DELETE + key.length();
        flushIfFull();
    }

    @Override
    public void add(Page added) throws IOException {
        Page named = added.replaceColumn(FileSchema.FILE_NAME, RepeatedBlocks.repeat(name, added.getPositionCount()));
        for (IndexedRecord record : AvroRecords.records(
                files.schema().avro(), files.schema().struct().fields(), named)) {
            records.add(new HoodieAvroIndexedRecord(record));
        }
        rows += added.getPositionCount();
        bufferedBytes += named.getApproximateLogicalSizeInBytes();
        flushIfFull();
    }

    @Override
    public void finish(NewFile.Counts counts) throws IOException {
        flush();
        long size = log.getCurrentSize();
        checkState(log.getLogFile().getFileName().equals(name), "the log %s exists already", name);
        close();
        files.finished(partition, name, size, rows, counts, Optional.of(slice));
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            log.close();
        }
    }

    private void flushIfFull() throws IOException {
        if (bufferedBytes * EXPANSION > 2 * files.writeContext().services().memoryShare()) {
            flush();
        }
    }

    private void flush() throws IOException {
        Map<HeaderMetadataType, String> header = Map.of(
                HeaderMetadataType.INSTANT_TIME,
                files.instant(),
                HeaderMetadataType.SCHEMA,
                files.schema().avro().toString());
        try {
            if (!deletes.isEmpty()) {
                log.appendBlock(new HoodieDeleteBlock(deletes, new HashMap<>(header)));
            }
            if (!records.isEmpty()) {
                log.appendBlock(new HoodieAvroDataBlock(
                        records, new HashMap<>(header), HoodieRecord.RECORD_KEY_METADATA_FIELD));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
        deletes.clear();
        records.clear();
        bufferedBytes = 0;
    }
}
