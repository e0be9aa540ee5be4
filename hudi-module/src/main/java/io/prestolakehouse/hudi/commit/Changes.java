package io.prestolakehouse.hudi.commit;

import io.prestolakehouse.core.scan.ScanTask;
import java.util.List;
import java.util.Map;

/**
 * What one commit does.
 *
 * @param replaced the slices of the file groups that cease to exist
 * @param schema the table's afterwards, with Hudi's own columns
 * @param extra for the commit's metadata
 */
public record Changes(
        List<NewFile> files, List<ScanTask> replaced, org.apache.avro.Schema schema, Map<String, String> extra) {}
