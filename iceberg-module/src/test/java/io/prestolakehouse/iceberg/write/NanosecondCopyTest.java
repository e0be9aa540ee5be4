package io.prestolakehouse.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.runtime.rewrite.CopyRun;
import io.prestolakehouse.runtime.rewrite.JobRun;
import io.prestolakehouse.runtime.rewrite.RewriteJob;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL can make no column of nanoseconds, but a copy has to. */
class NanosecondCopyTest {
    private static final SchemaTableName SOURCE = new SchemaTableName("s", "source");
    private static final SchemaTableName COPY = new SchemaTableName("s", "copy");
    private static final long NANOS = 1_729_989_000_123_456_789L;

    @TempDir
    Path warehouse;

    @ParameterizedTest
    @ValueSource(strings = {"PARQUET", "ORC"})
    void theLibraryReadsEveryDigit(String fileFormat) {
        try (WriteFixture fixture = new WriteFixture(warehouse, Map.of())) {
            DataType.Struct columns = new DataType.Struct(List.of(
                    Field.optional(1, "at", new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.NANOS)),
                    Field.optional(
                            2, "local", new DataType.Temporal(DataType.Meaning.WALL_CLOCK, DataType.Unit.NANOS))));
            Map<String, Object> properties = Map.of(
                    "format-version", "3", "write.format.default", fileFormat, "partitioning", List.of("day(at)"));
            WriteFixture.Statement creation = fixture.new Statement(fixture.format()
                    .create(
                            new NewTable(
                                    SOURCE, Location.of(warehouse + "/source"), columns, Optional.empty(), properties),
                            fixture.context()));
            creation.append(NANOS, NANOS);
            creation.commit();

            copy(fixture);

            assertThat(fixture.table(COPY).schema().asStruct())
                    .isEqualTo(fixture.table(SOURCE).schema().asStruct());
            assertThat(fixture.rows(COPY))
                    .containsExactly("2024-10-27T00:30:00.123456789Z:2024-10-27T00:30:00.123456789");
        }
    }

    private static void copy(WriteFixture fixture) {
        QueryContext context = fixture.context();
        try (CopyRun run = new CopyRun(
                        SOURCE,
                        fixture.catalog().findTable(SOURCE).orElseThrow(),
                        fixture.open(SOURCE, context),
                        COPY,
                        fixture.format(),
                        context);
                Stream<RewriteJob> jobs = run.jobs(TableFilter.ALL_ROWS, 1, context)) {
            jobs.forEach(job -> {
                try (JobRun steps = fixture.rewriteRunner().startJob(job, context)) {
                    assertThat(Stream.generate(steps::next)
                                    .takeWhile(Optional::isPresent)
                                    .count())
                            .isPositive();
                }
            });
            assertThat(run.commit().rows()).isEqualTo(1);
        }
    }
}
