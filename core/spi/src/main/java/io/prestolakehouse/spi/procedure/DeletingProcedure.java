package io.prestolakehouse.spi.procedure;

import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.Collection;

/** A procedure that deletes files, and can say beforehand which. */
public interface DeletingProcedure extends UpkeepProcedure {
    /** What a call with these arguments would delete now, in no order. Changes nothing, and fails where a call would. */
    Collection<StorageEntry> filesToDelete(QueryContext context, Arguments arguments);
}
