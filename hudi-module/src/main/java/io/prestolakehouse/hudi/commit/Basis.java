package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.core.schema.DataType;
import java.util.List;

/**
 * The table as a statement read it.
 *
 * @param commits the instants of those in the active timeline, in order of completion
 */
public record Basis(List<String> commits, DataType.Struct columns) {}
