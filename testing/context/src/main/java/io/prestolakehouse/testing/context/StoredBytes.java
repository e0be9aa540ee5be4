package io.prestolakehouse.testing.context;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Every name and every decompressed byte below a directory. It parses no format: it tries deflate and zstd at each offset
 * of each file. So it sees into Parquet pages, ORC streams, Avro and HFile blocks, gzip, Puffin and Hudi's logs, also where
 * one lies inside another or is cut short. Search for values that share no prefix, since Parquet may store one only once.
 * It fails on a file that declares another codec, in which a value could hide.
 */
public final class StoredBytes {
    private static final int ZSTD_MAGIC = 0x28B52FFD;

    /** By path, with one character for each byte. */
    private final Map<String, String> contents = new TreeMap<>();

    public StoredBytes(Path root) {
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                String name = root.relativize(path).toString();
                ByteArrayOutputStream all = new ByteArrayOutputStream();
                all.writeBytes(name.getBytes(UTF_8));
                if (Files.isRegularFile(path)) {
                    byte[] file = Files.readAllBytes(path);
                    Set<String> unopened = DeclaredCodecs.unopened(new String(file, ISO_8859_1));
                    if (!unopened.isEmpty()) {
                        throw new IllegalStateException("Cannot search %s, which uses %s".formatted(path, unopened));
                    }
                    // Most offsets end in an exception, which is cheap only on a short stack.
                    CompletableFuture.runAsync(() -> unpack(file, all)).join();
                }
                contents.put(name, all.toString(ISO_8859_1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The files and directories that hold the text, from the root. */
    public List<String> holding(String text) {
        return holdingAny(List.of(text.getBytes(UTF_8)));
    }

    /** As text, as Parquet and Iceberg's bounds store it, or as Avro does. */
    public List<String> holding(long number) {
        ByteArrayOutputStream varint = new ByteArrayOutputStream();
        for (long rest = (number << 1) ^ (number >> 63); rest != 0; rest >>>= 7) {
            varint.write((int) (rest & 0x7F) | (rest >>> 7 == 0 ? 0 : 0x80));
        }
        return holdingAny(List.of(
                Long.toString(number).getBytes(UTF_8),
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(number)
                        .array(),
                ByteBuffer.allocate(Long.BYTES).putLong(number).array(),
                varint.toByteArray()));
    }

    private List<String> holdingAny(List<byte[]> spellings) {
        return contents.entrySet().stream()
                .filter(file ->
                        spellings.stream().anyMatch(bytes -> file.getValue().contains(new String(bytes, ISO_8859_1))))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static void unpack(byte[] file, ByteArrayOutputStream all) {
        all.writeBytes(file);
        ByteBuffer words = ByteBuffer.wrap(file);
        byte[] buffer = new byte[1 << 14];
        Inflater inflater = new Inflater(true);
        for (int offset = 0; offset + Integer.BYTES <= file.length; offset++) {
            if (words.getInt(offset) == ZSTD_MAGIC) {
                unzstd(new ByteArrayInputStream(file, offset, file.length - offset), all);
            }
            if (mayStartDeflate(file, offset)) {
                inflater.reset();
                inflater.setInput(file, offset, file.length - offset);
                inflate(inflater, buffer, all);
            }
        }
        inflater.end();
    }

    /** By the type of its first block. One that is stored has its length, and then that length's complement. */
    private static boolean mayStartDeflate(byte[] file, int offset) {
        int type = (file[offset] >> 1) & 3;
        return type == 0 ? file[offset + 1] == (byte) ~file[offset + 3] : type != 3;
    }

    private static void inflate(Inflater inflater, byte[] buffer, ByteArrayOutputStream all) {
        try {
            for (int count = inflater.inflate(buffer); count > 0; count = inflater.inflate(buffer)) {
                all.write(buffer, 0, count);
            }
        } catch (DataFormatException e) {
            // At most offsets no stream starts.
        }
    }

    /** Byte by byte, since the read that runs into what follows the frame fails and returns nothing. */
    private static void unzstd(InputStream frame, ByteArrayOutputStream all) {
        try (InputStream input = new ZstdInputStream(frame)) {
            for (int next = input.read(); next >= 0; next = input.read()) {
                all.write(next);
            }
        } catch (IOException e) {
            // The frame has ended.
        }
    }
}
