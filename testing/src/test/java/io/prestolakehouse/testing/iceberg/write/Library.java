package io.prestolakehouse.testing.iceberg.write;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import io.prestolakehouse.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.util.ByteBuffers;

/** The shared server's catalog as another engine sees it: through Iceberg's own JDBC catalog and reader. */
public final class Library {
    private static final Supplier<JdbcCatalog> CATALOG = Suppliers.memoize(() -> {
        JdbcCatalog catalog = new JdbcCatalog();
        catalog.setConf(PlainFileSystem.configuration());
        catalog.initialize(
                "lakehouse",
                Map.of(
                        "uri",
                        uri(),
                        "warehouse",
                        Sandbox.warehouse().toString(),
                        "jdbc.schema-version",
                        "V1",
                        "jdbc.busy_timeout",
                        "30000"));
        return catalog;
    });

    private Library() {}

    public static String uri() {
        return "jdbc:sqlite:" + Sandbox.warehouse().resolve("catalog.db");
    }

    public static JdbcCatalog catalog() {
        return CATALOG.get();
    }

    public static Table table(Client client, String name) {
        return catalog().loadTable(TableIdentifier.of(client.schema(), name));
    }

    /** Structs become lists, bytes become hex digits, and integers become longs. */
    public static List<List<Object>> rows(IcebergGenerics.ScanBuilder scan) {
        return all(scan.build()).stream().map(Library::fields).toList();
    }

    public static List<List<Object>> rows(Client client, String name) {
        return rows(IcebergGenerics.read(table(client, name)));
    }

    public static List<FileScanTask> tasks(Client client, String name) {
        return all(table(client, name).newScan().includeColumnStats().planFiles());
    }

    /** Every file below a directory. */
    public static List<Path> files(String directory) {
        if (!Files.exists(Path.of(directory))) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(Path.of(directory))) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies every file below a directory to the same place below another. */
    public static void copyFiles(Path from, Path to) throws IOException {
        for (Path file : files(from.toString())) {
            Path copy = to.resolve(from.relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }

    private static <T> List<T> all(CloseableIterable<T> items) {
        try (items) {
            return ImmutableList.copyOf(items);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Object> fields(Record record) {
        // To apply position deletes, the library adds a column to those that were asked for.
        return IntStream.range(0, record.size())
                .filter(index -> !record.struct().fields().get(index).name().equals("_pos"))
                .mapToObj(index -> plain(record.get(index)))
                .toList();
    }

    private static Object plain(Object value) {
        if (value instanceof Record record) {
            return fields(record);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Library::plain).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> entries = new HashMap<>();
            map.forEach((key, entry) -> entries.put(plain(key), plain(entry)));
            return entries;
        }
        if (value instanceof ByteBuffer buffer) {
            return HexFormat.of().formatHex(ByteBuffers.toByteArray(buffer));
        }
        return value instanceof Integer number ? (Object) number.longValue() : value;
    }
}
