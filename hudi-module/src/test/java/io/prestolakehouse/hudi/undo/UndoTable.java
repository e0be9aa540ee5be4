package io.prestolakehouse.hudi.undo;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.common.Page;
import com.google.common.collect.Iterables;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.hudi.ZippedTable;
import io.prestolakehouse.hudi.context.SliceReader;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.spi.format.read.MetadataTable;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Short ways to name, read and bring back the versions of a {@link SteppedTable}. */
abstract class UndoTable extends SteppedTable {
    WritableTable writable() {
        return open().writable(NAME, TableSelection.CURRENT);
    }

    String lastCommit() {
        return Iterables.getLast(writeContext.snapshot().timeline().activeCommits())
                .instant();
    }

    void rollBackTo(String version) {
        writable().rollBackTo(Version.name(version, false));
    }

    /** By id. */
    Map<Long, Long> rowsAt(String version) {
        HudiSnapshot snapshot = (HudiSnapshot)
                open().snapshot(new TableSelection(Optional.of(Version.name(version, false)), false, Optional.empty()));
        SliceReader reader = writeContext.reader(snapshot.details());
        Map<Long, Long> rows = new HashMap<>();
        try (Stream<ScanTask> slices = writeContext.allSlices(snapshot)) {
            slices.forEach(slice -> reader.read(slice, reader.columns(List.of("id", "n")), page -> {
                for (int row = 0; row < page.getPositionCount(); row++) {
                    assertThat(rows.put(
                                    page.getBlock(0).getLong(row),
                                    page.getBlock(1).getLong(row)))
                            .isNull();
                }
            }));
        }
        return rows;
    }

    /** One column of a metadata table. */
    List<Value> column(String table, String name) {
        MetadataTable rows = open().metadataTable(new TableSelection(Optional.empty(), false, Optional.of(table)))
                .orElseThrow();
        Field field = ZippedTable.column(rows.schema(), name);
        try (Stream<Page> pages = rows.pages().get()) {
            return pages.flatMap(page -> IntStream.range(0, page.getPositionCount())
                            .mapToObj(row -> Blocks.read(field.type(), page.getBlock(field.id()), row)))
                    .toList();
        }
    }
}
