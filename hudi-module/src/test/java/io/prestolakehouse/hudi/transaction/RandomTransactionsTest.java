package io.prestolakehouse.hudi.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.prestolakehouse.hudi.SteppedTable;
import io.prestolakehouse.hudi.ddl.TableDefinition;
import io.prestolakehouse.hudi.index.build.IndexBuild;
import io.prestolakehouse.hudi.index.build.IndexRequest;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.hudi.transaction.SteppedTransaction.Row;
import io.prestolakehouse.runtime.commit.PendingWrite;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.format.read.Snapshot;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.format.write.RowWriter;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded transactions on a few keys, against a list of rows. {@code -Dsamples} gives each table more of them. */
class RandomTransactionsTest extends SteppedTable {
    private static final int TRANSACTIONS = Integer.getInteger("samples", 2);
    private static final int STATEMENTS = 8;
    private static final int IDS = 12;
    private static final int PARTITIONS = 2;

    private final List<Row> model = new ArrayList<>();
    private Random random = new Random(0);
    private Set<String> traits = Set.of();

    /** Each version of a row has its own {@code n}, which tells when it was written. */
    private long nextN;

    @ParameterizedTest
    @CsvSource({
        "cow, 6, key ordering partitions",
        "cow, 8, key partitions indexes",
        "cow, 9, none",
        "mor, 6, partitions",
        "mor, 6, key ordering partitions",
        "mor, 8, key partitions",
        "mor, 8, key ordering indexes",
        "mor, 9, partitions",
        "mor, 9, key ordering partitions indexes"
    })
    void hudiReadsTheModelsRowsFromOneCommit(String type, int version, String features) throws Exception {
        traits = Set.copyOf(Splitter.on(' ').splitToList(features));
        random = new Random((type + version + features).hashCode());
        create(type, version);
        for (int round = 0; round < TRANSACTIONS; round++) {
            List<Row> before = List.copyOf(model);
            long firstN = nextN;
            int commits = new LibraryView(this).commits();
            try (SteppedTransaction transaction = new SteppedTransaction(this)) {
                for (int statement = 0; statement < STATEMENTS; statement++) {
                    runStatement(transaction);
                    assertReads(transaction.view().snapshot(TableSelection.CURRENT), model);
                }
                transaction.insert(insert(List.of(newRow(IDS + round))));
                assertThat(new LibraryView(this).rows()).containsExactlyInAnyOrderElementsOf(before);
                assertReads(open().snapshot(TableSelection.CURRENT), before);
                transaction.commit(TableFilter.ALL_ROWS);
            }

            LibraryView hudi = new LibraryView(this);
            assertThat(hudi.commits()).isEqualTo(commits + 1);
            assertThat(hudi.rows()).containsExactlyInAnyOrderElementsOf(model);
            List<Row> written = model.stream().filter(row -> row.n() >= firstN).toList();
            assertThat(hudi.rowsOfLastCommit()).containsExactlyInAnyOrderElementsOf(written);
            assertCounts(hudi.lastWrites(), model.size() - before.size(), written.size());
            hudi.assertSound();
            assertReads(open().snapshot(TableSelection.CURRENT), model);
        }
    }

    private void create(String type, int version) {
        Map<String, Object> properties =
                new HashMap<>(Map.of("table_type", type, TableDefinition.TABLE_VERSION, version));
        Map.of(
                        "key", Map.entry("primary_key", List.of("id")),
                        "ordering", Map.entry("ordering_field", "ts"),
                        "partitions", Map.entry("partitioning", List.of("p")))
                .forEach((trait, property) -> {
                    if (traits.contains(trait)) {
                        properties.put(property.getKey(), property.getValue());
                    }
                });
        List<String> names = List.of("id", "p", "ts", "n");
        DataType.Struct columns = new DataType.Struct(names.stream()
                .map(name -> Field.optional(1 + names.indexOf(name), name, DataType.LONG))
                .toList());
        PendingWrite creation = new PendingWrite(
                format.create(new NewTable(NAME, location(), columns, Optional.empty(), properties), context), context);
        creation.open();
        RowWriter writer = format.rowWriter(creation.plan(), Optional.empty(), context);
        insert(LongStream.range(0, IDS - 2).mapToObj(this::newRow).toList())
                .forEach(row -> writer.append(row.toPage(creation.plan())));
        creation.commit(writer.finish().fragments(), List.of());
        creation.end();
        if (traits.contains("indexes")) {
            Map<String, String> small = Map.of("file_groups", "1");
            IndexBuild.run(writeContext, new IndexRequest("keys", "record_index", List.of(), small));
            IndexBuild.run(writeContext, new IndexRequest("by_n", "secondary_index", List.of("n"), small));
        }
    }

    private void runStatement(SteppedTransaction transaction) {
        long id = random.nextInt(IDS);
        Predicate<Row> few = row -> row.id() % 6 == id % 6;
        switch (random.nextInt(11) / 2) {
            case 0 ->
                transaction.insert(insert(random.longs(0, IDS)
                        .distinct()
                        .limit(3)
                        .mapToObj(this::newRow)
                        .toList()));
            case 1 -> {
                model.removeIf(few);
                transaction.delete(few);
            }
            case 2 -> {
                Map<Row, Optional<Row>> changes = change(few, row -> Optional.of(updated(row)));
                transaction.update(
                        Set.of("ts", "n"), row -> changed(changes, row).orElseThrow());
            }
            case 3 -> {
                Row target = newRow(random.nextInt(IDS));
                boolean free = model.stream().noneMatch(row -> hasSameKey(row, target));
                Optional<Row> moved =
                        model.stream().filter(few).filter(row -> free).min(Comparator.comparing(Row::n));
                Map<Row, Optional<Row>> changes =
                        change(row -> moved.equals(Optional.of(row)), row -> Optional.of(target));
                transaction.update(
                        Set.of("id", "p", "ts", "n"),
                        row -> changed(changes, row).orElseThrow());
            }
            case 5 -> {
                List<Row> rows = List.of(newRow(id), newRow((id + 1) % IDS));
                model.removeIf(
                        old -> !traits.contains("partitions") || rows.stream().anyMatch(row -> row.p() == old.p()));
                transaction.overwrite(insert(rows));
            }
            default -> {
                Map<Row, Optional<Row>> changes = change(
                        row -> row.id() % 4 == id % 4,
                        row -> Optional.of(updated(row)).filter(kept -> random.nextInt(3) > 0));
                transaction.merge(row -> changed(changes, row), insert(List.of(newRow(random.nextInt(IDS)))));
            }
        }
    }

    /** Adds them to the model, and returns them. */
    private List<Row> insert(List<Row> rows) {
        for (Row row : rows) {
            if (!traits.contains("ordering")
                    || model.stream().noneMatch(old -> hasSameKey(old, row) && old.ts() > row.ts())) {
                model.removeIf(old -> hasSameKey(old, row));
                model.add(row);
            }
        }
        return rows;
    }

    /** Changes the model, and returns what became of each row. */
    private Map<Row, Optional<Row>> change(Predicate<Row> where, Function<Row, Optional<Row>> change) {
        Map<Row, Optional<Row>> changes = new LinkedHashMap<>();
        model.stream().filter(where).forEach(row -> changes.put(row, change.apply(row)));
        model.removeIf(changes::containsKey);
        changes.values().forEach(row -> row.ifPresent(model::add));
        return changes;
    }

    private static Optional<Row> changed(Map<Row, Optional<Row>> changes, Row row) {
        return changes.getOrDefault(row, Optional.of(row));
    }

    private boolean hasSameKey(Row left, Row right) {
        boolean perPartition = traits.contains("partitions") && !traits.contains("indexes");
        return traits.contains("key") && left.id() == right.id() && (!perPartition || left.p() == right.p());
    }

    private Row newRow(long id) {
        return new Row(id, random.nextInt(PARTITIONS), random.nextInt(5), nextN++);
    }

    /** Mostly with an ordering value that a log can take. */
    private Row updated(Row row) {
        return new Row(row.id(), row.p(), row.ts() + random.nextInt(8) - 1, nextN++);
    }

    /** All of them, and through each kind of index. */
    private void assertReads(Snapshot snapshot, List<Row> expected) {
        assertThat(SteppedTransaction.rows(this, snapshot, TableFilter.ALL_ROWS))
                .containsExactlyInAnyOrderElementsOf(expected);
        if (expected.isEmpty()) {
            return;
        }
        Row sought = expected.get(expected.size() - 1);
        Map.<String, Function<Row, Long>>of("id", Row::id, "p", Row::p, "n", Row::n)
                .forEach((name, column) -> {
                    Value value = Value.of(column.apply(sought).longValue());
                    TableFilter filter = new TableFilter(List.of(new TableFilter.Condition(
                            ((HudiSnapshot) snapshot).details().schema().column(name),
                            new ColumnFilter(List.of(ValueRange.closed(value, value)), false))));
                    assertThat(SteppedTransaction.rows(this, snapshot, filter))
                            .as(name)
                            .containsExactlyInAnyOrderElementsOf(expected.stream()
                                    .filter(row -> column.apply(row).equals(column.apply(sought)))
                                    .toList());
                });
    }

    private static void assertCounts(List<HoodieWriteStat> writes, long growth, long written) {
        assertThat(writes).map(HoodieWriteStat::getFileId).doesNotHaveDuplicates();
        assertThat(writes).allMatch(write -> write.getNumDeletes() >= 0 && write.getNumUpdateWrites() >= 0);
        assertThat(writes.stream()
                        .mapToLong(write -> write.getNumInserts() - write.getNumDeletes())
                        .sum())
                .isEqualTo(growth);
        assertThat(writes.stream()
                        .mapToLong(write -> write.getNumInserts() + write.getNumUpdateWrites())
                        .sum())
                .isEqualTo(written);
    }
}
