package io.prestolakehouse.iceberg.table;

import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** Takes the commits to a table inside {@code START TRANSACTION}, in the place of its catalog. */
public interface Staging {
    /** Lets {@code change} commit to the table as the transaction has it, which {@code check} sees first. */
    void stage(Consumer<TableMetadata> check, Consumer<Table> change);

    /** Whether a file's first row id holds only until COMMIT, which assigns the real one. */
    boolean isProvisional(long firstRowId);
}
