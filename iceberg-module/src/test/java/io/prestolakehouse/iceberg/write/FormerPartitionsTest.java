package io.prestolakehouse.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.maintenance.OnlyTheLast;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.format.write.WriteKind;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table goes on after it has lost the column that its older files are partitioned by. */
class FormerPartitionsTest {
    @TempDir
    Path warehouse;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | n
            2 | n
            3 | n
            2 | truncate(n, 10)
            2 | bucket(n, 4)
            """)
    void oldManifestsAreStillReadAndRewritten(String version, String partitioning) throws Exception {
        try (WriteFixture fixture =
                new WriteFixture(warehouse, Map.of("format-version", version, "partitioning", List.of(partitioning)))) {
            WriteFixture.Statement insert = fixture.begin(WriteKind.INSERT);
            insert.append(1, 5);
            insert.append(2, 5);
            insert.append(3, 27);
            insert.commit();
            Field column = Field.optional(2, "n", DataType.LONG);
            assertThatThrownBy(() -> table(fixture).dropColumn(column)).hasMessageContaining("is partitioned by it");
            List<DataFile> before = files(fixture);
            long old = fixture.table().currentSnapshot().snapshotId();

            table(fixture).setProperties(Map.of("partitioning", List.of()));
            table(fixture).dropColumn(column);
            table(fixture).addColumn(column, List.of());
            fixture.insert(4);
            assertThat(fixture.rows()).containsExactly("1:null", "2:null", "3:null", "4:0");

            deleteFirstRows(fixture, before);
            assertThat(fixture.rows()).containsExactly("2:null", "4:0");

            // The manifests from before the drop still have the values.
            fixture.table().manageSnapshots().rollbackTo(old).commit();
            assertThat(specsAfterExpiry(fixture)).contains(0);
            deleteFirstRows(fixture, before);
            fixture.insert(4);
            assertThat(fixture.rows()).containsExactly("2:null", "4:0");

            table(fixture).setProperties(Map.of("partitioning", List.of(partitioning)));
            fixture.rewriteRunner()
                    .complete(
                            fixture.upkeep(),
                            new RewriteRequest(
                                    RewriteKind.CLUSTER,
                                    Optional.empty(),
                                    OptionalLong.empty(),
                                    RewriteRequest.Choice.DEFAULT),
                            fixture.context());
            assertThat(fixture.rows()).containsExactly("2:null", "4:0");

            fixture.insert(5);
            assertThat(specsAfterExpiry(fixture)).doesNotContain(0);
            assertThat(fixture.rows()).containsExactly("2:null", "4:0", "5:0");
        }
    }

    @Test
    void itsDeleteFilesMustGoFirst() throws Exception {
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of("partitioning", List.of("n")))) {
            fixture.insert(1);
            DeleteFile byKey = FileMetadata.deleteFileBuilder(fixture.table().spec())
                    .ofEqualityDeletes(1)
                    .withPartition(files(fixture).get(0).partition())
                    .withPath(warehouse + "/t/data/deletes.parquet")
                    .withFileSizeInBytes(1)
                    .withRecordCount(1)
                    .build();
            fixture.table().newRowDelta().addDeletes(byKey).commit();
            table(fixture).setProperties(Map.of("partitioning", List.of()));
            fixture.table().newRewrite().deleteFile(byKey).commit();
            Field column = Field.optional(2, "n", DataType.LONG);

            assertThatThrownBy(() -> table(fixture).dropColumn(column)).hasMessageContaining("expire_snapshots");
            fixture.table()
                    .expireSnapshots()
                    .expireOlderThan(Long.MAX_VALUE)
                    .cleanExpiredFiles(false)
                    .commit();
            table(fixture).dropColumn(column);
            assertThat(fixture.table().schema().columns()).hasSize(1);
        }
    }

    private static Set<Integer> specsAfterExpiry(WriteFixture fixture) {
        table(fixture).planExpiry(new OnlyTheLast()).run();
        return fixture.table().specs().keySet();
    }

    private static void deleteFirstRows(WriteFixture fixture, List<DataFile> files) {
        WriteFixture.Statement delete = fixture.begin(WriteKind.DELETE);
        files.forEach(file -> delete.delete(file.location(), 0));
        delete.commit();
    }

    private static WritableTable table(WriteFixture fixture) {
        return fixture.open(fixture.context()).writable(WriteFixture.NAME, TableSelection.CURRENT);
    }

    private static List<DataFile> files(WriteFixture fixture) throws IOException {
        try (CloseableIterable<FileScanTask> tasks = fixture.table().newScan().planFiles()) {
            return Streams.stream(tasks).map(FileScanTask::file).toList();
        }
    }
}
