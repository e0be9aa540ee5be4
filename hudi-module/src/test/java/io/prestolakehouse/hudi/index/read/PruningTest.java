package io.prestolakehouse.hudi.index.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.spi.PrestoWarning;
import com.google.common.base.Splitter;
import io.prestolakehouse.hudi.SparkAnswers.SparkRows;
import io.prestolakehouse.hudi.SparkText;
import io.prestolakehouse.hudi.ZippedTable;
import io.prestolakehouse.hudi.ZippedTable.Scanned;
import io.prestolakehouse.hudi.index.IndexKind;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.filter.ColumnFilter;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.filter.ValueRange;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.testing.context.TestContext;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each index of the tables that Spark wrote: the answer is Spark's with it on and off, and it skips what it should. */
class PruningTest {
    private static final Map<String, ZippedTable> TABLES = new HashMap<>();

    @TempDir
    static Path directory;

    private final List<PrestoWarning> warnings = new CopyOnWriteArrayList<>();

    /** The last columns are the rows found and the slices planned with that index alone. */
    @ParameterizedTest(name = "{0} {1} {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            v9_mor                      | RECORD          | id = k1-5                               | 1 | 1
            v9_mor                      | RECORD          | id = k1-1 k0-20 k3-7 é                  | 3 | 3
            v9_mor                      | RECORD          | id = k1-2 k2-18                         | 0 | 0
            v9_mor                      | RECORD          | _hoodie_record_key = k1-13              | 1 | 1
            v6_mor                      | RECORD          | id = k1-1 k0-20 k2-18                   | 2 | 2
            v9_mor                      | SECONDARY       | name = moved                            | 2 | 2
            v9_mor                      | SECONDARY       | name = n$1-0 n                          | 1 | 1
            v9_mor                      | SECONDARY       | n = 1 18                                | 0 | 0
            v9_mor                      | SECONDARY       | n between 19 20                         | 2 | 2
            v9_mor                      | PARTITION_STATS | n = 9                                   | 1 | 4
            v9_mor                      | PARTITION_STATS | born > 2024-01-20                       | 4 | 2
            v9_mor                      | PARTITION_STATS | name < n                                | 2 | 4
            v9_mor                      | PARTITION_STATS | d > 11                                  | 2 | 6
            v9_mor                      | COLUMN_STATS    | n = 1                                   | 0 | 1
            v9_mor                      | COLUMN_STATS    | n > 23                                  | 2 | 2
            v6_mor                      | COLUMN_STATS    | n > 23                                  | 2 | 2
            v9_mor                      | COLUMN_STATS    | name = moved AND n < 8                  | 0 | 1
            v6_mor                      | COLUMN_STATS    | name = moved                            | 2 | 2
            v9_mor                      | COLUMN_STATS    | price > 17                              | 2 | 1
            v6_mor                      | COLUMN_STATS    | price > 17                              | 2 | 1
            v9_mor                      | COLUMN_STATS    | d > 11                                  | 2 | 3
            v6_mor                      | COLUMN_STATS    | d = 1                                   | 1 | 2
            v9_mor                      | COLUMN_STATS    | born = 2024-01-14                       | 1 | 1
            v6_mor                      | COLUMN_STATS    | born = 2024-01-14                       | 1 | 1
            v9_mor                      | COLUMN_STATS    | flag = true                             | 7 | 4
            v9_mor                      | COLUMN_STATS    | flag null                               | 8 | 2
            v9_mor                      | BLOOM_FILTERS   | id = k1-5 k1-2                          | 1 | 3
            v6_mor                      | BLOOM_FILTERS   | id = k1-17                              | 1 | 3
            v9_partitioned_record_index | RECORD          | id = 3 AND region = r:1                 | 1 | 1
            v9_partitioned_record_index | RECORD          | id = 0 9 AND region = ''                | 1 | 1
            v9_partitioned_record_index | RECORD          | id = 1 2 5 AND region = r:1 AND p = p-1 | 3 | 2
            v9_partitioned_record_index | RECORD          | id = 3                                  | 3 | 4
            v9_buckets                  | BUCKETS         | id = 5                                  | 1 | 2
            v9_buckets                  | BUCKETS         | id = 5 6 AND p = p0                     | 2 | 2
            v9_buckets                  | BUCKETS         | region = r1                             | 8 | 8
            v6_buckets                  | BUCKETS         | id = 17                                 | 1 | 2
            v9_partition_buckets        | BUCKETS         | id = 17                                 | 1 | 2
            v9_consistent_buckets       | BUCKETS         | id = 17                                 | 1 | 2
            v9_partial_log              | COLUMN_STATS    | epoch = 1735689600 AND a = 1            | 1 | 1
            v9_partial_log              | PARTITION_STATS | epoch = 1735689600 AND a = 1            | 1 | 1
            v9_renamed                  | COLUMN_STATS    | a = 20                                  | 1 | 2
            v9_renamed                  | PARTITION_STATS | a = 20                                  | 1 | 2
            v9_renamed                  | COLUMN_STATS    | id = 2                                  | 1 | 1
            """)
    void oneIndex(String zip, IndexKind index, String conditions, int rows, int slices) {
        ZippedTable table = table(zip);
        TableFilter filter = new TableFilter(Splitter.on(" AND ")
                .splitToStream(conditions)
                .map(text -> condition(table, text))
                .toList());
        QueryContext alone = only(table, Set.of(index));

        Scanned on = scanAsSpark(table, filter, alone);
        Scanned off = scanAsSpark(table, filter, only(table, Set.of()));
        Scanned all = scanAsSpark(table, filter, allIndexes(table));

        assertThat(on.rows()).hasSize(rows);
        assertThat(warnings).isEmpty();
        assertThat(on.tasks()).isEqualTo(slices);
        assertThat(all.tasks()).isLessThanOrEqualTo(slices);
        long counted = alone.total(index.slicesSkipped()) + alone.total(index.partitionsSkipped());
        assertThat(counted > 0).isEqualTo(slices < off.tasks());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"v9_mor", "v6_mor", "v9_buckets", "v6_buckets", "v9_partition_buckets", "v9_consistent_buckets"})
    void everyKeyIsFound(String zip) {
        ZippedTable table = table(zip);
        List<String> id = List.of("id");
        List<List<@Nullable Object>> keys = table.answers().snapshot().select(id);

        assertThat(keys.stream()
                        .map(key -> new TableFilter(List.of(condition(table, "id = " + key.get(0)))))
                        .flatMap(filter ->
                                table.scan(TableSelection.CURRENT, id, filter, allIndexes(table)).rows().stream()))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(keys);
    }

    private static ZippedTable table(String zip) {
        return TABLES.computeIfAbsent(
                zip,
                name -> new ZippedTable(
                        ZippedTable.RESOURCES.resolve("hudi-indexes/" + name + ".zip"), directory.resolve(name)));
    }

    /** Checks that the scan gives those of Spark's rows that pass the filter. */
    private static Scanned scanAsSpark(ZippedTable table, TableFilter filter, QueryContext context) {
        SparkRows spark = table.answers().snapshot();
        List<List<@Nullable Object>> expected = spark.rows().stream()
                .filter(row -> filter.conditions().stream().allMatch(condition -> {
                    Field column = condition.column();
                    Object value = row.get(spark.columns().indexOf(column.name()));
                    return condition.filter().matches(SparkText.parse(column.type(), value));
                }))
                .toList();
        Scanned scanned = table.scan(TableSelection.CURRENT, spark.columns(), filter, context);
        assertThat(scanned.rows()).containsExactlyInAnyOrderElementsOf(expected);
        return scanned;
    }

    /** From a column, an operator and its values, with spaces between them. {@code =} takes any number of values. */
    private static TableFilter.Condition condition(ZippedTable table, String text) {
        List<String> words = Splitter.on(' ').splitToList(text);
        Field column = table.column(words.get(0));
        List<Value> values = words.stream()
                .skip(2)
                .map(word -> SparkText.parse(column.type(), word.equals("''") ? "" : word))
                .sorted(Value::compare)
                .toList();
        List<ValueRange> ranges = switch (words.get(1)) {
            case "=" ->
                values.stream().map(value -> ValueRange.closed(value, value)).toList();
            case "<" -> List.of(new ValueRange(Optional.empty(), false, Optional.of(values.get(0)), false));
            case ">" -> List.of(new ValueRange(Optional.of(values.get(0)), false, Optional.empty(), false));
            case "between" -> List.of(ValueRange.closed(values.get(0), values.get(1)));
            case "null" -> List.of();
            default -> throw new IllegalArgumentException("No known operator in " + text);
        };
        return new TableFilter.Condition(column, new ColumnFilter(ranges, ranges.isEmpty()));
    }

    private QueryContext allIndexes(ZippedTable table) {
        return only(table, EnumSet.allOf(IndexKind.class));
    }

    private QueryContext only(ZippedTable table, Set<IndexKind> indexes) {
        TestContext session = table.session().warnings(warnings);
        EnumSet.complementOf(EnumSet.of(IndexKind.FILES))
                .forEach(kind -> session.set(kind.toSwitch(), indexes.contains(kind)));
        return session.build();
    }
}
