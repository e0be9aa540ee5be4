package io.prestolakehouse.iceberg.deletes;

import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.schema.Field;
import java.util.List;
import java.util.Optional;

/**
 * The deletes that apply to one data file, as the coordinator tells a worker.
 *
 * @param recordedPath the data file as position deletes name it, which in a moved table is not where it lies
 */
public record Deletes(
        String recordedPath, List<DataFile> positionFiles, Optional<Vector> vector, List<ByKey> equalities) {
    /** A deletion vector: a blob inside a Puffin file. */
    public record Vector(String location, long offset, int length, long deletedRows) {}

    /**
     * Equality delete files with the same key.
     *
     * @param keyColumns for each field of the key, its top-level column cut down to that field
     */
    public record ByKey(List<Field> keyColumns, List<DataFile> files) {}
}
