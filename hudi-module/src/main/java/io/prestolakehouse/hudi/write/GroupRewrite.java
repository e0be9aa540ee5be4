package io.prestolakehouse.hudi.write;

import com.facebook.presto.common.Page;
import com.google.common.collect.Lists;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.storage.Abandonable;
import io.prestolakehouse.core.writer.Column;
import io.prestolakehouse.core.writer.FileEncoder;
import io.prestolakehouse.core.writer.FileOutput;
import io.prestolakehouse.hudi.commit.KeyRuns;
import io.prestolakehouse.hudi.commit.NewFile;
import io.prestolakehouse.hudi.commit.SliceReader;
import io.prestolakehouse.hudi.plan.SliceFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hudi.common.model.IOType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A file group's next base file: the rows that stay, with their commit times, and then the new ones. It may be empty. */
final class GroupRewrite implements GroupWriter {
    private final WriterFiles files;
    private final SliceReader reader;
    private final ScanTask slice;
    private final String partition;
    private final String name;
    private final OutputStream stream;
    private final FileOutput output;
    private final FileEncoder encoder;
    private final Roaring64NavigableMap removedPositions = new Roaring64NavigableMap();
    /** The rows of logs have no positions, and each has a key of its own. */
    private final Set<String> removedFromLogs = new HashSet<>();

    private long rows;
    private boolean copied;
    private boolean finished;

    GroupRewrite(WriterFiles files, SliceReader reader, ScanTask slice) throws IOException {
        this.files = files;
        this.reader = reader;
        this.slice = slice;
        this.partition = files.target().partitionOf(slice);
        String fileName = files.baseFileName(SliceFiles.fileId(slice));
        this.name = fileName;
        this.stream = files.target().services().storage().create(files.announce(partition, name, IOType.MERGE));
        this.output = new FileOutput(stream);
        this.encoder = new BaseFileEncoding(files.schema(), () -> fileName).open(output);
    }

    @Override
    public void remove(Page entries) {
        for (int row = 0; row < entries.getPositionCount(); row++) {
            long position = entries.getBlock(Entries.POSITION).getLong(row);
            if (position == SliceReader.LOGGED) {
                removedFromLogs.add(
                        KeyRuns.text(entries.getBlock(Entries.KEY), row).toStringUtf8());
            } else {
                removedPositions.addLong(position);
            }
        }
    }

    @Override
    public void add(Page added) {
        copyOtherRows();
        write(added);
    }

    @Override
    public void finish(NewFile.Counts counts) throws IOException {
        copyOtherRows();
        encoder.finish();
        stream.close();
        finished = true;
        files.finished(partition, name, output.position(), rows, counts, Optional.of(slice));
    }

    @Override
    public void close() throws IOException {
        if (!finished) {
            Abandonable.abandonOrClose(stream);
        }
    }

    private void copyOtherRows() {
        if (copied) {
            return;
        }
        copied = true;
        List<Field> columns =
                reader.columns(Lists.transform(files.schema().struct().fields(), Field::name));
        reader.read(slice, columns, page -> {
            int[] kept = IntStream.range(0, page.getPositionCount())
                    .filter(row -> {
                        long position = page.getBlock(columns.size()).getLong(row);
                        return position == SliceReader.LOGGED
                                ? !removedFromLogs.contains(KeyRuns.text(page.getBlock(FileSchema.RECORD_KEY), row)
                                        .toStringUtf8())
                                : !removedPositions.contains(position);
                    })
                    .toArray();
            Page all = page.dropColumn(columns.size());
            write(kept.length == all.getPositionCount() ? all : all.copyPositions(kept, 0, kept.length));
        });
    }

    private void write(Page page) {
        try {
            for (int start = 0; start < page.getPositionCount(); start += FileEncoder.MAX_ROWS) {
                int count = Math.min(FileEncoder.MAX_ROWS, page.getPositionCount() - start);
                encoder.write(Column.of(files.schema().struct(), page.getRegion(start, count)), count);
                if (encoder.bufferedBytes() > 2 * files.target().services().memoryShare()) {
                    encoder.flush();
                }
            }
            rows += page.getPositionCount();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
