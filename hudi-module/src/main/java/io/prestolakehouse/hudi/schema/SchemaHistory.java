package io.prestolakehouse.hudi.schema;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.convert.InternalSchemaConverter;
import org.apache.hudi.internal.schema.io.FileBasedInternalSchemaStorageManager;
import org.apache.hudi.internal.schema.utils.AvroSchemaEvolutionUtils;
import org.apache.hudi.internal.schema.utils.SerDeHelper;

/**
 * What schema-on-read keeps in {@code .hoodie/.schema}: the table's schemas with their field ids.
 *
 * @param versions by the instant from which files have each; not empty
 */
public record SchemaHistory(ImmutableSortedMap<Long, InternalSchema> versions) {
    /** Spark reads and writes by the ids only with this setting. */
    public static final String SETTING = "hoodie.schema.on.read.enable";

    public static boolean isDeclared(HoodieTableConfig config) {
        return Boolean.parseBoolean(config.getString(SETTING));
    }

    /** Empty unless a commit in the active timeline has left one. */
    public static Optional<SchemaHistory> read(HoodieTableMetaClient table) {
        return Optional.of(new FileBasedInternalSchemaStorageManager(table).getHistorySchemaStr())
                .filter(json -> !json.isEmpty())
                .map(json -> new SchemaHistory(ImmutableSortedMap.copyOf(
                        Maps.transformValues(SerDeHelper.parseSchemas(json), AbsentFields::unmark))));
    }

    /** As in Spark, version 0 stands for all the files from before schema-on-read. */
    public static SchemaHistory startingWith(InternalSchema schema) {
        return new SchemaHistory(ImmutableSortedMap.of(0L, renumbered(schema, 0)));
    }

    public InternalSchema latest() {
        return versions.lastEntry().getValue();
    }

    /** The schema by which Hudi reads the files of this instant. */
    public InternalSchema at(String instant) {
        return Objects.requireNonNullElse(versions.floorEntry(Long.parseLong(instant)), versions.firstEntry())
                .getValue();
    }

    /** Empty if it began later. */
    Optional<SchemaHistory> upTo(long instant) {
        return Optional.of(versions.headMap(instant, true))
                .filter(earlier -> !earlier.isEmpty())
                .map(SchemaHistory::new);
    }

    public SchemaHistory with(long instant, InternalSchema schema) {
        Map<Long, InternalSchema> all = new TreeMap<>(versions);
        all.put(instant, renumbered(schema, instant));
        return new SchemaHistory(ImmutableSortedMap.copyOf(all));
    }

    /** Takes into the latest version what writers without the {@link #SETTING} have added or widened since. */
    public SchemaHistory covering(Schema written) {
        Schema wanted = withHudisColumns(HoodieSchema.fromAvroSchema(written));
        if (wanted.equals(withHudisColumns(InternalSchemaConverter.convert(latest(), written.getFullName())))) {
            return this;
        }
        InternalSchema latest = new InternalSchema(versions.lastKey(), maxId(), latest().getRecord());
        return with(versions.lastKey(), AvroSchemaEvolutionUtils.reconcileSchema(wanted, latest, false));
    }

    /** The greatest id that any field has had. */
    public int maxId() {
        return versions.values().stream()
                .mapToInt(InternalSchema::getMaxColumnId)
                .max()
                .orElseThrow();
    }

    /** The paths of the present fields that some file may hold under another name, or whose name it may give to another. */
    public Set<String> unstableNames() {
        return latest().getAllColsFullName().stream()
                .filter(name -> {
                    int id = latest().findIdByName(name);
                    return versions.descendingMap().values().stream()
                            .dropWhile(version -> version.findIdByName(name) == id)
                            .anyMatch(version -> version.hasColumn(name, false) || version.findField(id) != null);
                })
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Whether a field has ever been renamed or dropped. If not, names find each field in every file. */
    boolean hasLostNames() {
        return !unstableNames().isEmpty()
                || versions.values().stream()
                        .flatMap(version -> version.getAllColsFullName().stream())
                        .anyMatch(name -> latest().findField(name) == null);
    }

    /** The newest first. */
    public String toJson() {
        return SerDeHelper.toJson(versions.descendingMap().values().stream()
                .map(version -> AbsentFields.mark(version, latest()))
                .toList());
    }

    private static InternalSchema renumbered(InternalSchema schema, long version) {
        return new InternalSchema(version, schema.getMaxColumnId(), schema.getRecord());
    }

    private static Schema withHudisColumns(HoodieSchema schema) {
        return HoodieSchemaUtils.addMetadataFields(schema).toAvroSchema();
    }
}
