package io.prestolakehouse.runtime.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.spi.format.maintain.LiveFile;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.read.FormatDetails;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files a compaction merges. */
class FileGroupsTest {
    private static final long TARGET = 100;
    private static final Optional<String> CLUSTERED = Optional.of("c1u57e2d");
    private static final Optional<String> NEW = Optional.empty();

    @Test
    void smallFilesAreMergedButForClusteredOnes() {
        List<LiveFile> files = List.of(
                file(1, NEW, false),
                file(2, NEW, true),
                file(3, CLUSTERED, false),
                file(4, CLUSTERED, true),
                file(75, NEW, false),
                file(76, NEW, true));

        List<FileGroups.Batch> batches = plan(RewriteRequest.MERGING_COMPACTION, Optional.empty(), true, files);

        assertThat(sizes(batches)).containsExactly(List.of(1L, 2L), List.of(4L), List.of(76L));
        assertThat(batches.get(1).tag()).isEqualTo(CLUSTERED);
        assertThat(sizes(plan(RewriteRequest.MERGING_COMPACTION, Optional.empty(), false, files)))
                .containsExactly(List.of(2L), List.of(4L), List.of(76L));
    }

    /** Files with changes come out at any size up to what they had. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecondRunFindsNothing(boolean sorted) {
        Optional<String> order = sorted ? Optional.of("own") : Optional.empty();
        Random random = new Random(1);
        for (int history = 0; history < 500; history++) {
            List<LiveFile> files = new ArrayList<>();
            for (int round = 0; round < 4; round++) {
                for (int added = random.nextInt(3); added > 0; added--) {
                    files.add(file(1 + random.nextInt(130), random.nextInt(5) == 0 ? CLUSTERED : NEW, false));
                }
                files.replaceAll(file -> file(file.bytes(), file.tag(), random.nextInt(4) == 0));
                for (FileGroups.Batch batch : plan(RewriteRequest.MERGING_COMPACTION, order, true, files)) {
                    assertThat(batch.files())
                            .noneMatch(file -> batch.merged() && file.tag().equals(CLUSTERED));
                    batch.files().forEach(files::remove);
                    long bytes = batch.files().stream()
                            .mapToLong(file -> file.hasChanges() ? random.nextLong(file.bytes() + 1) : file.bytes())
                            .sum();
                    for (; bytes > 0; bytes -= TARGET) {
                        files.add(file(Math.min(bytes, TARGET), batch.tag(), false));
                    }
                }
                assertThat(files).noneMatch(LiveFile::hasChanges);
                assertThat(plan(RewriteRequest.MERGING_COMPACTION, order, true, files))
                        .isEmpty();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"4, 0, 0, false", "5, 0, 0, true", "0, 4, 9, false", "0, 5, 1, true", "0, 1, 10, true"})
    void anyOneThresholdIsEnough(int smallFiles, int deleteFiles, long deletedRows, boolean reached) {
        List<LiveFile> files = new ArrayList<>(Collections.nCopies(smallFiles, file(1, NEW, false)));
        DataFile base = new DataFile(Location.of("/t/f"), FileFormat.PARQUET, TARGET, OptionalLong.of(100));
        ScanTask task = new ScanTask(Optional.of(base), Map.of(), Map.of(), false, FormatDetails.fromJson("{}"));
        files.add(new LiveFile(task, "p", 0, OptionalLong.of(deletedRows), deleteFiles, NEW));
        List<FileGroups.Batch> batches = plan(RewriteRequest.MERGING_COMPACTION, Optional.empty(), true, files);

        assertThat(batches).isNotEmpty();
        assertThat(Thresholds.DEFAULT.areReachedBy(batches, file -> false, TARGET + smallFiles))
                .isEqualTo(reached);
    }

    private static List<FileGroups.Batch> plan(
            RewriteRequest request, Optional<String> order, boolean mergeable, List<LiveFile> files) {
        FileGroups groups = new FileGroups(request, TARGET, order, file -> mergeable);
        return groups.of(files.stream().filter(groups::isCandidate).toList());
    }

    private static List<List<Long>> sizes(List<FileGroups.Batch> batches) {
        return batches.stream()
                .map(batch -> batch.files().stream().map(LiveFile::bytes).toList())
                .toList();
    }

    private static LiveFile file(long bytes, Optional<String> tag, boolean hasChanges) {
        ScanTask task = new ScanTask(Optional.empty(), Map.of(), Map.of(), false, FormatDetails.fromJson("{}"));
        return new LiveFile(task, "p", bytes, OptionalLong.empty(), hasChanges ? 1 : 0, tag);
    }
}
