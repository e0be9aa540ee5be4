package io.prestolakehouse.connector.rewrite;

import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.function.StandardFunctionResolution;
import com.facebook.presto.spi.relation.CallExpression;
import com.facebook.presto.spi.relation.ConstantExpression;
import com.facebook.presto.spi.relation.ExpressionOptimizer;
import com.facebook.presto.spi.relation.RowExpression;
import com.facebook.presto.spi.relation.RowExpressionService;
import com.google.inject.Inject;
import io.airlift.slice.Slices;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.format.read.Snapshot;
import java.util.List;
import java.util.Optional;

/** Finds the partitions that the {@code filter} of a table function picks. Presto's casts read its literals. */
record FilterTexts(PrestoTypes types, StandardFunctionResolution functions, RowExpressionService expressions) {
    @Inject
    FilterTexts {}

    /** Empty if no row could pass. */
    Optional<TableFilter> partitions(String text, SchemaTableName table, Snapshot snapshot, ConnectorSession session) {
        return FilterParser.parse(
                        text,
                        table,
                        snapshot.schema().fields(),
                        types::of,
                        (literal, type) -> cast(literal, type, session))
                .getDomains()
                .map(domains -> PartitionFilters.of(table, snapshot, domains, SessionClock.of(session)));
    }

    private Optional<Object> cast(String text, Type type, ConnectorSession session) {
        ConstantExpression literal = new ConstantExpression(Slices.utf8Slice(text), VarcharType.VARCHAR);
        if (type.equals(literal.getType())) {
            return Optional.ofNullable(literal.getValue());
        }
        try {
            CallExpression cast = new CallExpression(
                    "CAST", functions.lookupCast("CAST", literal.getType(), type), type, List.of(literal));
            RowExpression value = expressions
                    .getExpressionOptimizer(session)
                    .optimize(cast, ExpressionOptimizer.Level.OPTIMIZED, session);
            return value instanceof ConstantExpression constant
                    ? Optional.ofNullable(constant.getValue())
                    : Optional.empty();
        } catch (PrestoException e) {
            return Optional.empty();
        }
    }
}
