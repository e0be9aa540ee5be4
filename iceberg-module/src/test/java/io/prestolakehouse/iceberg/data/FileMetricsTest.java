package io.prestolakehouse.iceberg.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileMetricsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"parquet,full", "orc,full", "avro,full", "parquet,truncate(2)", "orc,truncate(16)", "avro,truncate(1)"})
    void metricsAgreeWithTheModel(String format, String mode) throws IOException {
        Schema schema = Schemas.scalars();
        ScratchTable table = new ScratchTable(
                directory, schema, "write.format.default=" + format, "write.metadata.metrics.default=" + mode);
        ModelRows model = new ModelRows(mode.hashCode());
        for (int count : new int[] {1, 2, 2, 3, 3, 5, 20, 2500}) {
            List<List<Object>> rows = model.rows(schema.asStruct(), count);
            DataFile file = Iterables.getOnlyElement(table.write(rows));
            assertThat(file.recordCount()).isEqualTo(count);
            for (Types.NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
                if (field.type().isPrimitiveType()) {
                    check(
                            file,
                            field,
                            rows.stream()
                                    .map(row -> ModelRows.field(schema.asStruct(), row, field.fieldId()))
                                    .toList(),
                            mode.equals("full"));
                }
            }
            if (!format.equals("avro")) {
                assertThat(file.splitOffsets()).containsExactly(format.equals("orc") ? 3L : 4L);
                assertThat(file.columnSizes().values().stream()
                                .mapToLong(Long::longValue)
                                .sum())
                        .isBetween(1L, file.fileSizeInBytes());
            }
        }
    }

    private static void check(DataFile file, Types.NestedField field, List<Object> values, boolean full) {
        int id = field.fieldId();
        Type type = field.type();
        Predicate<Object> isNaN = value -> value instanceof Number number && Double.isNaN(number.doubleValue());
        assertThat(file.valueCounts()).containsEntry(id, (long) values.size());
        assertThat(file.nullValueCounts())
                .containsEntry(id, values.stream().filter(Objects::isNull).count());
        if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
            assertThat(file.nanValueCounts())
                    .containsEntry(id, values.stream().filter(isNaN).count());
        }
        Comparator<Object> order = ModelRows.order(type);
        List<Object> sorted = values.stream()
                .filter(Objects::nonNull)
                .filter(isNaN.negate())
                .sorted(order)
                .toList();
        Object lower = Conversions.fromByteBuffer(type, file.lowerBounds().get(id));
        Object upper = Conversions.fromByteBuffer(type, file.upperBounds().get(id));
        boolean truncatable = Set.of(Type.TypeID.STRING, Type.TypeID.BINARY, Type.TypeID.FIXED)
                .contains(type.typeId());
        if (sorted.isEmpty()) {
            assertThat(Arrays.asList(lower, upper)).containsOnlyNulls();
        } else if (type.typeId() != Type.TypeID.UUID && (full || !truncatable)) {
            assertThat(List.of(lower, upper))
                    .as("%s", field)
                    .usingElementComparator(order)
                    .containsExactly(sorted.get(0), Iterables.getLast(sorted));
        } else {
            for (Comparator<Object> anyOrder : List.of(order, Comparators.<Object>forType(type.asPrimitiveType()))) {
                assertThat(sorted)
                        .as("%s", field)
                        .allMatch(value -> (lower == null || anyOrder.compare(lower, value) <= 0)
                                && (upper == null || anyOrder.compare(value, upper) <= 0));
            }
        }
    }

    @Test
    void modesAndTheColumnLimitHold() throws IOException {
        Schema schema = Schemas.of(Stream.of("a", "b", "c", "d", "e")
                .map(name -> optional(0, name, Types.StringType.get()))
                .toArray(Types.NestedField[]::new));
        ScratchTable table = new ScratchTable(
                directory,
                schema,
                "write.metadata.metrics.max-inferred-column-defaults=3",
                "write.metadata.metrics.column.b=counts",
                "write.metadata.metrics.column.c=none",
                "write.metadata.metrics.column.e=full");
        String text = "abcdefghijklmnopqrstuvwxyz";
        DataFile file = Iterables.getOnlyElement(table.write(List.of(Collections.nCopies(5, text))));
        assertThat(file.valueCounts()).containsOnlyKeys(1, 2, 5);
        assertThat(file.columnSizes()).containsOnlyKeys(1, 2, 5);
        assertThat(file.lowerBounds()).isEqualTo(Map.of(1, UTF_8.encode("abcdefghijklmnop"), 5, UTF_8.encode(text)));
        assertThat(file.upperBounds()).isEqualTo(Map.of(1, UTF_8.encode("abcdefghijklmnoq"), 5, UTF_8.encode(text)));
    }

    @Test
    void uuidBoundsHoldSignedAndUnsigned() throws IOException {
        Schema schema = Schemas.of(optional(0, "u", Types.UUIDType.get()));
        ScratchTable table = new ScratchTable(directory, schema, "write.format.default=avro");
        List<UUID> uuids = LongStream.of(0, 5, Long.MAX_VALUE, Long.MIN_VALUE, -5, -1)
                .boxed()
                .flatMap(high -> Stream.of(new UUID(high, 1), new UUID(high, -1)))
                .toList();
        for (List<UUID> pair : Lists.cartesianProduct(uuids, uuids)) {
            DataFile file = Iterables.getOnlyElement(
                    table.write(pair.stream().map(List::<Object>of).toList()));
            check(file, schema.findField(1), List.copyOf(pair), true);
            if (pair.stream().allMatch(uuid -> uuid.getMostSignificantBits() == 5)) {
                assertThat(new InclusiveMetricsEvaluator(schema, Expressions.equal("u", new UUID(9, 0))).eval(file))
                        .isFalse();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc", "avro"})
    void filteredScansFindEveryRow(String format) throws IOException {
        Schema schema =
                Schemas.of(Stream.of("int", "double", "string", "decimal(38,10)", "date", "timestamptz", "binary")
                        .map(type -> optional(0, type.replaceAll("\\W", "_"), Types.fromTypeName(type)))
                        .toArray(Types.NestedField[]::new));
        ScratchTable table = new ScratchTable(
                directory, schema, "write.format.default=" + format, "write.metadata.metrics.default=truncate(2)");
        List<List<Object>> rows = new ModelRows(5).rows(schema.asStruct(), 24);
        Lists.partition(rows, 4).forEach(table::insert);
        for (Types.NestedField field : schema.columns()) {
            int index = field.fieldId() - 1;
            ScratchTable.assertSameRows(
                    table.read(Expressions.isNull(field.name())),
                    rows.stream().filter(row -> row.get(index) == null).toList());
            Comparator<Object> order = ModelRows.order(field.type());
            for (Object value : rows.stream()
                    .map(row -> row.get(index))
                    .filter(value -> value != null && !value.equals(Double.NaN))
                    .limit(4)
                    .toList()) {
                Expression filter = Expressions.and(
                        Expressions.greaterThanOrEqual(field.name(), value),
                        Expressions.lessThanOrEqual(field.name(), value));
                ScratchTable.assertSameRows(
                        table.read(filter),
                        rows.stream()
                                .filter(row -> row.get(index) != null && order.compare(row.get(index), value) == 0)
                                .toList());
            }
        }
    }
}
