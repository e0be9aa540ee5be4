package io.prestolakehouse.spi.catalog;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.storage.Location;

/** One table's part in {@link TableCatalog#swapTogether}. */
public record PointerChange(SchemaTableName name, Location expected, Location next) {}
