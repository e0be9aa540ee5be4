package io.prestolakehouse.iceberg.relocate;

import com.google.common.io.CountingOutputStream;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Copies manifests and their lists record by record. Iceberg's own writers would settle what an entry inherits, and
 * assign row ids anew.
 */
final class AvroRecords {
    private AvroRecords() {}

    /** Returns the length of the copy, which has the same schema and header. */
    static long copy(InputFile source, Location target, Storage storage, Consumer<GenericRecord> change) {
        try (DataFileStream<GenericRecord> records =
                        new DataFileStream<>(source.newStream(), new GenericDatumReader<>());
                CountingOutputStream output = new CountingOutputStream(storage.create(target));
                DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            records.getMetaKeys().stream()
                    .filter(key -> !DataFileWriter.isReservedMeta(key))
                    .forEach(key -> writer.setMeta(key, records.getMeta(key)));
            writer.setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL))
                    .create(records.getSchema(), output);
            for (GenericRecord record : records) {
                change.accept(record);
                writer.append(record);
            }
            writer.flush();
            return output.getCount();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Optional<Object> get(GenericRecord record, Types.NestedField field) {
        return find(record, field).map(found -> record.get(found.pos()));
    }

    static String text(GenericRecord record, Types.NestedField field) {
        return get(record, field).orElseThrow().toString();
    }

    /** Does nothing if the file's schema lacks the field. */
    static void set(GenericRecord record, Types.NestedField field, @Nullable Object value) {
        find(record, field).ifPresent(found -> record.put(found.pos(), value));
    }

    /** Iceberg stores a map with numbers for keys as a list of pairs. */
    static void setMap(GenericRecord record, Types.NestedField field, @Nullable Map<Integer, ?> map) {
        find(record, field).ifPresent(found -> {
            Schema list = found.schema().isUnion()
                    ? found.schema().getTypes().stream()
                            .filter(type -> !type.isNullable())
                            .findFirst()
                            .orElseThrow()
                    : found.schema();
            List<GenericRecord> pairs = new ArrayList<>();
            if (map != null) {
                map.forEach((key, value) -> {
                    GenericRecord pair = new GenericData.Record(list.getElementType());
                    pair.put(0, key);
                    pair.put(1, value);
                    pairs.add(pair);
                });
            }
            record.put(found.pos(), pairs);
        });
    }

    private static Optional<Schema.Field> find(GenericRecord record, Types.NestedField field) {
        return Optional.ofNullable(record.getSchema().getField(field.name()));
    }
}
