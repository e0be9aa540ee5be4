package io.prestolakehouse.sandbox.model;

enum Format {
    ICEBERG,
    HUDI
}
