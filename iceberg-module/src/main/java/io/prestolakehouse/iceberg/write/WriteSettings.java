package io.prestolakehouse.iceberg.write;

import static com.facebook.presto.spi.session.PropertyMetadata.booleanProperty;
import static com.facebook.presto.spi.session.PropertyMetadata.stringProperty;
import static com.google.common.base.Preconditions.checkArgument;

import com.facebook.airlift.units.DataSize;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.session.PropertyMetadata;
import io.prestolakehouse.files.write.Codec;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.table.IcebergConfig;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.FileFormat;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** How one statement's files are written: as the session says, else as the table says, else as the catalog says. */
public final class WriteSettings {
    private static final String CODEC = "compression_codec";
    private static final String FILE_SIZE = "target_max_file_size";
    private static final String ROW_GROUP_SIZE = "parquet_writer_block_size";
    private static final String PAGE_SIZE = "parquet_writer_page_size";
    private static final String PAGE_VERSION = "parquet_writer_version";
    private static final String STRIPE_SIZE = "orc_optimized_writer_max_stripe_size";
    private static final Map<String, String> SIZES = Map.of(
            FILE_SIZE, TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            ROW_GROUP_SIZE, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
            PAGE_SIZE, TableProperties.PARQUET_PAGE_SIZE_BYTES,
            STRIPE_SIZE, TableProperties.ORC_STRIPE_SIZE_BYTES);

    private WriteSettings() {}

    public static List<PropertyMetadata<?>> sessionProperties() {
        return List.of(
                stringProperty(CODEC, "Compression of new data files: NONE, SNAPPY, GZIP, ZSTD or LZ4", null, false),
                stringProperty(FILE_SIZE, "The size at which a writer starts a new file, such as 256MB", null, false),
                stringProperty(ROW_GROUP_SIZE, "The size of a Parquet row group", null, false),
                stringProperty(PAGE_SIZE, "The size of a Parquet page", null, false),
                stringProperty(PAGE_VERSION, "PARQUET_1_0 or PARQUET_2_0", null, false),
                stringProperty(STRIPE_SIZE, "The size of an ORC stripe", null, false),
                booleanProperty(
                        WriteDefaults.IGNORE_PROPERTY,
                        "Store NULL in a column with a write-default even if every new row has NULL",
                        false,
                        false));
    }

    /** The table's metadata with these settings among its properties. It is for writing files, not for committing. */
    static TableMetadata apply(TableMetadata metadata, IcebergConfig config, QueryContext context) {
        Map<String, String> properties = new HashMap<>(metadata.properties());
        Optional<Codec> codec = codec(context);
        for (FileFormat format : FileFormat.SHARED) {
            IcebergProperties.compression(format, config.getCompressionCodec()).forEach(properties::putIfAbsent);
            codec.ifPresent(chosen -> properties.putAll(IcebergProperties.compression(format, chosen)));
        }
        properties.putIfAbsent(
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                Long.toString(config.getTargetFileSize().toBytes()));
        SIZES.forEach((name, property) -> read(context, name, "a size such as 64MB", WriteSettings::positiveBytes)
                .ifPresent(bytes -> properties.put(property, bytes)));
        read(
                        context,
                        PAGE_VERSION,
                        "PARQUET_1_0 or PARQUET_2_0",
                        text -> PageVersion.valueOf(text.toUpperCase(Locale.ROOT)))
                .ifPresent(version -> properties.put(
                        TableProperties.PARQUET_PAGE_VERSION, version == PageVersion.PARQUET_1_0 ? "v1" : "v2"));
        return TableMetadata.buildFrom(metadata).setProperties(properties).build();
    }

    public static Optional<Codec> codec(QueryContext context) {
        return read(
                context,
                CODEC,
                "one of " + Arrays.toString(Codec.values()),
                text -> Codec.valueOf(text.toUpperCase(Locale.ROOT)));
    }

    private static String positiveBytes(String size) {
        long bytes = DataSize.valueOf(size).toBytes();
        checkArgument(bytes > 0, "no bytes");
        return Long.toString(bytes);
    }

    private static <T> Optional<T> read(
            QueryContext context, String name, String expected, Function<String, T> parser) {
        Optional<String> text = context.property(name, String.class);
        try {
            return text.map(String::strip).map(parser);
        } catch (IllegalArgumentException e) {
            throw new PrestoException(
                    StandardErrorCode.INVALID_SESSION_PROPERTY,
                    "Session property %s is '%s' but must be %s".formatted(name, text.orElseThrow(), expected),
                    e);
        }
    }

    private enum PageVersion {
        PARQUET_1_0,
        PARQUET_2_0
    }
}
