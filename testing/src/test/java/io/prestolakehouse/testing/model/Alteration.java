package io.prestolakehouse.testing.model;

/** The ways in which a table's columns change. */
enum Alteration {
    ADD,
    RENAME,
    DROP,
    WIDEN,
    DROP_NOT_NULL,
    ADD_FIELD,
    RENAME_FIELD,
    DROP_FIELD,
    WIDEN_FIELD
}
