package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.Range;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.common.predicate.ValueSet;
import com.facebook.presto.common.type.DecimalType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Sets;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the {@code filter} of a table function. Presto parses that of a CALL, but lends a connector no parser. It takes
 * comparisons of a column with a literal, IN, BETWEEN and IS NULL, joined by AND, or by OR on one column.
 */
final class FilterParser {
    /** Turns a literal's text into a value of a type, as CAST does. Empty if it is none. */
    interface Casts {
        Optional<Object> cast(String text, Type type);
    }

    private static final Pattern TOKEN = Pattern.compile(
            "\\s*+('(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")*+\"|[-+]?[.\\d]++(?:[eE][-+]?\\d++)?|\\w++|<=|>=|<>|!=|\\S)");
    private static final Pattern BARE_LITERAL = Pattern.compile("(?i)[-+]?[.\\d].*|true|false");
    private static final Pattern LITERAL_TYPE = Pattern.compile(
            "(?i)date|time|timestamp|decimal|varchar|char|uuid|boolean|tinyint|smallint|integer|bigint|real|double");
    private static final int MAX_DEPTH = 100;

    private final SchemaTableName table;
    private final List<Field> columns;
    private final Function<DataType, Type> types;
    private final Casts casts;
    private final Deque<String> tokens = new ArrayDeque<>();

    private FilterParser(SchemaTableName table, List<Field> columns, Function<DataType, Type> types, Casts casts) {
        this.table = table;
        this.columns = columns;
        this.types = types;
        this.casts = casts;
    }

    static TupleDomain<ColumnHandle> parse(
            String text, SchemaTableName table, List<Field> columns, Function<DataType, Type> types, Casts casts) {
        FilterParser parser = new FilterParser(table, columns, types, casts);
        for (Matcher token = TOKEN.matcher(text.strip()); token.find(); ) {
            parser.tokens.add(token.group(1));
        }
        TupleDomain<ColumnHandle> filter = parser.tokens.isEmpty() ? TupleDomain.all() : parser.disjunction(0);
        if (!parser.tokens.isEmpty()) {
            throw parser.unexpected(parser.next());
        }
        return filter;
    }

    private TupleDomain<ColumnHandle> disjunction(int depth) {
        TupleDomain<ColumnHandle> filter = conjunction(depth);
        while (accept("OR")) {
            TupleDomain<ColumnHandle> other = conjunction(depth);
            if (Sets.union(named(filter), named(other)).size() > 1) {
                throw PartitionFilters.bad(table, "an OR names more than one column");
            }
            filter = TupleDomain.columnWiseUnion(filter, other);
        }
        return filter;
    }

    private TupleDomain<ColumnHandle> conjunction(int depth) {
        TupleDomain<ColumnHandle> filter = condition(depth);
        while (accept("AND")) {
            filter = filter.intersect(condition(depth));
        }
        return filter;
    }

    private TupleDomain<ColumnHandle> condition(int depth) {
        if (depth < MAX_DEPTH && accept("(")) {
            TupleDomain<ColumnHandle> inner = disjunction(depth + 1);
            expect(")");
            return inner;
        }
        if (accept("TRUE")) {
            return TupleDomain.all();
        }
        if (accept("FALSE")) {
            return TupleDomain.none();
        }
        Field column = column(next());
        return TupleDomain.withColumnDomains(Map.of(LakehouseColumnHandle.of(column), domain(column)));
    }

    private Field column(String token) {
        String name = token.length() > 1 && token.startsWith("\"") ? unquoted(token) : token;
        Field column = columns.stream()
                .filter(field -> field.sqlName().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> PartitionFilters.bad(table, token + " is none of its columns"));
        if (!DataType.isOrdered(column.type())) {
            throw PartitionFilters.bad(table, "it is not partitioned by " + column.sqlName());
        }
        return column;
    }

    private Domain domain(Field column) {
        Type type = types.apply(column.type());
        if (accept("IS")) {
            boolean negated = accept("NOT");
            expect("NULL");
            return negated ? Domain.notNull(type) : Domain.onlyNull(type);
        }
        boolean negated = accept("NOT");
        ValueSet values = values(column, type);
        return Domain.create(negated ? values.complement() : values, false);
    }

    private ValueSet values(Field column, Type type) {
        String operator = next();
        return switch (operator.toUpperCase(Locale.ROOT)) {
            case "=" -> ValueSet.of(type, literal(column, type));
            case "<>", "!=" -> ValueSet.of(type, literal(column, type)).complement();
            case "<" -> ValueSet.ofRanges(Range.lessThan(type, literal(column, type)));
            case "<=" -> ValueSet.ofRanges(Range.lessThanOrEqual(type, literal(column, type)));
            case ">" -> ValueSet.ofRanges(Range.greaterThan(type, literal(column, type)));
            case ">=" -> ValueSet.ofRanges(Range.greaterThanOrEqual(type, literal(column, type)));
            case "BETWEEN" -> {
                ValueSet from = ValueSet.ofRanges(Range.greaterThanOrEqual(type, literal(column, type)));
                expect("AND");
                yield from.intersect(ValueSet.ofRanges(Range.lessThanOrEqual(type, literal(column, type))));
            }
            case "IN" -> {
                List<Object> listed = new ArrayList<>();
                expect("(");
                do {
                    listed.add(literal(column, type));
                } while (accept(","));
                expect(")");
                yield ValueSet.copyOf(type, listed);
            }
            default -> throw unexpected(operator);
        };
    }

    /** The column's type decides how its text is read. */
    private Object literal(Field column, Type type) {
        String first = next();
        String token = LITERAL_TYPE.matcher(first).matches() ? next() : first;
        boolean quoted = token.length() > 1 && token.startsWith("'");
        if (!quoted && !BARE_LITERAL.matcher(token).matches()) {
            throw unexpected(token);
        }
        String text = quoted ? unquoted(token) : token;
        return casts.cast(text, type)
                .filter(value -> !isRounded(text, type))
                .orElseThrow(() -> PartitionFilters.bad(
                        table,
                        "%s is no value of column %s, which is %s"
                                .formatted(token, column.sqlName(), type.getDisplayName())));
    }

    private static boolean isRounded(String text, Type type) {
        return type instanceof DecimalType decimal
                && new BigDecimal(text.strip()).stripTrailingZeros().scale() > decimal.getScale();
    }

    private static Set<ColumnHandle> named(TupleDomain<ColumnHandle> filter) {
        return filter.getDomains().orElse(Map.of()).keySet();
    }

    private static String unquoted(String token) {
        String quote = token.substring(0, 1);
        return token.substring(1, token.length() - 1).replace(quote + quote, quote);
    }

    private boolean accept(String word) {
        boolean found = word.equalsIgnoreCase(tokens.peek());
        if (found) {
            tokens.remove();
        }
        return found;
    }

    private void expect(String word) {
        if (!accept(word)) {
            throw unexpected(next());
        }
    }

    private String next() {
        if (tokens.isEmpty()) {
            throw PartitionFilters.bad(table, "it ends too soon");
        }
        return tokens.remove();
    }

    private PrestoException unexpected(String token) {
        return PartitionFilters.bad(table, token + " is not understood there");
    }
}
