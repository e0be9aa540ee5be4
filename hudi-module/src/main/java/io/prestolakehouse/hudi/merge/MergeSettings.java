package io.prestolakehouse.hudi.merge;

/**
 * How a catalog merges logs.
 *
 * @param memoryBytes how much of one slice's log records may stay in memory
 */
public record MergeSettings(long memoryBytes, String spillDirectory, UserMergers mergers) {}
