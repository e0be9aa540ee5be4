package io.prestolakehouse.core.rewrite;

import com.google.inject.Inject;
import io.prestolakehouse.core.scan.DataFiles;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.table.TableFormats;
import io.prestolakehouse.core.writer.WriterConfig;

/** What a rewrite needs of its catalog. */
public record RewriteServices(TableFormats formats, DataFiles files, Storage storage, WriterConfig config) {
    @Inject
    public RewriteServices {}
}
