package io.prestolakehouse.iceberg.load;

/** What to do with a directory that is no partition. The names are the values of {@code recursive_directory}. */
public enum Recursion {
    /** Take its files. */
    TRUE,
    /** Pass over it. */
    FALSE,
    FAIL
}
