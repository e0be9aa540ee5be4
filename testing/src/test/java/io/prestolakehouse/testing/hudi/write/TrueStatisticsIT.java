package io.prestolakehouse.testing.hudi.write;

import static io.prestolakehouse.testing.Sandbox.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.tables.HudiTableWriter;
import io.prestolakehouse.testing.Guard;
import io.prestolakehouse.testing.Sandbox;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.SchemaBuilder;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.junit.jupiter.api.Test;

/** The column and partition statistics that we write hold every value, in the order in which Spark compares values. */
class TrueStatisticsIT {
    private final Client sql = Sandbox.newSchema("true_statistics");

    @Test
    @Guard
    void ofBaseFilesLogsAndRewrites() {
        OddValues.create(sql, "t", "");
        OddValues.write(sql, "t");
        assertBoundsHold("f", "r", "s", "b");

        sql.query("ALTER TABLE t ADD COLUMN added double");
        assertThat(IndexEntries.all(HudiLibrary.location(sql, "t"), "column_stats"))
                .filteredOn(range -> range.column().equals("added"))
                .hasSameSizeAs(HudiLibrary.dataFiles(HudiLibrary.location(sql, "t")))
                .allMatch(range -> range.nulls() > 0 && range.nulls() == range.rows());
        assertThat(IndexEntries.all(HudiLibrary.location(sql, "t"), "partition_stats"))
                .filteredOn(range -> range.column().equals("added") && range.nulls() == range.rows())
                .map(range -> (Object) range.owner())
                .containsExactlyInAnyOrderElementsOf(sql.query("SELECT DISTINCT _hoodie_partition_path FROM t")
                        .column());

        sql.query("CALL system.compact_table('%s', 't', NULL, false)".formatted(sql.schema()));
        assertBoundsHold("f", "r", "s", "b");

        sql.query("CALL system.cluster_table(schema => '%s', table_name => 't', columns => ARRAY['id'])"
                .formatted(sql.schema()));
        assertBoundsHold("f", "r", "s", "b");
    }

    @Test
    void ourOwnStillSkipFilesWithNullsBesideStrings() {
        sql.query("""
                CREATE TABLE t WITH (type = 'hudi', primary_key = ARRAY['id']) AS
                SELECT id, IF(id > 1, rpad('k', 3000, 'k')) AS s FROM UNNEST(sequence(1, 3)) u (id)""");

        Result result = sql.query("SELECT id FROM t WHERE s = 'z'");

        assertThat(result.metric("lakehouse.hudiSlicesSkippedByColumnStats")).isEqualTo(1);
    }

    /** Hudi's Java client takes the footers at their word, as earlier builds of this connector did. */
    @Test
    void falseOnesAreRepairedAndKeepTheirColumns() throws IOException {
        OddValues.create(sql, "t", "");
        sql.query("CALL system.drop_index('%s', 't', 'column_stats')".formatted(sql.schema()));
        sql.query(
                "CALL system.create_index('%s', 't', 'mine', 'column_stats', ARRAY['f', 's', 'b'], MAP(ARRAY['file_groups'], ARRAY['3']))"
                        .formatted(sql.schema()));
        sql.query("INSERT INTO t (id, f, s, p) VALUES (1, 1, 'a', 'first')");
        String indexes = "SELECT name, columns, state, file_groups FROM \"t$indexes\" ORDER BY name";
        List<List<Object>> before = sql.query(indexes).rows();
        OddValues.writeWithFalseStatistics(HudiLibrary.location(sql, "t"));
        for (String column : List.of("f", "s")) {
            assertThatThrownBy(() -> assertBoundsHold(column)).hasMessageContaining("covers " + column);
        }

        call("repair_statistics");

        assertBoundsHold("f", "s", "b");
        assertThat(sql.query(indexes).rows()).isEqualTo(before);
        sql.query("INSERT INTO t (id, f, s, p) VALUES (2, 2, 'b', 'old nan')");
        assertBoundsHold("f", "s", "b");
        HudiLibrary.of(sql, "t").assertSound();
        sql.query("CALL system.drop_index('%s', 't', 'mine')".formatted(sql.schema()));
    }

    @Test
    void falseOnesThatCannotBeBuiltAgainAreDropped() throws IOException {
        Path root = Sandbox.newDirectory("version 6");
        try (HudiTableWriter table = new HudiTableWriter(
                root,
                HoodieTableType.COPY_ON_WRITE,
                SchemaBuilder.record("t")
                        .fields()
                        .optionalInt("id")
                        .optionalDouble("f")
                        .optionalString("p")
                        .endRecord(),
                "id",
                "p",
                Map.of(
                        "hoodie.table.version", "6",
                        "hoodie.write.table.version", "6",
                        "hoodie.write.auto.upgrade", "false",
                        "hoodie.metadata.index.column.stats.enable", "true"))) {
            table.insert(IntStream.of(1, 2)
                    .mapToObj(id -> List.of(id, id == 1 ? 3.0 : Double.NaN, "a"))
                    .toList());
        }
        Sandbox.register(sql, "t", root);

        assertThat(call("repair_statistics").warnings())
                .singleElement()
                .asString()
                .contains("dropped", "version 8");

        assertThat(sql.query("SELECT name FROM \"t$indexes\"").column()).containsExactly("files");
        assertThat(sql.query("SELECT id FROM t WHERE f = 3").rows()).containsExactly(row(1));
        assertThat(call("repair_statistics").warnings())
                .singleElement()
                .asString()
                .contains("had none", "create_index");
    }

    private Result call(String procedure) {
        return sql.query("CALL system.%s('%s', 't')".formatted(procedure, sql.schema()));
    }

    /** Each value is covered by its partition's entry, and by that of its slice's base file or of a log of its group. */
    private void assertBoundsHold(String... columns) {
        Path root = HudiLibrary.location(sql, "t");
        List<IndexEntries.Range> ofFiles = IndexEntries.all(root, "column_stats");
        List<IndexEntries.Range> ofPartitions = IndexEntries.all(root, "partition_stats");
        for (String column : columns) {
            String value = switch (column) {
                case "s" -> "to_hex(to_utf8(s))";
                case "b" -> "to_hex(b)";
                default -> "CAST(CAST(%s AS double) AS varchar)".formatted(column);
            };
            for (List<Object> row : sql.query("SELECT _hoodie_partition_path, \"$path\", %s FROM t".formatted(value))
                    .rows()) {
                String file = ((String) row.get(1)).replaceFirst(".*/", "");
                String logs = "." + FSUtils.getFileIdFromFileName(file);
                assertThat(ofFiles.stream()
                                .filter(range -> range.owner().equals(file)
                                        || range.owner().startsWith(logs))
                                .anyMatch(range -> covers(range, column, (String) row.get(2))))
                        .as("a file of %s covers %s", row.get(0), column)
                        .isTrue();
                assertThat(ofPartitions.stream()
                                .filter(range -> range.owner().equals(row.get(0)))
                                .anyMatch(range -> covers(range, column, (String) row.get(2))))
                        .as("the entry of %s covers %s", row.get(0), column)
                        .isTrue();
            }
        }
    }

    private static boolean covers(IndexEntries.Range range, String column, String value) {
        if (!range.column().equals(column)) {
            return false;
        }
        if (value == null) {
            return range.nulls() > 0;
        }
        return range.nulls() < range.rows()
                && range.min() != null
                && compare(range.min(), value) <= 0
                && compare(range.max(), value) >= 0;
    }

    /** A NaN lies under infinity and must be no bound, and the two zeros are equal. The rest goes by unsigned bytes. */
    private static int compare(Object bound, String value) {
        if (bound instanceof Number number) {
            assertThat(number.doubleValue()).isNotNaN();
            return Double.compare(
                    number.doubleValue() + 0.0, Double.parseDouble(value.replace("NaN", "Infinity")) + 0.0);
        }
        ByteBuffer buffer = bound instanceof ByteBuffer binary ? binary.duplicate() : UTF_8.encode(bound.toString());
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return HexFormat.of().withUpperCase().formatHex(bytes).compareTo(value);
    }
}
