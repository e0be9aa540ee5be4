package io.prestolakehouse.iceberg.data;

import com.google.inject.Inject;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.writer.WriterConfig;

/** Opens writers of data files. */
public final class DataSinks {
    private final Storage storage;
    private final WriterConfig config;

    @Inject
    public DataSinks(Storage storage, WriterConfig config) {
        this.storage = storage;
        this.config = config;
    }

    /** Touches no file until rows come. */
    public DataSink open(DataLayout layout, QueryContext context) {
        return new DataSink(new TablePlan(layout), storage, config, context);
    }
}
