package io.prestolakehouse.core.reader;

/** How a data file is encoded. */
public enum FileFormat {
    PARQUET,
    ORC,
    AVRO
}
