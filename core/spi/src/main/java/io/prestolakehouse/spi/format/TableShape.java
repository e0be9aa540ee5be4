package io.prestolakehouse.spi.format;

import io.prestolakehouse.spi.schema.DataType;
import java.util.Map;

/**
 * What a new table takes over from another, in a copy or with LIKE. It names no place, so the two share none.
 *
 * @param columns without the format's own. An initial default stands for the value of rows that leave the column out
 * @param properties as {@link Table#properties} gives them, and those raw ones that hold for any table with these columns
 */
public record TableShape(DataType.Struct columns, Map<String, Object> properties) {}
