package io.prestolakehouse.testing.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.prestolakehouse.sandbox.tables.IcebergTableWriter;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** What another engine does to an Iceberg table, through Iceberg's own library. */
final class IcebergCommits {
    /** Where a live row lies. */
    private record Place(FileScanTask task, long position) {
        DataFile file() {
            return task.file();
        }

        /** Equal for the files of one partition of one spec. */
        String partition() {
            return task.spec().specId() + "/" + IcebergLayout.texts(task.partition());
        }
    }

    private final Subject subject;
    private final Model model;
    private final AddedFiles added;

    /** The ids of the columns and fields that equality deletes have used. */
    private final Set<Integer> keyColumns = new HashSet<>();

    IcebergCommits(Subject subject, AddedFiles added) {
        this.added = added;
        this.subject = subject;
        this.model = subject.model;
    }

    List<String> history() {
        return Lists.reverse(Lists.transform(SnapshotUtil.currentAncestorIds(load()), String::valueOf));
    }

    /** Whether the library finds a file with a row that passes and one that does not. */
    boolean hasFileWithBothKinds(Predicate<Row> test) {
        if (!canRead()) {
            return false;
        }
        Map<Long, Place> places = places(load());
        return model.rows().stream()
                .filter(test)
                .anyMatch(row ->
                        !rowsOf(placeOf(row, places).file(), places).stream().allMatch(test));
    }

    int formatVersion() {
        return TableUtil.formatVersion(load());
    }

    /** Gives even small files several pages and row groups, and varies their statistics. */
    void tuneFiles(Dice dice) {
        Map<String, String> properties = new TreeMap<>();
        properties.put(
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                dice.either("truncate(16)", "truncate(16)", "truncate(1)", "full", "counts", "none"));
        if (dice.percent(50)) {
            properties.put(TableProperties.PARQUET_PAGE_ROW_LIMIT, "2");
        }
        if (dice.percent(40)) {
            properties.put(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1");
            properties.put(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "3");
            properties.put(TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "3");
        }
        if (dice.percent(30)) {
            properties.put(TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES, "64");
            model.columns(column -> column.type().isScalar())
                    .forEach(column -> properties.put(
                            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + column.name(), "true"));
        }
        if (dice.percent(30)) {
            properties.put(TableProperties.MANIFEST_MIN_MERGE_COUNT, "2");
        }
        subject.note("library: set " + properties);
        UpdateProperties update = load().updateProperties();
        properties.forEach(update::set);
        update.commit();
    }

    boolean take(Step step) throws IOException {
        Dice dice = step.dice("step");
        IcebergTableWriter writer = new IcebergTableWriter(load());
        boolean canDelete = TableUtil.formatVersion(writer.table()) > 1
                && canRead()
                && new IcebergLayout(writer.table()).takesDeletes()
                && !model.rows().isEmpty();
        if (step.action() == Action.LIBRARY_EXPIRE) {
            int last = dice.between(1, 3);
            subject.note("library: expire all but the last " + last);
            writer.table()
                    .expireSnapshots()
                    .expireOlderThan(Long.MAX_VALUE)
                    .retainLast(last)
                    .commit();
            model.expire(last);
            added.forgetDeleted();
        } else if (step.action() == Action.LIBRARY_APPEND || (step.action() == Action.LIBRARY_UPSERT && !canDelete)) {
            List<Row> rows = Rows.random(model.columns(), step);
            subject.note("library: append " + Rows.text(model.columns(), rows));
            writer.append(values(writer, model.columns(), rows));
            model.append(rows);
        } else if (canDelete) {
            Map<Long, Place> places = places(writer.table());
            switch (step.action()) {
                case LIBRARY_UPSERT -> upsert(writer, places, step);
                case LIBRARY_EQUALITY_DELETE -> deleteByEquality(writer, places, dice);
                case LIBRARY_DELETE -> deleteByPosition(writer, places, dice);
                case LIBRARY_COMPACT -> compactBesideAStream(writer, places, step);
                default -> throw new IllegalArgumentException("Not for Iceberg: " + step);
            }
        } else {
            return false;
        }
        return true;
    }

    /** At full precision. */
    boolean check() {
        if (!canRead()) {
            return false;
        }
        LibraryReads.iceberg(load(), model);
        return true;
    }

    /** As a stream commits: the equality deletes spare the new files, and a position delete does not. */
    private void upsert(IcebergTableWriter writer, Map<Long, Place> places, Step step) throws IOException {
        List<Row> rows = Rows.random(model.columns(), step);
        boolean retracted = step.dice("retraction").percent(50);
        subject.note("library: upsert by id " + Rows.text(model.columns(), rows)
                + (retracted ? ", and delete the first by position" : ""));
        List<DataFile> files = writer.writeData(values(writer, model.columns(), rows));
        List<DeleteFile> deletes = equalityDeletes(
                writer, places, places.values(), List.of(model.columns().get(ModelColumn.KEY)), rows);
        if (retracted) {
            deletes.add(positionDeletes(writer, files.get(0), 0));
        }
        writer.commit(files, deletes);
        model.append(rows.subList(retracted ? 1 : 0, rows.size()));
    }

    private void deleteByEquality(IcebergTableWriter writer, Map<Long, Place> places, Dice dice) throws IOException {
        List<Row> keys = dice.some(model.rows(), dice.between(1, 2));
        // The specification does not say whether a field of a NULL struct equals NULL.
        List<ModelColumn> candidates = model.columns(column -> column.type() == ColumnType.ROW
                ? keys.stream().allMatch(row -> keyOf(row, column) != null)
                : column.id() >= ModelColumn.KEY
                        && column.type().isScalar()
                        && !column.type().isFloating());
        List<ModelColumn> columns = model.columns(dice.some(candidates, dice.between(1, 2))::contains);
        boolean everywhere = dice.percent(50);
        subject.note("library: equality delete %s of %s"
                .formatted(everywhere ? "everywhere" : "in the partition of " + keys.get(0), Rows.text(columns, keys)));
        Collection<Place> scope = everywhere ? places.values() : List.of(placeOf(keys.get(0), places));
        writer.commit(List.of(), equalityDeletes(writer, places, scope, columns, keys));
    }

    /** One file for each partition of the scope, or one for the table if a spec without fields is in it. Changes the model. */
    private List<DeleteFile> equalityDeletes(
            IcebergTableWriter writer,
            Map<Long, Place> places,
            Collection<Place> scope,
            List<ModelColumn> columns,
            List<Row> keys)
            throws IOException {
        Optional<Place> global = scope.stream()
                .filter(place -> place.task().spec().isUnpartitioned())
                .findFirst();
        Map<String, Place> partitions = new TreeMap<>();
        global.map(List::of).orElse(List.copyOf(scope)).forEach(place -> partitions.put(place.partition(), place));
        List<String> names = Lists.transform(
                columns,
                column -> column.name()
                        + (column.type() == ColumnType.ROW
                                ? "." + column.fields().get(0).name()
                                : ""));
        Schema schema = writer.table().schema().select(names);
        List<DeleteFile> files = new ArrayList<>();
        for (Place place : partitions.values()) {
            files.add(writer.writeEqualityDeletes(place.file(), names, values(schema, columns, keys)));
        }
        columns.forEach(column -> keyColumns.add(
                column.fields().stream().findFirst().orElse(column).id()));
        model.delete(row -> (global.isPresent()
                        || partitions.containsKey(placeOf(row, places).partition()))
                && keys.stream()
                        .anyMatch(key -> columns.stream()
                                .allMatch(column -> Objects.equals(keyOf(key, column), keyOf(row, column)))));
        return files;
    }

    private void deleteByPosition(IcebergTableWriter writer, Map<Long, Place> places, Dice dice) throws IOException {
        Row row = dice.pick(model.rows());
        Place place = placeOf(row, places);
        subject.note("library: position delete of " + row);
        RowDelta delta = writer.table().newRowDelta().validateFromSnapshot(writer.snapshotId());
        long[] positions = {place.position()};
        if (TableUtil.formatVersion(writer.table()) > 2) {
            // A file's vector stands for all its earlier position deletes.
            Set<Long> live = rowsOf(place.file(), places).stream()
                    .map(other -> placeOf(other, places).position())
                    .collect(toSet());
            positions = LongStream.range(0, place.file().recordCount())
                    .filter(position -> position == place.position() || !live.contains(position))
                    .toArray();
            place.task().deletes().stream().filter(ContentFileUtil::isDV).forEach(delta::removeDeletes);
        }
        delta.addDeletes(positionDeletes(writer, place.file(), positions)).commit();
        model.delete(row::equals);
    }

    /** Rewrites a file under the sequence number that it read, so that an equality delete from meanwhile still applies. */
    private void compactBesideAStream(IcebergTableWriter writer, Map<Long, Place> places, Step step)
            throws IOException {
        Row row = step.dice("step").pick(model.rows());
        Place place = placeOf(row, places);
        Snapshot start = writer.table().currentSnapshot();
        List<DataFile> files = writer.writeData(values(writer, model.columns(), rowsOf(place.file(), places)));
        subject.note("library: rewrite the file of " + row);
        // Under another spec the rows would leave the partition that the delete reaches.
        if (place.file().specId() == writer.table().spec().specId()) {
            subject.note("library: meanwhile, equality delete of id " + row.key());
            writer.commit(
                    List.of(),
                    equalityDeletes(
                            writer,
                            places,
                            List.of(place),
                            List.of(model.columns().get(ModelColumn.KEY)),
                            List.of(row)));
            model.committed(step, String.valueOf(writer.snapshotId()));
        }
        RewriteFiles rewrite = writer.table()
                .newRewrite()
                .validateFromSnapshot(start.snapshotId())
                .dataSequenceNumber(start.sequenceNumber())
                .deleteFile(place.file());
        files.forEach(rewrite::addFile);
        rewrite.commit();
    }

    private static DeleteFile positionDeletes(IcebergTableWriter writer, DataFile file, long... positions)
            throws IOException {
        return TableUtil.formatVersion(writer.table()) > 2
                ? writer.writeDeletionVector(file, positions)
                : writer.writePositionDeletes(file, positions);
    }

    /** By serial number, as the library's reader finds them. */
    private Map<Long, Place> places(Table table) {
        Map<String, FileScanTask> tasks = Maps.uniqueIndex(
                Library.tasks(subject.client, subject.name), task -> task.file().location());
        Schema wanted =
                TypeUtil.join(table.schema(), new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION));
        List<Record> records =
                ImmutableList.copyOf(IcebergGenerics.read(table).project(wanted).build());
        Checks.assertSame(
                Lists.transform(records, record -> List.of(record.get(0))),
                Lists.transform(model.rows(), row -> List.of(row.serial())));
        return records.stream()
                .collect(toMap(
                        record -> (Long) record.get(0),
                        record -> new Place(
                                requireNonNull(
                                        tasks.get(record.getField("_file").toString())),
                                (Long) record.getField("_pos"))));
    }

    private List<Row> rowsOf(DataFile file, Map<Long, Place> places) {
        return model.rows().stream()
                .filter(row -> placeOf(row, places).file().location().equals(file.location()))
                .toList();
    }

    private static Place placeOf(Row row, Map<Long, Place> places) {
        return requireNonNull(places.get(row.serial()));
    }

    private static @Nullable Object keyOf(Row row, ModelColumn column) {
        return row.get(column) instanceof Row struct
                ? struct.get(column.fields().get(0))
                : row.get(column);
    }

    private static List<List<@Nullable Object>> values(
            IcebergTableWriter writer, List<ModelColumn> columns, List<Row> rows) {
        return values(writer.table().schema(), columns, rows);
    }

    private static List<List<@Nullable Object>> values(Schema schema, List<ModelColumn> columns, List<Row> rows) {
        return Lists.transform(
                rows,
                row -> Lists.transform(
                        columns,
                        column -> LibraryValues.iceberg(
                                schema.findType(column.name()),
                                row.project(List.of(column)).get(0))));
    }

    /** The library's reader fails on an equality delete whose key column was dropped, and heeds no name mapping. */
    private boolean canRead() {
        return model.columns().stream()
                        .flatMap(column -> Stream.concat(Stream.of(column), column.fields().stream()))
                        .map(ModelColumn::id)
                        .collect(toSet())
                        .containsAll(keyColumns)
                && !added.hasLiveFileWithoutIds();
    }

    Table load() {
        return Library.table(subject.client, subject.name);
    }
}
