package io.prestolakehouse.core.reader;

import io.prestolakehouse.core.schema.DataType;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What a file says about itself.
 *
 * @param correctedColumns see {@link FileReader#correctedColumns}
 */
public record FileOutline(DataType.Struct schema, OptionalLong rowCount, Set<String> correctedColumns) {}
