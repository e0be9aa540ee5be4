package io.prestolakehouse.connector.handle;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.files.filter.EarlyTest;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ScanTargetTest {

    private static final SchemaTableName NAME = new SchemaTableName("s", "t");
    private static final Optional<Version> FIRST = Optional.of(Version.name("1", false));

    static Stream<Arguments> targets() {
        DeleteJoin join = new DeleteJoin(TableFilter.ALL_ROWS, List.of("by id"), true);
        return Stream.of(
                Arguments.of(new ScanTarget.Rows(TableSelection.CURRENT, Optional.empty()), "s.t", false),
                Arguments.of(
                        new ScanTarget.Rows(new TableSelection(FIRST, true, Optional.of("ro")), Optional.of(join)),
                        "s.t$ro as of 1",
                        false),
                Arguments.of(
                        new ScanTarget.Rows(
                                new TableSelection(Optional.empty(), false, Optional.of("changelog")),
                                Optional.empty()),
                        "s.t$changelog",
                        true),
                Arguments.of(new ScanTarget.Changes(Optional.empty(), Optional.empty()), "s.t$table_changes", true),
                Arguments.of(
                        new ScanTarget.Changes(FIRST, Optional.of(Version.name("2", false))),
                        "s.t$table_changes as of 1",
                        true),
                Arguments.of(new ScanTarget.DeletableFiles("{a=1}"), "s.t$files_to_delete{a=1}", false),
                Arguments.of(new ScanTarget.Rewrite("lake", true), "s.t rewritten in lake", false));
    }

    @ParameterizedTest
    @MethodSource("targets")
    void aHandleReachesWorkersUnchanged(ScanTarget target, String text, boolean showsChanges) throws IOException {
        LakehouseTableHandle sent = new LakehouseTableHandle(NAME, target);

        LakehouseTableHandle received = PrestoJson.sent(sent, LakehouseTableHandle.class);

        assertThat(received).isEqualTo(sent).hasToString(text);
        assertThat(received.showsChanges()).isEqualTo(showsChanges);
    }

    @Test
    void aLayoutsReportIsShownButIsNoPartOfItsValue() throws IOException {
        LakehouseLayoutHandle layout = new LakehouseLayoutHandle(
                LakehouseTableHandle.ofRows(NAME, TableSelection.CURRENT),
                "lines",
                "",
                TableFilter.ALL_ROWS,
                List.of(),
                "s.t");
        layout.report(", counted");

        assertThat(layout).hasToString("s.t, counted");
        assertThat(PrestoJson.sent(layout, LakehouseLayoutHandle.class))
                .isEqualTo(layout)
                .hasSameHashCodeAs(layout)
                .hasToString("s.t");
        assertThat(layout.withEarlyTests(List.of(EarlyTest.containing(List.of(1), "a"))))
                .isNotEqualTo(layout);
    }
}
