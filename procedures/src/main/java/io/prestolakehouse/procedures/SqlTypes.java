package io.prestolakehouse.procedures;

import io.prestolakehouse.spi.schema.DataType;
import java.util.Optional;

/** Reads a type as CREATE TABLE would. The connector binds it. */
public interface SqlTypes {
    /** Empty if the text is no type. Fails, naming the column, for a type that cannot be stored. */
    Optional<DataType> parse(String column, String type);
}
