package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.core.scan.ScanTask;
import java.util.List;

/**
 * What one commit does.
 *
 * @param replaced the slices of the file groups that cease to exist
 * @param schema the table's afterwards, with Hudi's own columns
 */
public record Changes(List<NewFile> files, List<ScanTask> replaced, org.apache.avro.Schema schema) {}
