package io.prestolakehouse.hudi.schema;

import static io.prestolakehouse.spi.LakehouseErrorCode.LAKEHOUSE_UNREADABLE_TABLE;

import io.prestolakehouse.files.avro.AvroSchemas;
import io.prestolakehouse.hudi.timeline.Commit;
import io.prestolakehouse.hudi.timeline.Timeline;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.FieldMapping;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaType;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.Type;
import org.apache.hudi.internal.schema.convert.InternalSchemaConverter;
import org.apache.hudi.internal.schema.utils.SerDeHelper;

/** Finds the schema that a table had after some of its commits. */
public final class SchemaResolver {
    /** Ids of our own making start here, clear of those that schema-on-read assigns. */
    private static final int FIRST_FREE_ID = 1 << 24;

    private int nextId = FIRST_FREE_ID;

    private SchemaResolver() {}

    /**
     * As in Hudi, the commit that began last gives the schema. It can know nothing of a column that a commit added
     * while it ran, and a compaction can carry an old schema, so a schema that has grown from its own goes first.
     */
    public static TableSchema resolve(Timeline timeline, List<Commit> commits) {
        Optional<HoodieSchema> written = Optional.empty();
        Optional<InternalSchema> withIds = Optional.empty();
        Optional<Commit> lastWrite = Optional.empty();
        for (Commit commit : commits.stream()
                .sorted(Comparator.comparing(Commit::instant).reversed())
                .toList()) {
            if (lastWrite.isPresent()
                    && commit.completion().compareTo(lastWrite.get().instant()) <= 0) {
                continue;
            }
            HoodieCommitMetadata metadata = timeline.metadata(commit);
            // Compaction and clustering change no column, and do not pass on the schema with ids.
            boolean isWrite = WriteOperationType.canUpdateSchema(metadata.getOperationType());
            Optional<HoodieSchema> own = writerSchema(metadata);
            if (written.isEmpty()
                    || (isWrite
                            && own.isPresent()
                            && SchemaOrder.hasGrown(
                                    written.get().toAvroSchema(), own.get().toAvroSchema()))) {
                written = own;
            }
            if (lastWrite.isEmpty() && written.isPresent() && isWrite) {
                lastWrite = Optional.of(commit);
                withIds = SerDeHelper.fromJson(metadata.getMetadata(SerDeHelper.LATEST_SCHEMA))
                        .toJavaOptional();
            }
        }
        Optional<SchemaHistory> history;
        if (withIds.isPresent()) {
            history = Optional.of(history(timeline, commits)
                    .orElseThrow(() -> timeline.tableStorage()
                            .failure(
                                    LAKEHOUSE_UNREADABLE_TABLE,
                                    "it uses schema-on-read, but .hoodie/.schema holds no history of its columns")));
        } else {
            // The writes may all be archived, or the last one may come from a writer that knows nothing of the ids.
            boolean mayHaveIds = lastWrite.isEmpty() || SchemaHistory.isDeclared(timeline.config());
            Optional<Schema> own = lastWrite.isEmpty() ? Optional.empty() : written.map(HoodieSchema::toAvroSchema);
            history = (mayHaveIds && written.isPresent() ? history(timeline, commits) : Optional.<SchemaHistory>empty())
                    .filter(found -> own.isEmpty() || found.hasLostNames())
                    .map(found -> own.map(found::covering).orElse(found));
            withIds = history.map(SchemaHistory::latest);
        }
        String name = written.map(HoodieSchema::getFullName).orElse("record");
        HoodieSchema schema = withIds.map(internal -> InternalSchemaConverter.convert(internal, name))
                .orElse(written.orElse(null));
        Schema avro = withPartitionColumns(
                HoodieSchemaUtils.addMetadataFields(schema == null ? withoutCommits(timeline) : schema)
                        .toAvroSchema(),
                timeline.config());
        List<FieldMapping.Entry> ids =
                withIds.map(internal -> entries(internal.getRecord())).orElse(List.of());
        DataType.Struct columns = new DataType.Struct(new SchemaResolver().identify(AvroSchemas.toStruct(avro), ids));
        return new TableSchema(
                commented(columns, avro),
                avro.toString(),
                history.map(SchemaResolver::names).orElse(Map.of()));
    }

    private static Optional<HoodieSchema> writerSchema(HoodieCommitMetadata metadata) {
        return Optional.ofNullable(metadata.getMetadata(HoodieCommitMetadata.SCHEMA_KEY))
                .filter(text -> !text.isEmpty())
                .map(HoodieSchema::parse)
                .filter(schema -> schema.getType() == HoodieSchemaType.RECORD);
    }

    private static HoodieSchema withoutCommits(Timeline timeline) {
        return new TableSchemaResolver(timeline.metaClient())
                .getTableSchemaIfPresent(false)
                .toJavaOptional()
                .filter(schema -> schema.getType() == HoodieSchemaType.RECORD)
                .orElseThrow(() -> timeline.tableStorage()
                        .failure(
                                LAKEHOUSE_UNREADABLE_TABLE, "neither a commit nor hoodie.properties gives its schema"));
    }

    /** Where the writer drops partition columns from files, it may drop them from the schema too. */
    private static Schema withPartitionColumns(Schema schema, HoodieTableConfig config) {
        if (!config.shouldDropPartitionColumns()) {
            return schema;
        }
        List<Schema.Field> fields = new ArrayList<>();
        schema.getFields().forEach(field -> fields.add(new Schema.Field(field, field.schema())));
        for (String name : config.getPartitionFields().orElse(new String[0])) {
            if (schema.getField(name) == null && !name.contains(".")) {
                Schema type = config.getTableCreateSchema()
                        .toJavaOptional()
                        .map(created -> created.toAvroSchema().getField(name))
                        .map(Schema.Field::schema)
                        .orElseGet(() ->
                                Schema.createUnion(Schema.create(Schema.Type.NULL), Schema.create(Schema.Type.STRING)));
                fields.add(new Schema.Field(name, type));
            }
        }
        return Schema.createRecord(schema.getName(), null, schema.getNamespace(), false, fields);
    }

    private static Optional<SchemaHistory> history(Timeline timeline, List<Commit> commits) {
        long newest = commits.stream()
                .mapToLong(commit -> Long.parseLong(commit.instant()))
                .max()
                .orElseThrow();
        return SchemaHistory.read(timeline.metaClient()).flatMap(history -> history.upTo(newest));
    }

    private static Map<Long, List<FieldMapping.Entry>> names(SchemaHistory schemas) {
        Map<Long, List<FieldMapping.Entry>> history = new HashMap<>();
        List<FieldMapping.Entry> next = null;
        for (Map.Entry<Long, InternalSchema> version :
                schemas.versions().descendingMap().entrySet()) {
            List<FieldMapping.Entry> names = entries(version.getValue().getRecord());
            next = next == null ? names : survivors(names, next);
            history.put(version.getKey(), next);
        }
        return history;
    }

    /** Takes the id from each field that the next version dropped, since Hudi may give it to a field that is added later. */
    private static List<FieldMapping.Entry> survivors(List<FieldMapping.Entry> fields, List<FieldMapping.Entry> next) {
        Map<Integer, List<FieldMapping.Entry>> kept = new HashMap<>();
        next.forEach(field -> kept.put(field.id(), field.children()));
        return fields.stream()
                .map(field -> new FieldMapping.Entry(
                        kept.containsKey(field.id()) ? field.id() : Field.NO_ID,
                        field.names(),
                        survivors(field.children(), kept.getOrDefault(field.id(), List.of()))))
                .toList();
    }

    private static List<FieldMapping.Entry> entries(Type type) {
        return type instanceof Type.NestedType nested
                ? nested.fields().stream()
                        .map(field ->
                                new FieldMapping.Entry(field.fieldId(), List.of(field.name()), entries(field.type())))
                        .toList()
                : List.of();
    }

    private List<Field> identify(DataType.Struct struct, List<FieldMapping.Entry> known) {
        return new FieldMapping(false, known)
                .identify(struct).fields().stream().map(this::asTableField).toList();
    }

    /** No field is required, since files may be older than it is. */
    private Field asTableField(Field field) {
        int id = field.id() == Field.NO_ID ? nextId++ : field.id();
        DataType type = field.type();
        if (type instanceof DataType.Temporal time && time.meaning() == DataType.Meaning.INSTANT) {
            type = new DataType.Temporal(DataType.Meaning.BARE_INSTANT, time.unit());
        }
        return Field.optional(
                id,
                field.name(),
                type.withChildren(
                        type.children().stream().map(this::asTableField).toList()));
    }

    private static DataType.Struct commented(DataType.Struct columns, Schema avro) {
        return new DataType.Struct(columns.fields().stream()
                .map(field -> new Field(
                        field.id(),
                        field.name(),
                        field.type(),
                        false,
                        Optional.ofNullable(avro.getField(field.name()).doc()).filter(text -> !text.isEmpty()),
                        Optional.empty()))
                .toList());
    }
}
