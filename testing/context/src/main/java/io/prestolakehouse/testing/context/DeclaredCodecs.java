package io.prestolakehouse.testing.context;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads which codecs a file declares, by their spelling in Parquet, ORC and Avro. A file has one character for each byte. */
final class DeclaredCodecs {
    private static final ImmutableSet<String> OPENED =
            ImmutableSet.of("none", "null", "gzip", "zlib", "deflate", "zstd", "zstandard");

    /** By their numbers. */
    private static final ImmutableList<String> OF_PARQUET =
            ImmutableList.of("none", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw");

    private static final ImmutableList<String> OF_ORC =
            ImmutableList.of("none", "zlib", "snappy", "lzo", "lz4", "zstd", "brotli");

    /** In Thrift, a column chunk's path is a list of strings. Its codec follows, and then its number of values. */
    private static final Pattern PARQUET_CHUNK = Pattern.compile(
            "\\x19[\\x18\\x28\\x38\\x48\\x58\\x68\\x78\\x88][^\\x00][\\x01-\\x7F]{1,200}?\\x15([\\x00-\\x1F])\\x16");

    /** It starts with the footer's length and the codec. */
    private static final Pattern ORC_POSTSCRIPT =
            Pattern.compile("\\x08[\\x80-\\xFF]*[\\x00-\\x7F]\\x10([\\x00-\\x7F])");

    private static final Pattern AVRO_HEADER = Pattern.compile("(?s)\\x14avro\\.codec(.)");

    /** As in Puffin. */
    private static final Pattern LZ4_FRAME = Pattern.compile("\\x04\\x22\\x4D\\x18");

    private DeclaredCodecs() {}

    /** Those that are neither deflate nor zstd. Parquet and Avro are also found inside another file. */
    static Set<String> unopened(String file) {
        Set<String> codecs = new TreeSet<>();
        if (file.contains("PAR1")) {
            PARQUET_CHUNK
                    .matcher(file)
                    .results()
                    .forEach(chunk -> codecs.add(name(OF_PARQUET, chunk.group(1).charAt(0) / 2)));
        }
        if (file.startsWith("PARE")) {
            codecs.add("encryption");
        }
        if (file.startsWith("ORC")) {
            int last = file.length() - 1;
            Matcher postscript = ORC_POSTSCRIPT.matcher(file).region(Math.max(0, last - file.charAt(last)), last);
            if (postscript.lookingAt()) {
                codecs.add(name(OF_ORC, postscript.group(1).charAt(0)));
            }
        }
        AVRO_HEADER
                .matcher(file)
                .results()
                .forEach(key -> codecs.add(file.substring(
                        key.end(),
                        Math.min(file.length(), key.end() + key.group(1).charAt(0) / 2))));
        if (LZ4_FRAME.matcher(file).find()) {
            codecs.add("lz4");
        }
        codecs.removeAll(OPENED);
        return codecs;
    }

    private static String name(List<String> names, int number) {
        return number < names.size() ? names.get(number) : "codec " + number;
    }
}
