package io.prestolakehouse.connector.rewrite;

import static com.facebook.presto.common.type.BigintType.BIGINT;
import static com.facebook.presto.common.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.primitives.Longs;
import io.airlift.slice.Slices;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterParserTest {
    private static final Field N = Field.optional(1, "n", DataType.LONG);
    private static final Field TEXT = Field.optional(2, "a \"b\"", DataType.STRING);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            n = 1 | 1
            N<>1 | -1 0 2 3
            n != -1 | 0 1 2 3
            n < 1 | -1 0
            n <= 1 | -1 0 1
            n>1 | 2 3
            "n" >= BIGINT '1' | 1 2 3
            n BETWEEN 0 AND 2 AND n <> 1 | 0 2
            n not between 0 and 2 | -1 3
            n BETWEEN 2 AND 0 | ``
            n IN (3, 0) | 0 3
            n NOT IN (3, 0) | -1 1 2
            n IS NULL | null
            n IS NOT NULL | -1 0 1 2 3
            n = 0 OR n > 1 AND n < 3 | 0 2
            (n = 0 OR n IS NULL) AND TRUE | 0 null
            false | ``
            ` ` | -1 0 1 2 3 null
            """)
    void picksTheValuesThatSqlWould(String filter, String expected) {
        Domain domain = parse(filter)
                .getDomains()
                .map(domains -> domains.getOrDefault(LakehouseColumnHandle.of(N), Domain.all(BIGINT)))
                .orElse(Domain.none(BIGINT));

        Stream<String> numbers = LongStream.rangeClosed(-1, 3)
                .boxed()
                .filter(domain::includesNullableValue)
                .map(String::valueOf);
        assertThat(Stream.concat(numbers, domain.isNullAllowed() ? Stream.of("null") : Stream.empty())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @Test
    void quotedTextStaysText() {
        assertThat(parse("\"a \"\"b\"\"\" = 'it''s OR n = 1' AND n = 2").getDomains())
                .hasValue(Map.of(
                        LakehouseColumnHandle.of(TEXT), Domain.singleValue(VARCHAR, Slices.utf8Slice("it's OR n = 1")),
                        LakehouseColumnHandle.of(N), Domain.singleValue(BIGINT, 2L)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            m = 1 | m is none of its columns
            n % 2 = 0 | % is not understood
            n = 1 + 1 | + is not understood
            n = 1.5 | 1.5 is no value of column n
            n = NULL | NULL is not understood
            n = 'open | ' is not understood
            (n = 1 | ends too soon
            n IN () | ) is not understood
            """)
    void refusesWhatItCannotRead(String filter, String reason) {
        assertThatThrownBy(() -> parse(filter)).hasMessageContainingAll("s.t", reason);
    }

    @Test
    void anOrOfTwoColumnsIsRefusedAndNotWidened() {
        assertThatThrownBy(() -> parse("n = 1 OR \"a \"\"b\"\"\" = 'x'")).hasMessageContaining("more than one column");
    }

    private static TupleDomain<ColumnHandle> parse(String filter) {
        return FilterParser.parse(
                filter,
                new SchemaTableName("s", "t"),
                List.of(N, TEXT),
                type -> type.equals(DataType.LONG) ? BIGINT : VARCHAR,
                (text, type) ->
                        Optional.ofNullable(type.equals(BIGINT) ? Longs.tryParse(text) : Slices.utf8Slice(text)));
    }
}
