package io.prestolakehouse.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.iceberg.load.LoadFixture;
import io.prestolakehouse.spi.schema.Value;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportedTimestampsTest {
    /** Iceberg's library compares the filter's microseconds with such a row group's milliseconds. */
    @Test
    void aFilterFindsRowsThatCountMilliseconds(@TempDir Path directory) {
        Path source = directory.resolve("landing");
        String fields = "optional int32 id; optional int64 at (TIMESTAMP(MILLIS,true));";
        LoadFixture.parquet(
                source.resolve("a"),
                fields,
                row -> row.append("id", 1).append("at", -1L),
                row -> row.append("id", 2).append("at", 86_400_001L));
        LoadFixture.parquet(
                source.resolve("b"), fields, row -> row.append("id", 3).append("at", 86_400_001_000L));

        try (LoadFixture lake = new LoadFixture(directory.resolve("warehouse"))) {
            lake.importAllowingMisreading(source);

            ModuleScan scan = ModuleScan.of(Path.of(lake.open().metadata().metadataFileLocation()));
            assertThat(scan.where("at", ModuleScan.anyOf(Value.of(86_400_001_000L)))
                            .checkIds(2))
                    .isEqualTo(1);
            scan.where("at", ModuleScan.above(Value.of(86_400_000_999L))).checkIds(2, 3);
            scan.where("at", ModuleScan.below(Value.of(-999L))).checkIds(1);
        }
    }
}
