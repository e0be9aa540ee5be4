package io.prestolakehouse.core.reader.parquet;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.prestolakehouse.core.reader.PlainValues.NULL;
import static io.prestolakehouse.core.reader.parquet.ParquetSamples.pagesOf;
import static io.prestolakehouse.core.reader.parquet.ParquetSamples.rows;
import static io.prestolakehouse.core.reader.parquet.ParquetSamples.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.Lists;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.prestolakehouse.core.reader.MemoryInput;
import io.prestolakehouse.core.reader.RandomScan;
import io.prestolakehouse.core.reader.SampleFile;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bitpacking.BitPackingValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What older and other writers do, and what is refused. */
class ParquetCompatibilityTest {
    private ParquetSamples samples;

    @BeforeEach
    void prepare(@TempDir Path directory) {
        samples = new ParquetSamples(directory);
    }

    @Test
    @SuppressWarnings("deprecation") // only old writers use this encoding
    void readsBitPackedLevelsAndRowsThatSpanPages() throws IOException {
        MessageType schema =
                schema("optional group numbers (LIST) { repeated group list { optional int32 element; } }");
        ColumnDescriptor column = schema.getColumns().get(0);
        List<Map<String, Object>> expected = new ArrayList<>();
        List<List<Integer>> entries = new ArrayList<>();
        for (int row = 0; row < 200; row++) {
            List<Object> list = new ArrayList<>();
            for (int item = 0; item < row % 13 - 1; item++) {
                list.add(item == 2 ? NULL : Value.of(row + item));
                entries.add(List.of(Math.min(item, 1), item == 2 ? 2 : 3, row + item));
            }
            if (list.isEmpty()) {
                entries.add(List.of(0, row % 13, 0));
            }
            expected.add(Map.of("numbers", row % 13 == 0 ? NULL : list));
        }
        SampleFile file = samples.write(schema, pagesOf(1).build(), writer -> {
            writer.startBlock(expected.size());
            writer.startColumn(column, entries.size(), CompressionCodecName.UNCOMPRESSED);
            for (List<List<Integer>> page : Lists.partition(entries, 7)) {
                ValuesWriter repetitions =
                        new BitPackingValuesWriter(1, 64, 1024, HeapByteBufferAllocator.getInstance());
                ValuesWriter definitions =
                        new BitPackingValuesWriter(3, 64, 1024, HeapByteBufferAllocator.getInstance());
                ValuesWriter values = new PlainValuesWriter(64, 1024, HeapByteBufferAllocator.getInstance());
                page.forEach(entry -> repetitions.writeInteger(entry.get(0)));
                page.forEach(entry -> definitions.writeInteger(entry.get(1)));
                page.stream().filter(entry -> entry.get(1) == 3).forEach(entry -> values.writeInteger(entry.get(2)));
                BytesInput bytes = BytesInput.concat(repetitions.getBytes(), definitions.getBytes(), values.getBytes());
                writer.writeDataPage(
                        page.size(),
                        (int) bytes.size(),
                        bytes,
                        Statistics.createStats(column.getPrimitiveType()),
                        Encoding.BIT_PACKED,
                        Encoding.BIT_PACKED,
                        Encoding.PLAIN);
            }
            writer.endColumn();
            writer.endBlock();
        });
        assertThat(file.readAll().column(0)).isEqualTo(Lists.transform(expected, row -> row.get("numbers")));
        for (int seed = 0; seed < 20; seed++) {
            RandomScan.verify(file, expected, new Random(seed), new RuntimeStats());
        }
    }

    @Test
    void readsLz4WithAndWithoutHadoopFraming() throws IOException {
        MessageType schema = schema("required int64 id;");
        List<Group> rows = rows(schema, 3_000, (row, index) -> row.add("id", (long) index));
        List<Value> expected =
                LongStream.range(0, rows.size()).mapToObj(Value::of).toList();
        SampleFile framed =
                samples.write(schema, rows, rows.size(), pagesOf(1_000).build(), new HadoopLz4());
        SampleFile bare = ParquetSamples.withChunks(
                samples.write(
                        schema,
                        rows,
                        rows.size(),
                        pagesOf(1_000).build(),
                        ParquetSamples.compressor(CompressionCodecName.LZ4_RAW)),
                chunk -> chunk.getMeta_data().setCodec(CompressionCodec.LZ4));
        assertThat(framed.readAll().column(0)).isEqualTo(expected);
        assertThat(bare.readAll().column(0)).isEqualTo(expected);
    }

    @Test
    void convertedTypesAloneMeanWhatLogicalTypesDo() throws IOException {
        String fields = """
                optional binary a (STRING); optional binary b (ENUM); optional binary c (JSON); optional int32 d (DATE);
                optional int32 e (INTEGER(8,true)); optional int32 f (INTEGER(16,false)); optional int32 g (INTEGER(32,false));
                optional int64 h (INTEGER(64,true)); optional int64 i (INTEGER(64,false)); optional binary j (DECIMAL(30,4));
                optional int32 k (TIME(MILLIS,true)); optional int64 l (TIME(MICROS,true));
                optional int64 m (TIMESTAMP(MILLIS,true)); optional int64 n (TIMESTAMP(MICROS,true));
                optional group o (LIST) { repeated int32 item; }
                optional group p (MAP) { repeated group key_value { required int32 key; optional int32 value; } }""";
        SampleFile file = samples.write(rows(schema(fields), 1, (row, index) -> {}), 1, pagesOf(1));
        SampleFile legacy =
                ParquetSamples.withFooter(file, footer -> footer.getSchema().forEach(SchemaElement::unsetLogicalType));
        assertThat(legacy.schema()).isEqualTo(file.schema());
    }

    @Test
    void anUnsupportedTypeHarmsNoOtherColumn() throws IOException {
        String fields = """
                optional fixed_len_byte_array(2) half (FLOAT16); optional binary huge (DECIMAL(50,0));
                optional int32 nothing (UNKNOWN); required int32 id;""";
        SampleFile file = samples.write(rows(schema(fields), 1, (row, index) -> row.add("id", 7)), 1, pagesOf(1));
        assertThat(file.column("nothing").field().type()).isEqualTo(DataType.UNKNOWN);
        assertThat(file.readAll().rows()).isEqualTo(Map.of(0L, List.of(NULL, Value.of(7))));
        assertRefused(() -> file.read(any -> true, file.column("half")), "float16");
    }

    @Test
    void refusesOtherCodecsAndEncryption() throws IOException {
        SampleFile file =
                samples.write(rows(schema("required int32 id;"), 1, (row, index) -> row.add("id", 7)), 1, pagesOf(1));
        assertRefused(
                ParquetSamples.withChunks(file, chunk -> chunk.getMeta_data().setCodec(CompressionCodec.BROTLI))
                        ::readAll,
                "BROTLI");
        assertRefused(
                ParquetSamples.withFooter(
                                file,
                                footer ->
                                        footer.setEncryption_algorithm(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1())))
                        ::readAll,
                "encrypted");
        byte[] encryptedFooter = file.bytes();
        encryptedFooter[encryptedFooter.length - 1] = 'E';
        assertRefused(ParquetSamples.of(encryptedFooter)::readAll, "encrypted");
    }

    private static void assertRefused(Runnable reading, String reason) {
        assertThatThrownBy(reading::run)
                .hasMessageContainingAll(MemoryInput.LOCATION, reason)
                .isInstanceOfSatisfying(
                        PrestoException.class,
                        failure -> assertThat(failure.getErrorCode()).isEqualTo(NOT_SUPPORTED.toErrorCode()));
    }

    /** With a buffer so small that each page takes several frames. */
    private static final class HadoopLz4 implements BytesInputCompressor {
        @Override
        public BytesInput compress(BytesInput bytes) throws IOException {
            ByteArrayOutputStream compressed = new ByteArrayOutputStream();
            try (OutputStream stream = new Lz4HadoopStreams(3_000).createOutputStream(compressed)) {
                bytes.writeAllTo(stream);
            }
            return BytesInput.from(compressed.toByteArray());
        }

        @Override
        public CompressionCodecName getCodecName() {
            return CompressionCodecName.LZ4;
        }

        @Override
        public void release() {}
    }
}
