package io.prestolakehouse.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.catalogs.sharing.Footprints;
import io.prestolakehouse.catalogs.sharing.SharingConfig;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.iceberg.IcebergFormat;
import io.prestolakehouse.iceberg.data.DataSinks;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.encryption.KeyService;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.iceberg.table.IcebergConfig;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.TableLocks;
import io.prestolakehouse.runtime.scan.TaskReaderFactory;
import io.prestolakehouse.spi.Json;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Nesting;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.storage.cache.MetadataCache;
import io.prestolakehouse.testing.context.TestContext;
import io.prestolakehouse.testing.context.TestInjector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans and reads a table as the connector does, without a server. Every check runs with the optimisations on and off.
 *
 * @param columns absent for all of them
 */
record ModuleScan(
        Path metadataFile,
        TableSelection selection,
        Optional<List<String>> columns,
        Map<String, ColumnFilter> conditions) {
    static final SchemaTableName NAME = new SchemaTableName("reading", "scanned");
    static final ColumnFilter NULL = new ColumnFilter(List.of(), true);

    private static final DataFiles FILES = TestInjector.create(DataFiles.class);
    static final IcebergFormat FORMAT = TestInjector.create(
            IcebergFormat.class,
            new IcebergServices(
                    new IcebergConfig(),
                    TestInjector.create(MetadataCache.class),
                    FILES,
                    TestInjector.create(DataSinks.class),
                    PointerSwap::of,
                    new TableLocks(),
                    new SharedDeletes(),
                    new Footprints(new SharingConfig()),
                    new KeyService(Optional::empty)));

    /** What a scan gave, and how many files it planned. */
    record Result(List<List<?>> rows, int files) {}

    static ModuleScan of(Path metadataFile) {
        return new ModuleScan(metadataFile, TableSelection.CURRENT, Optional.empty(), Map.of());
    }

    static TestContext context() {
        return TestContext.on(new LocalStorage()).switches(FORMAT.switches());
    }

    /** An expected row or struct. All integers are read as longs, and all floating-point numbers as doubles. */
    static List<Object> row(Object... values) {
        return Arrays.stream(values)
                .map(value -> value instanceof Integer number ? (Object) number.longValue() : value)
                .toList();
    }

    /** The values must ascend. */
    static ColumnFilter anyOf(Value... values) {
        return new ColumnFilter(
                Arrays.stream(values)
                        .map(value -> ValueRange.closed(value, value))
                        .toList(),
                false);
    }

    static ColumnFilter between(Value low, Value high) {
        return new ColumnFilter(List.of(ValueRange.closed(low, high)), false);
    }

    static ColumnFilter above(Value low) {
        return new ColumnFilter(List.of(new ValueRange(Optional.of(low), false, Optional.empty(), false)), false);
    }

    static ColumnFilter below(Value high) {
        return new ColumnFilter(List.of(new ValueRange(Optional.empty(), false, Optional.of(high), false)), false);
    }

    /** With today's columns. */
    ModuleScan at(Version version) {
        return new ModuleScan(
                metadataFile, new TableSelection(Optional.of(version), false, Optional.empty()), columns, conditions);
    }

    /** With that snapshot's own columns, as {@code "t@id"}. */
    ModuleScan asItWas(long snapshotId) {
        return new ModuleScan(
                metadataFile,
                new TableSelection(Optional.of(Version.number(snapshotId, false)), true, Optional.empty()),
                columns,
                conditions);
    }

    /** A name such as {@code s.a} cuts the struct down to that field. */
    ModuleScan select(String... names) {
        return new ModuleScan(metadataFile, selection, Optional.of(List.of(names)), conditions);
    }

    ModuleScan where(String column, ColumnFilter filter) {
        Map<String, ColumnFilter> all = new LinkedHashMap<>(conditions);
        all.put(column, filter);
        return new ModuleScan(metadataFile, selection, columns, all);
    }

    /** Expects these rows in any order, and returns how many files were planned with the optimisations. */
    int check(List<?>... expected) {
        Result result = read(optimisation -> true);
        assertThat(result.rows()).containsExactlyInAnyOrder(expected);
        // No engine tests the rows again here.
        assertThat(read(Switch.SCAN_FILTER::equals).rows())
                .as("without optimisations")
                .containsExactlyInAnyOrder(expected);
        return result.files();
    }

    int checkIds(int... ids) {
        return select("id").check(IntStream.of(ids).mapToObj(id -> row(id)).toArray(List<?>[]::new));
    }

    PrestoException failure() {
        PrestoException failure = assertThrows(PrestoException.class, () -> read(optimisation -> true));
        assertThat(assertThrows(PrestoException.class, () -> read(Switch.SCAN_FILTER::equals))
                        .getErrorCode())
                .isEqualTo(failure.getErrorCode());
        return failure;
    }

    Result read(Predicate<Switch> isOn) {
        return TableErrors.reading(NAME, () -> read(context().build().withSwitches(isOn)));
    }

    private Result read(QueryContext context) {
        return read(new TableEntry.Located(FORMAT.name(), Location.of(metadataFile.toString())), context);
    }

    Result read(TableEntry entry, QueryContext context) {
        Snapshot snapshot = FORMAT.open(NAME, entry, context).snapshot(selection);
        List<Field> known = Stream.concat(snapshot.schema().fields().stream(), snapshot.hiddenColumns().stream())
                .toList();
        List<Field> fields = columns.map(
                        names -> names.stream().map(name -> find(known, name)).toList())
                .orElse(snapshot.schema().fields());
        TableFilter filter = new TableFilter(conditions.entrySet().stream()
                .map(condition -> new TableFilter.Condition(find(known, condition.getKey()), condition.getValue()))
                .toList());
        List<ScanTask> tasks;
        try (Stream<ScanTask> planned = snapshot.plan(filter, context)) {
            // As they reach a worker.
            tasks = planned.map(task -> Json.read(Json.write(task), ScanTask.class))
                    .toList();
        }
        TaskReaderFactory readers = new TaskReaderFactory(
                FORMAT,
                FILES,
                NAME,
                snapshot.scanDetails(),
                context.forTask(new QueryContext.TaskTable(NAME, FORMAT.name(), Optional.empty())));
        List<List<?>> rows = new ArrayList<>();
        for (ScanTask task : tasks) {
            try (PageStream pages = readers.open(task, fields, filter)) {
                for (Optional<Page> page = pages.next(); page.isPresent(); page = pages.next()) {
                    for (int position = 0; position < page.get().getPositionCount(); position++) {
                        rows.add(values(fields, page.get()::getBlock, position));
                    }
                }
            }
        }
        return new Result(rows, tasks.size());
    }

    private static Field find(List<Field> fields, String path) {
        String[] names = path.split("\\.", 2);
        Field field = fields.stream()
                .filter(candidate -> candidate.name().equals(names[0]))
                .findFirst()
                .orElseThrow();
        return names.length == 1
                ? field
                : field.withType(new DataType.Struct(List.of(find(field.type().children(), names[1]))));
    }

    static List<Object> values(List<Field> fields, IntFunction<Block> blocks, int position) {
        return IntStream.range(0, fields.size())
                .mapToObj(index -> value(fields.get(index).type(), blocks.apply(index), position))
                .toList();
    }

    private static Object value(DataType type, Block block, int position) {
        if (block.isNull(position)) {
            return null;
        }
        if (type instanceof DataType.Struct struct) {
            Nesting nesting = Nesting.of(type, block);
            return values(struct.fields(), nesting::child, nesting.offset(position));
        }
        Value value = Blocks.read(type, block, position);
        if (type instanceof DataType.Decimal decimal) {
            BigInteger unscaled = value instanceof Value.OfBigInteger wide
                    ? wide.value()
                    : BigInteger.valueOf(((Value.OfLong) value).value());
            return new BigDecimal(unscaled, decimal.scale());
        }
        if (value instanceof Value.OfLong number) {
            return number.value();
        }
        return value instanceof Value.OfDouble number
                ? number.value()
                : ((Value.OfBytes) value).value().toStringUtf8();
    }
}
