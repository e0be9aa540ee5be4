package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** The Parquet files that {@code add_files} gives an Iceberg table, with and without field ids. They lie outside it. */
final class AddedFiles {
    /** The footer's length and the magic number. */
    private static final int TRAILER_BYTES = 8;

    private final Subject subject;
    private final Model model;
    private final Set<Path> files = new HashSet<>();
    private final Set<Path> withoutIds = new HashSet<>();

    AddedFiles(Subject subject) {
        this.subject = subject;
        this.model = subject.model;
    }

    /** False if a footer cannot tell a file's partition. */
    boolean add(Step step, List<ModelColumn> partitionColumns) throws IOException {
        if (partitionColumns.stream()
                .anyMatch(column -> column.type().isFloating() || column.type() == ColumnType.UUID)) {
            return false;
        }
        Dice dice = step.dice("step");
        Table table = Library.table(subject.client, subject.name);
        boolean ids = dice.percent(50) || hasReusedName(table);
        List<Row> rows = Rows.random(model.columns(), step);
        Path directory = Sandbox.newDirectory("added");
        for (List<Row> batch : Lists.partition(rows, partitionColumns.isEmpty() ? 5 : 1)) {
            Path file = directory.resolve(batch.get(0).serial() + ".parquet");
            write(table.schema(), batch, file);
            files.add(file);
            if (!ids) {
                removeIds(file);
                withoutIds.add(file);
            }
        }
        subject.note("files %s field ids: %s".formatted(ids ? "with" : "without", Rows.text(model.columns(), rows)));
        Runnable call = () -> subject.call("add_files", step, "location => " + Sql.literal(directory));
        call.run();
        model.append(rows);
        if (dice.percent(25)) {
            subject.refuses("is already in the table", call);
        }
        return true;
    }

    boolean hasLiveFileWithoutIds() {
        return !withoutIds.isEmpty()
                && Library.tasks(subject.client, subject.name).stream()
                        .anyMatch(task -> withoutIds.contains(path(task)));
    }

    /** The connector deletes none. */
    void checkKept() {
        assertThat(files).allMatch(Files::exists);
    }

    /** The library's expiry does delete them. */
    void forgetDeleted() {
        files.removeIf(Files::notExists);
    }

    /** Those with deleted rows are the user's to delete. Once their snapshots have expired, the table may not know them. */
    void prepareToErase(Step step, Runnable erasure) {
        if (files.isEmpty()) {
            return;
        }
        Set<Path> whole = Library.tasks(subject.client, subject.name).stream()
                .filter(task -> task.deletes().isEmpty())
                .map(AddedFiles::path)
                .collect(toSet());
        Set<Path> spent = Set.copyOf(Sets.difference(files, whole));
        if (spent.isEmpty()) {
            return;
        }
        if (model.hasWholeHistory()) {
            subject.refuses("not its own to delete", erasure);
        }
        subject.upkeep("compact_table", step, "merge_small_files => false");
        subject.note("delete " + spent);
        try {
            for (Path file : spent) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        files.removeAll(spent);
    }

    /** Under a name mapping, a name stays with the field that had it first. */
    private static boolean hasReusedName(Table table) {
        Schema present = table.schema();
        return table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)
                && table.schemas().values().stream()
                        .flatMap(earlier -> TypeUtil.indexById(earlier.asStruct()).values().stream())
                        .filter(old -> present.findField(old.fieldId()) == null
                                || !present.findField(old.fieldId()).name().equals(old.name()))
                        .anyMatch(lost -> TypeUtil.indexById(present.asStruct()).values().stream()
                                .anyMatch(field -> field.name().equals(lost.name())));
    }

    private void write(Schema schema, List<Row> rows, Path file) throws IOException {
        try (FileAppender<Record> writer = Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
                .schema(schema)
                .createWriterFunc(GenericParquetWriter::create)
                .build()) {
            rows.forEach(row -> writer.add(LibraryValues.iceberg(schema, model.columns(), row)));
        }
    }

    private static void removeIds(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer trailer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int end = bytes.length - TRAILER_BYTES;
        int start = end - trailer.getInt(end);
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, end - start));
        footer.getSchema().forEach(SchemaElement::unsetField_id);
        footer.unsetKey_value_metadata();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        output.write(bytes, 0, start);
        Util.writeFileMetaData(footer, output);
        trailer.putInt(end, output.size() - start);
        output.write(bytes, end, TRAILER_BYTES);
        Files.write(file, output.toByteArray());
    }

    private static Path path(FileScanTask task) {
        return Path.of(task.file().location().replaceFirst("^file:", ""));
    }
}
