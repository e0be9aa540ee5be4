package io.prestolakehouse.hudi.plan;

import java.util.Map;

/**
 * A listing of one partition.
 *
 * @param lengths in bytes, by file name
 */
record PartitionFiles(String path, Map<String, Long> lengths, boolean fromStorage) {}
