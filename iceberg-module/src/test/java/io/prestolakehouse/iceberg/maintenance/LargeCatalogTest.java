package io.prestolakehouse.iceberg.maintenance;

import static io.prestolakehouse.iceberg.maintenance.MaintenanceFixture.append;
import static io.prestolakehouse.iceberg.maintenance.MaintenanceFixture.metadataFile;
import static io.prestolakehouse.iceberg.maintenance.MaintenanceFixture.put;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.reflect.Reflection;
import io.airlift.slice.Slices;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.SmallFile;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.InMemoryInput;
import io.prestolakehouse.storage.LocalStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What deletions from table {@code t} read of 10,000 others, on default settings. All but one are copies made as they are read. */
class LargeCatalogTest {
    private static final int TABLES = 10_000;
    /** One in so many has a snapshot. Avro takes most of the time. */
    private static final int PER_SNAPSHOT = 4;

    private static final int SCHEMAS = 10;
    private static final String ORIGINAL = "/copy_####/";
    private static final Pattern COPY = Pattern.compile("/copy_\\d{4}/");

    private final Map<String, String> originalFiles = new HashMap<>();
    private final Set<String> opened = new LinkedHashSet<>();
    private final List<String> smallReads = new ArrayList<>();
    private final Multiset<String> catalogCalls = HashMultiset.create();

    @Test
    void aSearchReadsOnlyWhatIsNew(@TempDir Path temporary) throws IOException, SQLException {
        Path warehouse = temporary.toRealPath();
        try (MaintenanceFixture lake = new MaintenanceFixture(warehouse, withCopies(), this::asOnAServer)) {
            addCopies(lake, warehouse);
            Table table = lake.create("t", warehouse.resolve("t"));
            Table borrower = lake.create("borrower", warehouse.resolve("borrower"));
            List<Path> files = new ArrayList<>();
            for (int index = 0; index < 4; index++) {
                files.add(put(warehouse.resolve("t/data/" + index + ".parquet"), Instant.now()));
                append(table, files.get(index));
            }
            append(borrower, files.get(0));

            table.newDelete()
                    .deleteFile(files.get(0).toString())
                    .deleteFile(files.get(1).toString())
                    .commit();
            lake.expire();
            assertThat(files).filteredOn(Files::exists).containsExactly(files.get(0), files.get(2), files.get(3));
            List<String> read = takeReadsOfOthers();
            assertThat(Stream.of(".metadata.json", "/snap-", "-m0.avro", ""))
                    .map(kind ->
                            read.stream().filter(file -> file.contains(kind)).count())
                    .containsExactly(10_000L, 2_500L, 2_500L, 15_000L);

            catalogCalls.clear();
            smallReads.clear();
            Path orphan = put(warehouse.resolve("t/data/orphan.parquet"), Instant.now());
            assertThat(lake.orphans()).contains(orphan).doesNotContain(files.get(0));
            assertThat(takeReadsOfOthers()).isEmpty();
            String sharers = warehouse.resolve("t/.lakehouse-sharers").toString();
            assertThat(smallReads).containsExactly(sharers, sharers);
            assertThat(catalogCalls.count("listSchemas")).isEqualTo(1);
            assertThat(catalogCalls.count("listEntries")).isEqualTo(SCHEMAS + 1);
            // Both are for the table itself.
            assertThat(catalogCalls.count("findTable")).isEqualTo(2);

            append(borrower, files.get(2));
            lake.drop();
            assertThat(files).filteredOn(Files::exists).containsExactly(files.get(0), files.get(2));
            assertThat(takeReadsOfOthers())
                    .containsExactly(
                            metadataFile(borrower),
                            borrower.currentSnapshot().manifestListLocation(),
                            borrower.currentSnapshot()
                                    .allManifests(borrower.io())
                                    .get(0)
                                    .path());
        }
    }

    private List<String> takeReadsOfOthers() {
        List<String> read =
                opened.stream().filter(file -> !file.contains("/t/")).toList();
        opened.clear();
        return read;
    }

    private void addCopies(MaintenanceFixture lake, Path warehouse) throws IOException, SQLException {
        Table original = lake.create("original", Path.of(warehouse + ORIGINAL));
        String empty = metadataFile(original);
        originalFiles.put(empty, Files.readString(Path.of(empty), ISO_8859_1));
        append(original, original.location() + "/data/rows.parquet");
        String pointer = metadataFile(original);
        originalFiles.put(pointer, Files.readString(Path.of(pointer), ISO_8859_1));
        for (String file : List.of(
                original.currentSnapshot().manifestListLocation(),
                original.currentSnapshot().allManifests(original.io()).get(0).path())) {
            originalFiles.put(file, uncompressed(Path.of(file)));
        }
        lake.library().dropTable(TableIdentifier.of("s", "original"), false);

        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + warehouse.resolve("catalog.db"));
                PreparedStatement insert = database.prepareStatement("""
                        INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location)
                        VALUES ('lakehouse', ?, ?, ?)
                        """)) {
            database.setAutoCommit(false);
            for (int copy = 1; copy < TABLES; copy++) {
                insert.setString(1, "schema" + copy % SCHEMAS);
                insert.setString(2, "copy" + copy);
                insert.setString(
                        3,
                        (copy % PER_SNAPSHOT == 0 ? pointer : empty).replace(ORIGINAL, "/copy_%04d/".formatted(copy)));
                insert.executeUpdate();
            }
            database.commit();
        }
    }

    /** So that a path can be replaced by another of its length. */
    private static String uncompressed(Path avro) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileReader<Object> reader = new DataFileReader<>(avro.toFile(), new GenericDatumReader<>());
                DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            writer.create(reader.getSchema(), bytes).appendAllFrom(reader, true);
        }
        return bytes.toString(ISO_8859_1);
    }

    private Storage withCopies() {
        Storage local = new LocalStorage();
        return new ForwardingStorage() {
            @Override
            protected Storage storageOf(Location location) {
                return local;
            }

            @Override
            public Optional<SmallFile> readSmall(Location location) {
                smallReads.add(location.toString());
                return local.readSmall(location);
            }

            @Override
            public StorageInput open(Location location) {
                opened.add(location.toString());
                Matcher copy = COPY.matcher(location.toString());
                if (!copy.find()) {
                    return local.open(location);
                }
                String content = originalFiles
                        .getOrDefault(location.toString().replace(copy.group(), ORIGINAL), "")
                        .replace(ORIGINAL, copy.group());
                return new InMemoryInput(location, Slices.wrappedBuffer(content.getBytes(ISO_8859_1)));
            }
        };
    }

    /** The limits do not apply to an embedded catalog. */
    private TableCatalog asOnAServer(TableCatalog embedded) {
        return Reflection.newProxy(TableCatalog.class, (proxy, method, arguments) -> {
            catalogCalls.add(method.getName());
            return method.getName().equals("isEmbedded") ? Boolean.FALSE : method.invoke(embedded, arguments);
        });
    }
}
