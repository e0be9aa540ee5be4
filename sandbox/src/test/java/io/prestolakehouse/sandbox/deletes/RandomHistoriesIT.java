package io.prestolakehouse.sandbox.deletes;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.prestolakehouse.sandbox.Sandbox;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.IcebergTable;
import io.prestolakehouse.sandbox.write.Library;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded histories of appends, both kinds of delete, evolution and rewrites. Each strategy must find the rows that
 * Iceberg's own reader finds. Rows are told apart by a serial number; their keys come from small ranges, so that deletes hit.
 */
class RandomHistoriesIT {
    private static final int NUMBER = 3;
    private static final int TEXT = 4;
    private static final int TIME = 5;
    private static final int NESTED = 7;
    private static final Schema SCHEMA = new Schema(
            required(1, "serial", Types.LongType.get()),
            optional(2, "part", Types.IntegerType.get()),
            optional(NUMBER, "number", Types.IntegerType.get()),
            optional(TEXT, "text", Types.StringType.get()),
            optional(TIME, "time", Types.TimestampType.withoutZone()),
            required(6, "nest", Types.StructType.of(optional(NESTED, "inside", Types.LongType.get()))));

    private final Client sql = Sandbox.newSchema("histories");
    private Random random;
    private IcebergTable writer;
    private Table table;
    private long serial;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("histories", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void allStrategiesAgreeWithTheLibrary(int seed) throws IOException {
        random = new Random(seed * 7919L);
        writer = IcebergTable.create(
                Sandbox.newDirectory("history"), 2, FileFormat.PARQUET, SCHEMA, PartitionSpec.unpartitioned());
        table = writer.table();
        Map<Long, List<Object>> answers = new LinkedHashMap<>();
        writer.append(newRows());
        for (int step = 0; step < 24; step++) {
            step();
            answers.put(writer.snapshotId(), serials(IcebergGenerics.read(table)));
        }

        long past = Iterables.get(answers.keySet(), random.nextInt(answers.size()));
        List<Object> present = answers.get(writer.snapshotId());
        List<Object> filtered = Library.rows(IcebergGenerics.read(table)).stream()
                .filter(row -> Long.valueOf(1).equals(row.get(1)))
                .map(row -> row.get(0))
                .toList();

        // Last, because the library's reader cannot read a table with a dropped key column. It changes no answer.
        table.updateSchema().deleteColumn("text").commit();
        Sandbox.register(sql, "t", table.location());

        Client auto = sql.withSession("lakehouse.delete_join_threshold_rows", 3);
        for (Client client : List.of(
                auto,
                sql.withSession("lakehouse.delete_strategy", "join"),
                sql.withSession("lakehouse.delete_strategy", "scan"))) {
            assertThat(client.query("SELECT serial FROM t").column())
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(present);
            assertThat(client.query("SELECT serial FROM t WHERE part = 1").column())
                    .as("seed %d, filtered", seed)
                    .containsExactlyInAnyOrderElementsOf(filtered);
            List<List<Object>> both = client.query(
                            "SELECT a.serial, b.serial FROM t FOR VERSION AS OF %d a FULL JOIN t b ON a.serial = b.serial"
                                    .formatted(past))
                    .rows();
            assertThat(both.stream().map(row -> row.get(0)).filter(Objects::nonNull))
                    .as("seed %d, past", seed)
                    .containsExactlyInAnyOrderElementsOf(answers.get(past));
            assertThat(both.stream().map(row -> row.get(1)).filter(Objects::nonNull))
                    .as("seed %d, self-join", seed)
                    .containsExactlyInAnyOrderElementsOf(present);
        }
    }

    private void step() throws IOException {
        List<FileScanTask> files = ImmutableList.copyOf(table.newScan().planFiles());
        FileScanTask file = files.get(random.nextInt(files.size()));
        switch (random.nextInt(10)) {
            case 0, 1 -> writer.append(newRows());
            case 2, 3 -> writer.commit(equalityDelete(file.spec(), file.partition()));
            case 4 -> writer.commit(positionDelete(file));
            case 5 -> {
                // As a stream commits: the equality delete spares the new file, and the position delete does not.
                List<DataFile> added = writer.writeData(newRows());
                writer.commit(
                        added,
                        List.of(
                                equalityDelete(table.spec(), added.get(0).partition()),
                                writer.writePositionDeletes(added.get(0), 0)));
            }
            case 6 -> writer.commit(equalityDelete(table.specs().get(0), null));
            case 7 -> repartition();
            case 8 -> evolve();
            default -> rewrite(file);
        }
    }

    private void repartition() {
        var update = table.updateSpec();
        table.spec().fields().forEach(field -> update.removeField(field.name()));
        boolean byIdentity = table.spec().fields().stream()
                .anyMatch(field -> field.transform().isIdentity());
        update.addField(byIdentity ? Expressions.bucket("part", 2) : Expressions.ref("part"));
        if (table.spec().isUnpartitioned() || byIdentity || random.nextBoolean()) {
            update.commit();
        }
    }

    private void evolve() {
        String number = table.schema().findColumnName(NUMBER);
        if (random.nextBoolean()) {
            table.updateSchema().renameColumn(number, number + "x").commit();
        } else {
            table.updateSchema().updateColumn(number, Types.LongType.get()).commit();
        }
    }

    /** Replaces a file by one of new rows under the old sequence number, so that later deletes reach those. */
    private void rewrite(FileScanTask old) throws IOException {
        var rewrite = table.newRewrite()
                .validateFromSnapshot(writer.snapshotId())
                .dataSequenceNumber(old.file().dataSequenceNumber())
                .deleteFile(old.file());
        writer.writeData(newRows().subList(0, (int) old.file().recordCount())).forEach(rewrite::addFile);
        rewrite.commit();
    }

    private DeleteFile positionDelete(FileScanTask file) throws IOException {
        return writer.writePositionDeletes(
                file.file(), random.nextInt((int) file.file().recordCount()));
    }

    private DeleteFile equalityDelete(PartitionSpec spec, StructLike partition) throws IOException {
        List<Integer> candidates = new ArrayList<>(List.of(NUMBER, TEXT, TIME, NESTED));
        Collections.shuffle(candidates, random);
        List<Integer> key = candidates.subList(0, 1 + random.nextInt(2));
        Schema keySchema = TypeUtil.select(table.schema(), Set.copyOf(key));
        EqualityDeleteWriter<Record> file = new GenericFileWriterFactory.Builder(table)
                .equalityFieldIds(key.stream().mapToInt(Integer::intValue).toArray())
                .equalityDeleteRowSchema(keySchema)
                .build()
                .newEqualityDeleteWriter(
                        OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                        spec,
                        spec.isUnpartitioned() ? null : partition);
        try (file) {
            file.write(record(keySchema.asStruct()));
        }
        return file.toDeleteFile();
    }

    private List<List<Object>> newRows() {
        return IntStream.range(0, 12)
                .mapToObj(index ->
                        table.schema().columns().stream().map(this::value).toList())
                .toList();
    }

    private Record record(Types.StructType type) {
        Record record = GenericRecord.create(type);
        type.fields().forEach(field -> record.setField(field.name(), value(field)));
        return record;
    }

    private Object value(Types.NestedField field) {
        int choice = random.nextInt(5);
        if (field.isOptional() && choice == 0) {
            return null;
        }
        return switch (field.type().typeId()) {
            case STRUCT -> record(field.type().asStructType());
            case STRING -> "k" + choice;
            // These differ in microseconds only.
            case TIMESTAMP -> LocalDateTime.of(2024, 1, 1, 0, 0, 0, choice * 1000);
            case INTEGER -> field.name().equals("part") ? choice % 2 : choice;
            default -> field.isRequired() ? serial++ : (long) choice;
        };
    }

    private static List<Object> serials(IcebergGenerics.ScanBuilder scan) {
        return Library.rows(scan).stream().map(row -> row.get(0)).toList();
    }
}
