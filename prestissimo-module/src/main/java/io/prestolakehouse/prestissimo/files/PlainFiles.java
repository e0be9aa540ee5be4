package io.prestolakehouse.prestissimo.files;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.TableHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.prestissimo.catalog.Footers;
import io.prestolakehouse.prestissimo.catalog.NativeServices;
import io.prestolakehouse.prestissimo.catalog.PositionOrder;
import io.prestolakehouse.prestissimo.wire.Refusals;
import io.prestolakehouse.prestissimo.wire.WireSplit;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.DeleteFiles;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.read.RowChanges;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.FieldMapping;
import io.prestolakehouse.spi.schema.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Turns the tasks of one scan into files that the worker can read, or refuses them. Safe to use from any thread. */
public final class PlainFiles {
    private static final DeleteFiles NO_DELETES = new DeleteFiles("", 0, List.of(), false, List.of());

    private final Footers footers;
    private final ColumnMatching matching;
    private final PositionOrder positionOrder;
    private final TableFormat format;
    private final LakehouseLayoutHandle layout;
    private final SchemaTableName table;
    private final List<Field> columns;
    private final Set<Integer> stringIds;
    private final QueryContext context;

    /** {@code columns} are those that the scan uses. */
    public PlainFiles(NativeServices services, ConnectorSession session, TableHandle handle, List<Field> columns) {
        this.footers = services.footers();
        this.layout = (LakehouseLayoutHandle) handle.getLayout().orElseThrow();
        this.format = services.formats().named(layout.format());
        this.table = layout.table().name();
        this.columns = columns;
        Transaction transaction = services.transactions().get(handle.getTransaction());
        this.context = transaction.context(session);
        Snapshot snapshot = transaction.tables().snapshot(layout.table(), context);
        if (snapshot.isPlannedByServer()) {
            throw Refusals.table(table, "its catalog plans its scans, and may hide rows", Refusals.JAVA_WORKERS);
        }
        this.stringIds = FileShape.descendants(snapshot.schema())
                .filter(field -> field.type().equals(DataType.STRING))
                .map(Field::id)
                .collect(Collectors.toUnmodifiableSet());
        this.matching = new ColumnMatching(services, session);
        this.positionOrder = footers.positionOrder(context);
    }

    public SchemaTableName table() {
        return table;
    }

    public List<PlainFile> ofTasks(List<ScanTask> tasks) {
        return each(tasks, this::ofTask);
    }

    /** Each comes with the mapping of a file that it deletes from. */
    List<PlainFile> ofKeyFiles(Map<DeleteFiles.ByKey, FieldMapping> keyFiles) {
        return each(List.copyOf(keyFiles.entrySet()), entry -> ofKeyFile(entry.getKey(), entry.getValue()));
    }

    private <T> List<PlainFile> each(List<T> inputs, Function<T, PlainFile> work) {
        return TableErrors.reading(table, () -> footers.inParallel(inputs, work));
    }

    private PlainFile ofTask(ScanTask task) {
        task.baseFile().ifPresent(base -> checkFormat(base, Refusals.REWRITE));
        if (task.baseFile().isEmpty() || !task.splittable()) {
            throw unmerged(task);
        }
        DataFile file = task.baseFile().orElseThrow();
        try (RowChanges changes =
                format.rowChanges(new TableFormat.TaskRequest(table, layout.scanDetails(), task, columns, context))) {
            DeleteFiles deletes = changes.asDeleteFiles().orElseGet(() -> {
                if (changes.loadMore()
                        || !changes.rowFilters().isEmpty()
                        || changes.addedRows().isPresent()) {
                    throw unmerged(task);
                }
                return NO_DELETES;
            });
            for (Field column : columns) {
                boolean otherPath = column.equals(Field.PATH)
                        && !Value.of(file.location().toString())
                                .equals(task.constants().get(Field.PATH.id()));
                if (otherPath || changes.derivedColumn(column).isPresent()) {
                    throw Refusals.table(
                            table,
                            "column %s is not stored in %s".formatted(column.sqlName(), file.location()),
                            Refusals.LEAVE_OUT);
                }
            }
            List<WireSplit.PositionDeletes> positions = positions(file, deletes);
            Footers.Footer footer = matchableFooter(file, Refusals.REWRITE);
            FieldMapping mapping = changes.baseFileMapping();
            Map<Integer, Value> values = new HashMap<>(task.fallbacks());
            values.putAll(task.constants());
            FileShape shape = FileShape.of(
                    file.format(),
                    footer,
                    mapping,
                    task.constants().keySet(),
                    task.fallbacks().keySet(),
                    stringIds);
            return new PlainFile(
                    file,
                    footer,
                    shape,
                    mapping,
                    values,
                    deletes.sequenceNumber(),
                    positions,
                    deletes.equalities(),
                    scopes(deletes.equalities()));
        }
    }

    private PlainFile ofKeyFile(DeleteFiles.ByKey keys, FieldMapping mapping) {
        checkFormat(keys.file(), Refusals.COMPACT);
        Footers.Footer footer = matchableFooter(keys.file(), Refusals.COMPACT);
        FileShape shape = FileShape.of(keys.file().format(), footer, mapping, Set.of(), Set.of(), stringIds);
        return new PlainFile(
                keys.file(),
                footer,
                shape,
                mapping,
                Map.of(),
                keys.sequenceNumber(),
                List.of(),
                List.of(),
                scopes(List.of(keys)));
    }

    private static Map<EqualityDeleteSet, String> scopes(List<DeleteFiles.ByKey> equalities) {
        Map<EqualityDeleteSet, String> scopes = new HashMap<>();
        equalities.forEach(keys -> keys.scope().ifPresent(scope -> scopes.put(EqualityDeleteSet.of(keys), scope)));
        return scopes;
    }

    private List<WireSplit.PositionDeletes> positions(DataFile file, DeleteFiles deletes) {
        if (deletes.hasVector()) {
            throw Refusals.table(table, "file %s has a deletion vector".formatted(file.location()), Refusals.COMPACT);
        }
        if (!deletes.positions().isEmpty()
                && !deletes.recordedPath().equals(file.location().toString())) {
            throw Refusals.table(
                    table,
                    "it was moved, and its position deletes still name file %s as %s"
                            .formatted(file.location(), deletes.recordedPath()),
                    "Copy it with copy_table on a cluster with Java workers");
        }
        List<WireSplit.PositionDeletes> positions = new ArrayList<>();
        for (DataFile deleteFile : deletes.positions()) {
            checkFormat(deleteFile, Refusals.COMPACT);
            Footers.Footer footer = footer(deleteFile, Refusals.COMPACT);
            if (!footer.schema().fields().stream()
                    .limit(2)
                    .map(Field::name)
                    .toList()
                    .equals(List.of("file_path", "pos"))) {
                throw Refusals.table(
                        table,
                        "delete file %s does not start with file_path and pos".formatted(deleteFile.location()),
                        Refusals.COMPACT);
            }
            if (!positionOrder.ascends(deleteFile, context)) {
                throw Refusals.table(
                        table,
                        "the positions in delete file %s are not in order".formatted(deleteFile.location()),
                        Refusals.COMPACT);
            }
            // Planning has decided that it applies, so it gets a sequence number by which no worker would skip it.
            positions.add(new WireSplit.PositionDeletes(
                    deleteFile.location().toString(),
                    deleteFile.format(),
                    footer.rows(),
                    footer.length(),
                    deletes.sequenceNumber()));
        }
        return positions;
    }

    /** For a file whose columns a scan declares. */
    private Footers.Footer matchableFooter(DataFile file, String wayOut) {
        Footers.Footer footer = footer(file, wayOut);
        matching.risk(file.format(), footer).ifPresent(risk -> {
            throw Refusals.table(
                    table,
                    "file %s has %s, so they mix up its columns unless they match them by name"
                            .formatted(file.location(), risk),
                    matching.wayOut());
        });
        return footer;
    }

    private Footers.Footer footer(DataFile file, String wayOut) {
        Footers.Footer footer = footers.of(table, file, context);
        footer.oddity().ifPresent(oddity -> {
            throw Refusals.table(
                    table, "they cannot open file %s, since %s".formatted(file.location(), oddity), wayOut);
        });
        return footer;
    }

    private void checkFormat(DataFile file, String wayOut) {
        if (file.sealedKey().isPresent()) {
            throw Refusals.table(table, "file %s is encrypted".formatted(file.location()), Refusals.JAVA_WORKERS);
        }
        if (file.format() != FileFormat.PARQUET && file.format() != FileFormat.ORC) {
            throw Refusals.table(
                    table,
                    "file %s is %s"
                            .formatted(
                                    file.location(),
                                    file.format() == FileFormat.AVRO ? "Avro" : "neither Parquet nor ORC"),
                    wayOut);
        }
    }

    private PrestoException unmerged(ScanTask task) {
        String path = task.constants().get(Field.PATH.id()) instanceof Value.OfBytes bytes
                ? bytes.value().toStringUtf8()
                : "a file";
        return Refusals.table(
                table,
                "the rows of %s have to be merged with log files or other files".formatted(path),
                "Query \"%s$ro\" for the rows as of the last compaction. Or compact the table, with its writer or with compact_table on a cluster with Java workers, or %s"
                        .formatted(table.getTableName(), Refusals.UPKEEP));
    }
}
