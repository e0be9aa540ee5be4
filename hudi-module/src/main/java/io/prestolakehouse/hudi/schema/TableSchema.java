package io.prestolakehouse.hudi.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.FieldMapping;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;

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
    /** Parses {@link #avro} anew for each call. */
    public Schema toAvroSchema() {
        return HoodieSchema.parse(avro).toAvroSchema();
    }

    /** Whether the table uses schema-on-read. */
    public boolean usesIds() {
        return !namesSince.isEmpty();
    }

    /** For files and log blocks that the commit at this instant wrote. */
    public FieldMapping mappingAt(String instant) {
        return namesAt(instant).withFloatsWideningAsText().withTimestampsRepaired();
    }

    private FieldMapping namesAt(String instant) {
        if (namesSince.isEmpty()) {
            return FieldMapping.byName(columns);
        }
        TreeMap<Long, List<FieldMapping.Entry>> history = new TreeMap<>(namesSince);
        // Files from before schema-on-read was turned on have the first names that it recorded.
        List<FieldMapping.Entry> names = Objects.requireNonNullElse(
                        history.floorEntry(Long.parseLong(instant)), history.firstEntry())
                .getValue();
        return new FieldMapping(false, names);
    }

    /** Whether a field has ever been renamed or dropped. If not, names find each field in every file. */
    public boolean hasLostNames() {
        List<FieldMapping.Entry> latest = namesSince.isEmpty()
                ? List.of()
                : new TreeMap<>(namesSince).lastEntry().getValue();
        return !namesSince.values().stream().allMatch(names -> areAmong(names, latest));
    }

    private static boolean areAmong(List<FieldMapping.Entry> fields, List<FieldMapping.Entry> latest) {
        return fields.stream()
                .allMatch(field -> latest.stream()
                        .anyMatch(same -> same.id() == field.id()
                                && same.names().equals(field.names())
                                && areAmong(field.children(), same.children())));
    }

    /** Those besides Hudi's own. */
    public List<Field> dataColumns() {
        return columns.fields().stream()
                .filter(field -> !HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION.contains(field.name()))
                .toList();
    }

    /** One that the table is known to have. */
    public Field column(String name) {
        return cutDownTo(name).orElseThrow();
    }

    /** The column that holds a field which is named with dots between its structs, with no other field in those. */
    public Optional<Field> cutDownTo(String path) {
        return cutDown(columns, path);
    }

    private static Optional<Field> cutDown(DataType parent, String path) {
        int dot = path.indexOf('.');
        return parent.children().stream()
                .filter(field -> field.name().equals(dot < 0 ? path : path.substring(0, dot)))
                .findFirst()
                .flatMap(field -> dot < 0
                        ? Optional.of(field)
                        : cutDown(field.type(), path.substring(dot + 1))
                                .map(inner -> field.withType(new DataType.Struct(List.of(inner)))));
    }
}
