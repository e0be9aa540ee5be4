package io.prestolakehouse.testing.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.HudiClients;
import io.prestolakehouse.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieEmptyRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieOperation;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.storage.StorageConfiguration;

/**
 * A table that Hudi's Java client writes. Its rows start with the key, the partition value and the ordering value, and
 * unless a test says otherwise they are (id, part, ts, name) with one directory for each value of part.
 */
final class HudiTestTable {
    static final Schema SCHEMA = fields().optionalString("part")
            .optionalLong("ts")
            .optionalString("name")
            .endRecord();

    /** One schema for all of these tests. */
    static final Supplier<Client> SQL = Suppliers.memoize(() -> Sandbox.newSchema("hudi"));

    private final Path root = Sandbox.newDirectory("hudi 50% é");
    private final Properties properties = HudiClients.properties("id", "part");
    private final Supplier<String> name = Suppliers.memoize(() -> register(root));
    private Schema schema = SCHEMA;
    private Function<List<Object>, String> partitioner = row -> String.valueOf(row.get(1));

    private HudiTestTable(String type, int version) {
        set("hoodie.table.name", "t");
        set("hoodie.table.type", type);
        set("hoodie.table.version", version);
        set("hoodie.write.table.version", version);
        set("hoodie.write.auto.upgrade", false);
        set("hoodie.table.ordering.fields", "ts");
        set("hoodie.table.keygenerator.class", "org.apache.hudi.keygen.SimpleAvroKeyGenerator");
        set("hoodie.metadata.enable", false);
        set("hoodie.clean.automatic", false);
        set("hoodie.archive.automatic", false);
        set("hoodie.compact.inline.max.delta.commits", 1);
        set("hoodie.memory.dfs.buffer.max.size", 4096);
        // Leaves unfinished writes as they are, and lets later ones pass them.
        set("hoodie.clean.failed.writes.policy", "NEVER");
    }

    static HudiTestTable copyOnWrite(int version) {
        return new HudiTestTable("COPY_ON_WRITE", version);
    }

    static HudiTestTable mergeOnRead(int version) {
        return new HudiTestTable("MERGE_ON_READ", version);
    }

    /** The start of a schema: its key. */
    static SchemaBuilder.FieldAssembler<Schema> fields() {
        return SchemaBuilder.record("row").fields().requiredString("id");
    }

    /** Registers a directory under a new name, which it returns. */
    static String register(Object location) {
        String table = Sandbox.uniqueName("t");
        Sandbox.register(SQL.get(), table, location);
        return table;
    }

    /** Has the connector compact a table of {@link #SQL}. */
    static void compactBySql(String table) {
        SQL.get()
                .query("CALL system.compact_table('%s', '%s', NULL, false)"
                        .formatted(SQL.get().schema(), table));
    }

    /** The regular files at or below a directory whose paths from there match, in order. */
    static List<Path> files(Path directory, String pattern) {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile)
                    .filter(file -> directory.relativize(file).toString().matches(pattern))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Changes a table's hoodie.properties behind Hudi's back. Null removes the property. */
    static void alterProperty(Path root, String key, String value) throws IOException {
        Path file = root.resolve(".hoodie/hoodie.properties");
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        lines.removeIf(line -> line.startsWith(key + "=") || line.startsWith("hoodie.table.checksum="));
        if (value != null) {
            lines.add(key + "=" + value);
        }
        Files.write(file, lines);
    }

    /** Sets a property of the table, before the first write, or of the writer. */
    HudiTestTable set(String key, Object value) {
        properties.setProperty(key, value.toString());
        return this;
    }

    HudiTestTable withMetadataTable() {
        return set("hoodie.metadata.enable", true).set("hoodie.metadata.index.column.stats.enable", false);
    }

    /** The schema of the writes from now on. */
    HudiTestTable withSchema(Schema newSchema) {
        schema = newSchema;
        return this;
    }

    HudiTestTable partitionedBy(Function<List<Object>, String> newPartitioner) {
        partitioner = newPartitioner;
        return this;
    }

    Path root() {
        return root;
    }

    /** The table's name in {@link #SQL}. */
    String name() {
        return name.get();
    }

    /** The rows of the table, or of the table with a clause after its name, in order. */
    List<List<Object>> select(String columns, String clause) {
        return SQL.get()
                .query("SELECT %s FROM %s %s ORDER BY %1$s".formatted(columns, name(), clause))
                .rows();
    }

    List<List<Object>> names(String clause) {
        return select("id, name", clause);
    }

    List<List<Object>> readOptimizedNames() {
        return SQL.get()
                .query("SELECT id, name FROM \"%s$ro\" ORDER BY id".formatted(name()))
                .rows();
    }

    /** Returns the instant, as the other writes do. */
    String upsert(List<?>... rows) {
        return commit(begin(rows));
    }

    /** Writes only some columns, as Spark's MERGE INTO does. */
    String upsertPartially(Schema columns, List<?>... rows) {
        set("hoodie.write.partial.update.schema", columns);
        String instant = commit(begin((client, time) -> client.upsert(records(columns, rows), time)));
        properties.remove("hoodie.write.partial.update.schema");
        return instant;
    }

    /** Does not look for existing keys. */
    String insert(List<?>... rows) {
        // Only the client that wrote can record the commit's operation.
        return withClient(client -> {
            String instant = client.startCommit();
            List<WriteStatus> statuses = client.insert(records(schema, rows), instant);
            assertThat(statuses).noneMatch(WriteStatus::hasErrors);
            assertThat(client.commit(instant, statuses)).isTrue();
            return instant;
        });
    }

    /** An ordering value of 0 deletes whatever the row's is. */
    String delete(String id, String partition, Comparable<?> orderingValue) {
        HoodieRecord<IndexedRecord> delete = new HoodieEmptyRecord<>(
                new HoodieKey(id, partition),
                HoodieOperation.DELETE,
                orderingValue,
                HoodieRecord.HoodieRecordType.AVRO);
        return commit(begin((client, instant) -> client.upsert(new ArrayList<>(List.of(delete)), instant)));
    }

    /** Logs a record with its kind of change, as Flink does in changelog mode. */
    String upsert(HoodieOperation operation, List<?> row) {
        set("hoodie.allow.operation.metadata.field", true);
        HoodieRecord<IndexedRecord> plain = records(schema, row).get(0);
        return commit(begin((client, instant) ->
                client.upsert(new ArrayList<>(List.of(plain.newInstance(plain.getKey(), operation))), instant)));
    }

    /** A write whose files are there and whose commit is not. */
    record Pending(String instant, List<WriteStatus> statuses) {}

    Pending begin(List<?>... rows) {
        return begin((client, instant) -> client.upsert(records(schema, rows), instant));
    }

    String commit(Pending write) {
        assertThat(write.statuses()).noneMatch(WriteStatus::hasErrors);
        boolean committed = withClient(client -> client.commit(write.instant(), write.statuses()));
        assertThat(committed).isTrue();
        return write.instant();
    }

    String scheduleCompaction() {
        return withClient(client -> client.scheduleCompaction(Option.empty()).get());
    }

    String compact() {
        String instant = scheduleCompaction();
        withClient(client -> client.compact(instant, true));
        return instant;
    }

    /** Rewrites each partition's files as one new file group. */
    String cluster() {
        set("hoodie.clustering.inline.max.commits", 1);
        String instant =
                withClient(client -> client.scheduleClustering(Option.empty()).get());
        withClient(client -> client.cluster(instant, true));
        return instant;
    }

    /** Keeps only the newest slice of each file group, and savepointed ones. */
    void clean() {
        set("hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS").set("hoodie.clean.fileversions.retained", 1);
        Object cleaned = withClient(HoodieJavaWriteClient::clean);
        assertThat(cleaned).isNotNull();
    }

    /** Archives all but the last two commits. */
    void archive() {
        set("hoodie.keep.min.commits", 2).set("hoodie.keep.max.commits", 3);
        set("hoodie.clean.commits.retained", 1).set("hoodie.commits.archival.batch", 1);
        run(HoodieJavaWriteClient::archive);
    }

    HoodieTimeline activeTimeline() {
        return HudiClients.metaClient(root).getActiveTimeline();
    }

    void run(Consumer<HoodieJavaWriteClient<IndexedRecord>> action) {
        withClient(client -> {
            action.accept(client);
            return true;
        });
    }

    /** The keys and names that Hudi's own file group reader gives for one partition. */
    List<List<Object>> namesByHudi(String partition) throws IOException {
        HoodieTableMetaClient metaClient = HudiClients.metaClient(root);
        StorageConfiguration<?> storage = metaClient.getStorageConf();
        HoodieTimeline timeline = metaClient.getActiveTimeline().filterCompletedAndCompactionInstants();
        String latest = timeline.lastInstant().get().requestedTime();
        HoodieSchema whole = HoodieSchemaUtils.addMetadataFields(HoodieSchema.fromAvroSchema(schema));
        List<List<Object>> rows = new ArrayList<>();
        try (HoodieTableFileSystemView view = HoodieTableFileSystemView.fileListingBasedFileSystemView(
                new HoodieLocalEngineContext(storage), metaClient, timeline)) {
            for (FileSlice slice :
                    view.getLatestMergedFileSlicesBeforeOrOn(partition, latest).toList()) {
                try (ClosableIterator<IndexedRecord> records = HoodieFileGroupReader.<IndexedRecord>newBuilder()
                        .withReaderContext(new HoodieAvroReaderContext(
                                storage, metaClient.getTableConfig(), Option.empty(), Option.empty()))
                        .withHoodieTableMetaClient(metaClient)
                        .withLatestCommitTime(latest)
                        .withFileSlice(slice)
                        .withDataSchema(whole)
                        .withRequestedSchema(whole)
                        .withProps(
                                TypedProperties.copy(metaClient.getTableConfig().getProps()))
                        .build()
                        .getClosableIterator()) {
                    records.forEachRemaining(record -> rows.add(Sandbox.row(
                            ((GenericRecord) record).get("id").toString(),
                            Objects.toString(((GenericRecord) record).get("name"), null))));
                }
            }
        }
        return rows;
    }

    private Pending begin(BiFunction<HoodieJavaWriteClient<IndexedRecord>, String, List<WriteStatus>> write) {
        return withClient(client -> {
            String instant = client.startCommit();
            return new Pending(instant, write.apply(client, instant));
        });
    }

    private List<HoodieRecord<IndexedRecord>> records(Schema schema, List<?>... rows) {
        List<HoodieRecord<IndexedRecord>> records = new ArrayList<>();
        for (List<?> row : rows) {
            GenericRecord record = new GenericData.Record(schema);
            for (Schema.Field field : schema.getFields()) {
                record.put(field.pos(), avro(field.schema(), row.get(field.pos())));
            }
            records.add(new HoodieAvroIndexedRecord(
                    new HoodieKey((String) row.get(0), partitioner.apply(new ArrayList<>(row))), record));
        }
        return records;
    }

    private static Object avro(Schema schema, Object value) {
        if (value instanceof Long number && schema.isUnion() && schema.getIndexNamed("int") != null) {
            return number.intValue();
        }
        return value instanceof String text ? new Utf8(text) : value;
    }

    private <T> T withClient(Function<HoodieJavaWriteClient<IndexedRecord>, T> action) {
        try (HoodieJavaWriteClient<IndexedRecord> client = HudiClients.writer(root, properties, schema)) {
            return action.apply(client);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
