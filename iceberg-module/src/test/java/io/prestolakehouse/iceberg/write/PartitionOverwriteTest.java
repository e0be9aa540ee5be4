package io.prestolakehouse.iceberg.write;

import static io.prestolakehouse.spi.format.write.ExistingPartitions.APPEND;
import static io.prestolakehouse.spi.format.write.ExistingPartitions.ERROR;
import static io.prestolakehouse.spi.format.write.ExistingPartitions.OVERWRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.ExistingPartitions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.DataOperations;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** INSERT under OVERWRITE and ERROR. Rows are given as pairs of id and n, and read by the library. */
class PartitionOverwriteTest {
    @TempDir
    Path warehouse;

    private WriteFixture t;

    @AfterEach
    void close() {
        t.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2", "3"})
    void oneCommitReplacesThePartitionsWithTheirDeletes(String version) {
        t = new WriteFixture(warehouse, Map.of("partitioning", List.of("n"), "format-version", version));
        String file = t.insert(1, 2);
        rows(APPEND, 3, 1, 4, 2).commit();
        t.delete(file, 0);
        int snapshots = Iterables.size(t.table().snapshots());

        rows(OVERWRITE, 1, 0, 5, 1, 6, 9).commit();
        rows(OVERWRITE).commit();

        assertThat(t.rows()).containsExactly("1:0", "4:2", "5:1", "6:9");
        assertThat(t.table().snapshots()).hasSize(snapshots + 1);
        assertThat(t.table().currentSnapshot().operation()).isEqualTo(DataOperations.OVERWRITE);
        if (version.equals("3")) {
            assertThat(t.table().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void aTableThatHasNoPartitionsAnyMoreIsReplacedWhole(String version) {
        t = new WriteFixture(warehouse, Map.of("partitioning", List.of("n"), "format-version", version));
        rows(APPEND, 1, 1, 2, 2).commit();
        partitionBy("");

        rows(OVERWRITE, 3, 3).commit();
        assertThat(t.rows()).containsExactly("3:3");
        rows(OVERWRITE).commit();
        assertThat(t.rows()).isEmpty();
    }

    /** The earlier files hold 1:10 and 2:11, and 3:25. The overwrite writes 7:10, and 8:11 if it is wide. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "n               | truncate(n, 10) | false | 3:25 7:10",
                "n               | bucket(n, 1)    | false | 7:10",
                "n;id            | n               | false | 2:11 3:25 7:10",
                "truncate(n, 10) | n               | true  | 3:25 7:10 8:11",
                "truncate(n, 10) | n               | false | refused",
                "''              | truncate(n, 10) | false | 3:25 7:10",
                "''              | n               | false | refused",
                "bucket(n, 1)    | truncate(n, 20) | false | 3:25 7:10",
                "n               | n;id            | false | 1:10 2:11 3:25 7:10",
                "truncate(n, 10) | bucket(id, 99)  | false | refused"
            })
    void filesOfAnEarlierSpecGoOrStayWhole(String before, String after, boolean wide, String expected) {
        t = new WriteFixture(warehouse, Map.of("partitioning", entries(before)));
        rows(APPEND, 1, 10, 2, 11).commit();
        rows(APPEND, 3, 25).commit();
        partitionBy(after);
        List<Path> files = t.files();

        WriteFixture.Statement overwrite = wide ? rows(OVERWRITE, 7, 10, 8, 11) : rows(OVERWRITE, 7, 10);
        if (expected.equals("refused")) {
            assertThatThrownBy(overwrite::commit).hasMessageContainingAll("s.t", "earlier partitioning", "rewrite-all");
            assertThat(t.files()).isEqualTo(files);
        } else {
            overwrite.commit();
            assertThat(String.join(" ", t.rows())).isEqualTo(expected);
        }
    }

    @Test
    void onlyAChangeOfRowsInItsPartitionsFailsIt() {
        t = new WriteFixture(
                warehouse, Map.of("partitioning", List.of("n"), "write.merge.isolation-level", "snapshot"));
        t.insert(1);
        t.insert(2);
        WriteFixture.Statement unharmed = rows(OVERWRITE, 5, 0);
        rows(APPEND, 3, 1).commit();
        cluster();
        unharmed.commit();
        assertThat(t.rows()).containsExactly("3:1", "5:0");

        WriteFixture.Statement late = rows(OVERWRITE, 6, 0);
        t.insert(4);
        assertThatThrownBy(late::commit).hasMessageContaining("partitions that the statement overwrites");
        assertThat(t.rows()).containsExactly("3:1", "4:0", "5:0");
    }

    @Test
    void aRewriteBetweenTwoAttemptsLeavesNoOldRow() {
        t = new WriteFixture(warehouse, Map.of("partitioning", List.of("n")));
        t.insert(1);
        WriteFixture.Statement overwrite = rows(OVERWRITE, 5, 0);
        t.onNextSwap(swap -> {
            org.apache.iceberg.Table table = t.table();
            org.apache.iceberg.DataFile old =
                    Iterables.getOnlyElement(table.currentSnapshot().addedDataFiles(table.io()));
            table.newRewrite()
                    .deleteFile(old)
                    .addFile(org.apache.iceberg.DataFiles.builder(table.spec())
                            .copy(old)
                            .withPath("file:" + old.location())
                            .build())
                    .commit();
            return swap.getAsBoolean();
        });

        assertThatThrownBy(overwrite::commit).hasMessageContaining("changed by someone else");
        assertThat(t.rows()).containsExactly("1:0");
    }

    @Test
    void whatItReadOfOtherPartitionsMustNotChange() {
        t = new WriteFixture(warehouse, Map.of("partitioning", List.of("n")));
        WriteFixture.Statement overwrite = rows(OVERWRITE, 5, 1);
        overwrite.readWhere(1, 0);
        t.insert(1);
        assertThatThrownBy(overwrite::commit).hasMessageContaining("may have read");
    }

    @Test
    void errorAlsoSeesAPartitionThatWasFilledMeanwhile() {
        t = new WriteFixture(warehouse, Map.of("partitioning", List.of("n")));
        WriteFixture.Statement late = rows(ERROR, 2, 0);
        t.insert(1);
        rows(ERROR, 3, 1).commit();

        assertThatThrownBy(late::commit).hasMessageContainingAll("s.t", "n=0", "is ERROR");
        assertThat(t.rows()).containsExactly("1:0", "3:1");
    }

    private WriteFixture.Statement rows(ExistingPartitions existing, long... pairs) {
        WriteFixture.Statement insert = t.begin(existing);
        for (int index = 0; index < pairs.length; index += 2) {
            insert.append(pairs[index], pairs[index + 1]);
        }
        return insert;
    }

    private void cluster() {
        RewriteRequest request = new RewriteRequest(
                RewriteKind.CLUSTER, Optional.empty(), OptionalLong.empty(), RewriteRequest.Choice.DEFAULT);
        assertThat(t.rewriteRunner().complete(t.upkeep(), request, t.context()).rows())
                .isPositive();
    }

    private void partitionBy(String entries) {
        t.open(t.context())
                .writable(WriteFixture.NAME, TableSelection.CURRENT)
                .setProperties(Map.of("partitioning", entries(entries)));
    }

    private static List<String> entries(String text) {
        return com.google.common.base.Splitter.on(';').omitEmptyStrings().splitToList(text);
    }
}
