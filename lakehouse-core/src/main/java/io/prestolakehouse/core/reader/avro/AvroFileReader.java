package io.prestolakehouse.core.reader.avro;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.AbstractIterator;
import io.prestolakehouse.core.reader.BatchReader;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.reader.FileReader;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.storage.StorageInput;
import io.prestolakehouse.core.storage.StorageInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** An Avro data file. Its blocks do not say where their rows stand in the file, so it is read whole, from offset 0. */
public final class AvroFileReader implements FileReader {
    private final StorageInput input;
    private final GenericDatumReader<IndexedRecord> decoder = new GenericDatumReader<>();
    private final DataFileReader<IndexedRecord> file;

    private AvroFileReader(StorageInput input) throws IOException {
        this.input = input;
        this.file = new DataFileReader<>(new Seekable(new StorageInputStream(input)), decoder);
    }

    /** The reader owns the input. */
    public static FileReader open(StorageInput input) {
        try {
            return new AvroFileReader(input);
        } catch (IOException e) {
            input.close();
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            input.close();
            throw e;
        }
    }

    @Override
    public DataType.Struct schema() {
        return AvroSchemas.toStruct(file.getSchema());
    }

    @Override
    public OptionalLong rowCount() {
        return OptionalLong.empty();
    }

    @Override
    public BatchReader read(List<Column> columns, ByteRange range) {
        Schema whole = file.getSchema();
        Set<String> wanted =
                columns.stream().map(column -> column.field().name()).collect(Collectors.toSet());
        List<Schema.Field> fields = whole.getFields().stream()
                .filter(field -> wanted.contains(field.name()))
                .map(field -> new Schema.Field(field.name(), field.schema()))
                .toList();
        decoder.setExpected(Schema.createRecord(whole.getName(), null, whole.getNamespace(), false, fields));
        return new AvroBatchReader(columns, range.contains(0) ? new Records() : Collections.emptyIterator());
    }

    @Override
    public void close() {
        input.close();
    }

    private final class Records extends AbstractIterator<IndexedRecord> {
        @Override
        protected @Nullable IndexedRecord computeNext() {
            if (file.hasNext()) {
                return file.next();
            }
            // Avro takes a file that ends inside a block for one that has no more rows.
            checkState(file.previousSync() == input.length(), "it ends inside a block");
            return endOfData();
        }
    }

    private record Seekable(StorageInputStream stream) implements SeekableInput {
        @Override
        public void seek(long position) throws IOException {
            stream.seek(position);
        }

        @Override
        public long tell() {
            return stream.position();
        }

        @Override
        public long length() {
            return stream.length();
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            return stream.read(target, offset, length);
        }

        @Override
        public void close() {
            stream.close();
        }
    }
}
