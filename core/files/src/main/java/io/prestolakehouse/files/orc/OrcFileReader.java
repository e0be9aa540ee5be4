package io.prestolakehouse.files.orc;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.prestolakehouse.files.CorruptDataException.check;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.files.CorruptDataException;
import io.prestolakehouse.files.orc.compat.OrcFooters;
import io.prestolakehouse.files.orc.compat.SingleFileSystem;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.BatchReader;
import io.prestolakehouse.spi.format.read.ByteRange;
import io.prestolakehouse.spi.format.read.FileReader;
import io.prestolakehouse.spi.format.read.FooterStatistics;
import io.prestolakehouse.spi.format.read.ScalarForm;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.storage.StorageInput;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Reads an ORC file through orc-core's vectorized batches. */
public final class OrcFileReader implements FileReader {
    /** Empty, so that nothing is loaded from the class path and nothing on it changes what is read. */
    private static final Configuration CONFIGURATION = new Configuration(false);

    private final StorageInput input;
    private final QueryContext context;
    private final SingleFileSystem fileSystem;
    private final Reader file;
    private final DataType.Struct schema;
    private @Nullable OrcBatchReader batches;

    private OrcFileReader(StorageInput input, QueryContext context) throws IOException {
        // orc-core takes an empty file for a table without rows, but it is as likely a write that was cut off.
        check(input.length() > 0, "it is empty");
        this.input = input;
        this.context = context;
        this.fileSystem = new SingleFileSystem(input);
        OrcFile.ReaderOptions options =
                OrcFile.readerOptions(CONFIGURATION).filesystem(fileSystem).maxLength(input.length());
        OrcFooters.verifyTail(fileSystem);
        this.file = OrcFile.createReader(SingleFileSystem.PATH, options);
        fileSystem.keepTail(0);
        refuseIf(file.getFileTail().getFooter().hasEncryption(), input, "it is encrypted");
        refuseIf(file.getSchema().getCategory() != TypeDescription.Category.STRUCT, input, "its rows have no columns");
        verifyStripes(file, input.length());
        this.schema = OrcTypes.struct(file.getSchema());
    }

    /** The reader owns the input and closes it, also when opening fails. */
    public static FileReader open(StorageInput input, QueryContext context) {
        return CorruptDataException.opening(input, () -> new OrcFileReader(input, context));
    }

    @Override
    public DataType.Struct schema() {
        return schema;
    }

    @Override
    public ScalarForm formOf(List<String> path) {
        DataType type = schema;
        for (String name : path) {
            type = type.children().stream()
                    .filter(field -> field.name().equals(name))
                    .findFirst()
                    .orElseThrow()
                    .type();
        }
        return type instanceof DataType.Temporal time && time.meaning() != DataType.Meaning.TIME
                ? ScalarForm.WITHOUT_UNIT
                : ScalarForm.AS_TYPED;
    }

    @Override
    public OptionalLong rowCount() {
        return OptionalLong.of(file.getNumberOfRows());
    }

    @Override
    public FooterStatistics statistics() {
        return OrcFooterStatistics.of(file, schema);
    }

    @Override
    public Set<String> correctedColumns() {
        return OrcCorrectedColumns.of(file);
    }

    @Override
    public BatchReader read(List<Column> columns, ByteRange range) {
        batches = CorruptDataException.naming(
                input.location(),
                () -> new OrcBatchReader(input.location(), file, fileSystem, columns, range, context));
        return batches;
    }

    @Override
    public void close() {
        try (input) {
            if (batches != null) {
                batches.close();
            }
        }
    }

    private static void verifyStripes(Reader file, long fileLength) {
        long rows = 0;
        long end = 0;
        for (StripeInformation stripe : file.getStripes()) {
            check(
                    stripe.getNumberOfRows() >= 0 && stripe.getOffset() >= end && stripe.getLength() > 0,
                    "its stripes are out of order");
            check(
                    LongStream.of(stripe.getIndexLength(), stripe.getDataLength(), stripe.getFooterLength())
                            .allMatch(length -> length >= 0 && length <= fileLength),
                    "a stripe lies outside the file");
            rows = Math.addExact(rows, stripe.getNumberOfRows());
            end = Math.addExact(stripe.getOffset(), stripe.getLength());
        }
        check(end <= fileLength, "a stripe lies outside the file");
        check(rows == file.getNumberOfRows(), "its stripes do not add up to its number of rows");
    }

    private static void refuseIf(boolean unsupported, StorageInput input, String reason) {
        if (unsupported) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Cannot read %s: %s. Rewrite it as a plain ORC file".formatted(input.location(), reason));
        }
    }
}
