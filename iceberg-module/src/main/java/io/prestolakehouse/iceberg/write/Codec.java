package io.prestolakehouse.iceberg.write;

import io.prestolakehouse.core.reader.FileFormat;
import java.util.Locale;

/** A compression of data files, by the names of Presto's own Iceberg connector. */
public enum Codec {
    NONE,
    SNAPPY,
    GZIP,
    ZSTD,
    LZ4;

    /** The table property that holds a file format's codec. */
    public static String property(FileFormat format) {
        return "write." + format.name().toLowerCase(Locale.ROOT) + ".compression-codec";
    }

    /** What Iceberg calls this codec in a file format. */
    public String nameIn(FileFormat format) {
        boolean orc = format == FileFormat.ORC;
        return switch (this) {
            case NONE -> orc ? "none" : "uncompressed";
            case GZIP -> orc ? "zlib" : "gzip";
            case SNAPPY, ZSTD, LZ4 -> name().toLowerCase(Locale.ROOT);
        };
    }
}
