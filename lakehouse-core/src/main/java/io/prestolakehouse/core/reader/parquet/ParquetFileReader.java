package io.prestolakehouse.core.reader.parquet;

import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.reader.FileReader;
import io.prestolakehouse.core.storage.StorageInput;

/** Reads Parquet files. */
public final class ParquetFileReader {
    private ParquetFileReader() {}

    /** The reader owns the input and closes it, also when opening fails. */
    public static FileReader open(StorageInput input, QueryContext context) {
        input.close();
        throw new UnsupportedOperationException("Cannot read " + input.location());
    }
}
