package io.prestolakehouse.hudi.undo;

import static io.prestolakehouse.hudi.write.files.FileSchema.COMMIT_TIME;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.BlockBuilder;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.prestolakehouse.hudi.context.KeyRuns;
import io.prestolakehouse.hudi.context.NewFile;
import io.prestolakehouse.hudi.context.SliceReader;
import io.prestolakehouse.hudi.write.files.FileSchema;
import io.prestolakehouse.hudi.write.files.WriterFiles;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.hudi.common.model.HoodieRecord;

/**
 * Stamps the old rows of one file group that a rollback changes, and counts them. Incremental queries and the checks for
 * conflicts tell a changed row by its stamp. It holds 16 bytes for each row that the group has now.
 */
final class RestoredRows {

    private static final int SEQUENCE_NUMBER = 1;

    private final WriterFiles files;
    private final long[] keys;
    private final long[] versions;
    private long kept;
    private long updates;
    private long inserts;

    /** @param present the group's slice, unless it has been replaced */
    RestoredRows(WriterFiles files, SliceReader reader, Optional<ScanTask> present) {
        this.files = files;
        List<Field> columns = reader.columns(List.of(
                HoodieRecord.COMMIT_TIME_METADATA_FIELD,
                HoodieRecord.COMMIT_SEQNO_METADATA_FIELD,
                HoodieRecord.RECORD_KEY_METADATA_FIELD));
        LongStream.Builder presentKeys = LongStream.builder();
        LongStream.Builder presentVersions = LongStream.builder();
        present.ifPresent(slice -> reader.read(slice, columns, page -> {
            for (int row = 0; row < page.getPositionCount(); row++) {
                presentKeys.add(key(page, row));
                presentVersions.add(version(page, row));
            }
        }));
        this.keys = presentKeys.build().sorted().toArray();
        this.versions = presentVersions.build().sorted().toArray();
    }

    /** The page has all the columns of a file. A row that the group still has keeps its stamp. */
    Page stamp(Page old) {
        int count = old.getPositionCount();
        BlockBuilder times = Blocks.builder(DataType.STRING, count);
        BlockBuilder numbers = Blocks.builder(DataType.STRING, count);
        Value instant = Value.of(files.instant());
        Block newNumbers = files.uniqueTexts(count);
        for (int row = 0; row < count; row++) {
            boolean same =
                    !old.getBlock(COMMIT_TIME).isNull(row) && Arrays.binarySearch(versions, version(old, row)) >= 0;
            if (same) {
                kept++;
            } else if (Arrays.binarySearch(keys, key(old, row)) >= 0) {
                updates++;
            } else {
                inserts++;
            }
            Blocks.write(
                    DataType.STRING,
                    times,
                    same ? Blocks.read(DataType.STRING, old.getBlock(COMMIT_TIME), row) : instant);
            Blocks.write(
                    DataType.STRING,
                    numbers,
                    Blocks.read(DataType.STRING, same ? old.getBlock(SEQUENCE_NUMBER) : newNumbers, row));
        }
        return old.replaceColumn(COMMIT_TIME, times.build()).replaceColumn(SEQUENCE_NUMBER, numbers.build());
    }

    /** Once all old rows have been stamped. */
    NewFile.Counts counts() {
        return new NewFile.Counts(inserts, updates, Math.max(0, keys.length - kept - updates));
    }

    private static long key(Page page, int row) {
        return hash(page, row, FileSchema.RECORD_KEY);
    }

    private static long version(Page page, int row) {
        return hash(page, row, FileSchema.RECORD_KEY, COMMIT_TIME, SEQUENCE_NUMBER);
    }

    private static long hash(Page page, int row, int... channels) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        for (int channel : channels) {
            Block block = page.getBlock(channel);
            byte[] text =
                    block.isNull(row) ? new byte[0] : KeyRuns.text(block, row).getBytes();
            hasher.putInt(text.length).putBytes(text);
        }
        return hasher.hash().asLong();
    }
}
