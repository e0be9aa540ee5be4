package io.prestolakehouse.hudi.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.FieldMapping;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A table's columns, and how to find them in the files of each commit.
 *
 * @param avro the same columns as Avro schema text
 * @param namesSince under schema-on-read, the names that fields had from each instant on; otherwise empty
 */
public record TableSchema(
        @JsonProperty("columns") DataType.Struct columns,
        @JsonProperty("avro") String avro,
        @JsonProperty("namesSince") Map<Long, List<FieldMapping.Entry>> namesSince) {
    /** For files and log blocks that the commit at this instant wrote. */
    public FieldMapping mappingAt(String instant) {
        if (namesSince.isEmpty()) {
            return FieldMapping.byName(columns).withFloatsWideningAsText();
        }
        TreeMap<Long, List<FieldMapping.Entry>> history = new TreeMap<>(namesSince);
        // Files from before schema-on-read was turned on have the first names that it recorded.
        List<FieldMapping.Entry> names = Objects.requireNonNullElse(
                        history.floorEntry(Long.parseLong(instant)), history.firstEntry())
                .getValue();
        return new FieldMapping(false, names).withFloatsWideningAsText();
    }
}
