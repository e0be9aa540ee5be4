package io.prestolakehouse.core.write;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.prestolakehouse.core.scan.ScanTask;
import io.prestolakehouse.core.schema.Field;
import java.util.List;

/** One worker's share of a write. Nothing it does is visible before the coordinator commits. Serves one thread. */
public interface RowWriter {
    /** The page has the plan's columns and then its carried columns, in stored form. */
    void append(Page rows);

    /** Deletes rows, given as a block of {@link Field#PATH} and one of {@link Field#ROW_POSITION}. */
    void delete(Block paths, Block positions);

    Written finish();

    /** Deletes all that was written. */
    void abort();

    long retainedBytes();

    long writtenBytes();

    /** The files that a writer made, and what it has to tell {@link TableWrite#commit}. */
    record Written(List<String> files, List<String> fragments) {}

    /** The task that all of a writer's deletes are in, and that no other writer deletes from. */
    record OwnTask(String scanDetails, ScanTask task) {}
}
