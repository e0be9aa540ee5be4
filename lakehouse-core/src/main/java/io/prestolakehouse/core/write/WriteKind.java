package io.prestolakehouse.core.write;

/** The statement that writes. */
public enum WriteKind {
    INSERT,
    DELETE,
    UPDATE,
    MERGE
}
