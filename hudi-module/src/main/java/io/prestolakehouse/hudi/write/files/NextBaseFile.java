package io.prestolakehouse.hudi.write.files;

import com.facebook.presto.common.Page;
import io.prestolakehouse.files.sort.FlatColumn;
import io.prestolakehouse.files.write.FileEncoder;
import io.prestolakehouse.files.write.FileOutput;
import io.prestolakehouse.hudi.context.NewFile;
import io.prestolakehouse.hudi.plan.SliceFiles;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.storage.Abandonable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hudi.common.model.IOType;

/** The base file that follows a slice in its file group. It may be empty. Closing it before the end abandons it. */
public final class NextBaseFile implements AutoCloseable {
    private final WriterFiles files;
    private final ScanTask slice;
    private final String partition;
    private final String name;
    private final OutputStream stream;
    private final FileOutput output;
    private final FileEncoder encoder;
    private long rows;
    private boolean finished;

    public NextBaseFile(WriterFiles files, ScanTask slice) throws IOException {
        this.files = files;
        this.slice = slice;
        this.partition = files.writeContext().partitionOf(slice);
        String fileName = files.baseFileName(SliceFiles.fileId(slice));
        this.name = fileName;
        this.stream = files.writeContext().storage().create(files.announce(partition, name, IOType.MERGE));
        this.output = new FileOutput(stream);
        this.encoder = new BaseFileEncoding(files.schema(), () -> fileName).open(output);
    }

    /** Deletes all the slice's rows, and keeps its file group. */
    public static void writeEmpty(WriterFiles files, ScanTask slice, long rows) throws IOException {
        try (NextBaseFile file = new NextBaseFile(files, slice)) {
            file.finish(new NewFile.Counts(0, 0, rows));
        }
    }

    /** The page has all the columns of a file. */
    public void write(Page page) {
        try {
            for (int start = 0; start < page.getPositionCount(); start += FileEncoder.MAX_ROWS) {
                int count = Math.min(FileEncoder.MAX_ROWS, page.getPositionCount() - start);
                encoder.write(FlatColumn.of(files.schema().struct(), page.getRegion(start, count)), count);
                if (encoder.bufferedBytes()
                        > 2 * files.writeContext().services().memoryShare()) {
                    encoder.flush();
                }
            }
            rows += page.getPositionCount();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long rows() {
        return rows;
    }

    public long retainedBytes() {
        return finished ? 0 : encoder.bufferedBytes() + encoder.fixedBytes();
    }

    public long writtenBytes() {
        return output.position();
    }

    public void finish(NewFile.Counts counts) throws IOException {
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
}
