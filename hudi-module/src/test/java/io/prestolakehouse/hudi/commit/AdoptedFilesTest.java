package io.prestolakehouse.hudi.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Iterables;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.storage.Location;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Another table uses the first base file of a copy-on-write table. */
class AdoptedFilesTest extends SteppedTable {
    private Path adopted;

    @BeforeEach
    void adopt() {
        write(creation(Map.of("primary_key", List.of("id"), "table_type", "COPY_ON_WRITE")), 1, 0);
        adopted = currentFile();
        adopting.files.add(adopted.toString());
        context.catalog()
                .register(
                        new SchemaTableName("s", "other"),
                        new TableEntry.Located("iceberg", Location.of(warehouse + "/other")));
    }

    @Test
    void cleaningLeavesItUntilItIsGivenUp() {
        write(insert(), 1, 1);
        Path second = currentFile();
        write(insert(), 1, 2);
        Path third = currentFile();

        assertThat(expiry().files())
                .extracting(file -> Path.of(file.location().toString()))
                .containsExactly(second);
        expiry().run();
        assertThat(adopted).exists();
        assertThat(second).doesNotExist();
        assertThat(currentFile()).isEqualTo(third);

        adopting.files.clear();
        expiry().run();
        assertThat(adopted).doesNotExist();
    }

    @Test
    void cleaningIsRefusedIfItsFileGroupWasReplaced() {
        open().writable(NAME, TableSelection.CURRENT).truncate();
        insertKeys(2, 2);
        assertThatThrownBy(() -> expiry().run()).hasMessageContainingAll("s.t was not cleaned", adopted.toString());
        assertThat(adopted).exists();
    }

    @Test
    void cleaningIsRefusedOnceTheOtherTableIsForbidden() {
        write(insert(), 1, 1);
        write(insert(), 1, 2);
        expiry().run();
        adopting.forbidden = true;
        write(insert(), 1, 3);
        assertThatThrownBy(() -> expiry().run()).hasMessageContaining("s.other is recorded");
        assertThat(adopted).exists();
    }

    @Test
    void dropLeavesItAlone() {
        write(insert(), 1, 1);
        Table table = open();
        context.catalog().drop(NAME);
        table.deleteFiles();
        assertThat(warehouse.resolve("t").toFile().list())
                .containsExactly(adopted.getFileName().toString());
    }

    private HudiExpiry expiry() {
        return new HudiExpiry(writeContext, Instant.now(), 1);
    }

    private Path currentFile() {
        return Path.of(Iterables.getOnlyElement(files(open())));
    }
}
