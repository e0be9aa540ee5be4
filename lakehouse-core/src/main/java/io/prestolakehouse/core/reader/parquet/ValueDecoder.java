package io.prestolakehouse.core.reader.parquet;

/** Steps through the non-null values of one page, and adds those that it reads to the buffer it was made for. */
interface ValueDecoder {
    void read(int count);

    void skip(int count);
}
