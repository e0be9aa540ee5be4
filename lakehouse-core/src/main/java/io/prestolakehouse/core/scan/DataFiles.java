package io.prestolakehouse.core.scan;

import com.google.inject.Inject;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.reader.FileReader;
import io.prestolakehouse.core.reader.avro.AvroFileReader;
import io.prestolakehouse.core.reader.orc.OrcFileReader;
import io.prestolakehouse.core.reader.parquet.ParquetFileReader;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageInput;

/** Opens data and delete files of any encoding as pages, and counts the reading. Safe to call from any thread. */
public final class DataFiles {
    private final Storage storage;

    @Inject
    public DataFiles(Storage storage) {
        this.storage = storage;
    }

    public PageStream read(DataFile file, ScanRequest request, QueryContext context) {
        return read(file, ByteRange.WHOLE_FILE, request, context);
    }

    public PageStream read(DataFile file, ByteRange range, ScanRequest request, QueryContext context) {
        return FileScan.open(file.location(), open(file, context), range, file.rowCount(), request, context);
    }

    /** The file's own schema. */
    public DataType.Struct schema(DataFile file, QueryContext context) {
        try (FileReader reader = open(file, context)) {
            return reader.schema();
        } catch (RuntimeException e) {
            throw FileScan.failure(file.location(), e);
        }
    }

    /** Opens a file that holds no rows, such as a deletion vector's, so that reading it is counted. */
    public StorageInput openBytes(String location, QueryContext context) {
        return new CountedInput(storage.open(location), context);
    }

    private FileReader open(DataFile file, QueryContext context) {
        try {
            StorageInput input = openBytes(file.location(), context);
            return switch (file.format()) {
                case PARQUET -> ParquetFileReader.open(input, context);
                case ORC -> OrcFileReader.open(input, context);
                case AVRO -> AvroFileReader.open(input);
            };
        } catch (RuntimeException e) {
            throw FileScan.failure(file.location(), e);
        }
    }

    private record CountedInput(StorageInput input, QueryContext context) implements StorageInput {
        @Override
        public String location() {
            return input.location();
        }

        @Override
        public long length() {
            return input.length();
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) {
            long start = System.nanoTime();
            input.readFully(position, buffer, offset, length);
            context.count(Counter.READ_TIME, System.nanoTime() - start);
            context.count(Counter.READ_REQUESTS, 1);
            context.count(Counter.BYTES_READ, length);
        }

        @Override
        public void close() {
            input.close();
        }
    }
}
