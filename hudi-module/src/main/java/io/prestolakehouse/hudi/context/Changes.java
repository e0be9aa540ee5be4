package io.prestolakehouse.hudi.context;

import io.prestolakehouse.hudi.schema.Evolution;
import io.prestolakehouse.spi.format.read.ScanTask;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;

/**
 * The files that one commit adds, and the file groups that it replaces.
 *
 * @param replaced the slices of the file groups that cease to exist
 * @param schema the table's afterwards, with Hudi's own columns
 * @param evolution how that came from the schema before, unless it is the same or has just gained a column by name
 */
public record Changes(
        List<NewFile> files, List<ScanTask> replaced, org.apache.avro.Schema schema, Optional<Evolution> evolution) {
    public Changes(List<NewFile> files, List<ScanTask> replaced, org.apache.avro.Schema schema) {
        this(files, replaced, schema, Optional.empty());
    }

    /** One of the replaced slices for each partition that gets no file. */
    public Collection<ScanTask> replacedByNothing(HudiWriteContext writeContext) {
        Map<String, ScanTask> slices = new TreeMap<>();
        replaced.forEach(slice -> slices.putIfAbsent(writeContext.partitionOf(slice), slice));
        files.forEach(file -> slices.remove(file.partition()));
        return slices.values();
    }

    /** As a commit's metadata has it. */
    public String committedSchema() {
        return HoodieSchemaUtils.removeMetadataFields(HoodieSchema.fromAvroSchema(schema))
                .toString();
    }
}
