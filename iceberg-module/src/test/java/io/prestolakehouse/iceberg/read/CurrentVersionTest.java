package io.prestolakehouse.iceberg.read;

import static io.prestolakehouse.iceberg.read.LibraryTable.SIMPLE;
import static io.prestolakehouse.iceberg.read.LibraryTable.values;
import static io.prestolakehouse.iceberg.read.ModuleScan.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.spi.PrestoWarning;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.storage.LocalStorage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which metadata file of a directory a table is registered with. */
class CurrentVersionTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "v10.metadata.json",
                "v10.gz.metadata.json",
                "v10.metadata.json.gz",
                "00010-8d01e4aa-d143-49c9-898e-b5e477577b70.gz.metadata.json",
                "00010-by-hand.metadata.json"
            })
    void theHighestVersionIsCurrent(String name, @TempDir Path root) throws IOException {
        new LibraryTable(root, SIMPLE).append(values(1, "a"));
        Path metadata = root.resolve("metadata");
        try (OutputStream file = Files.newOutputStream(metadata.resolve(name));
                OutputStream target = name.contains("gz") ? new GZIPOutputStream(file) : file) {
            Files.copy(metadata.resolve("v2.metadata.json"), target);
        }
        Files.delete(metadata.resolve("v2.metadata.json"));
        Files.copy(metadata.resolve("v1.metadata.json"), metadata.resolve("v9.metadata.json"));
        Files.copy(
                metadata.resolve("v1.metadata.json"),
                metadata.resolve("12345678-1234-49c9-898e-b5e477577b70.metadata.json"));

        locateWithoutWarning(metadata, Optional.empty()).check(row(1, "a"));
        locateWithoutWarning(metadata, Optional.of("v9.metadata.json")).check();
    }

    private static ModuleScan locateWithoutWarning(Path directory, Optional<String> metadataFile) {
        List<PrestoWarning> warnings = new ArrayList<>();
        QueryContext context = ModuleScan.context().warnings(warnings).build();
        Location chosen =
                ModuleScan.FORMAT.locate(ModuleScan.NAME, Location.of(directory.toString()), metadataFile, context);
        assertThat(warnings).isEmpty();
        return ModuleScan.of(LocalStorage.path(chosen));
    }
}
