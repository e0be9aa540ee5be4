package io.prestolakehouse.connector.statistics;

import static java.util.Objects.requireNonNull;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.TypeUtils;
import com.facebook.presto.spi.ConnectorPlanOptimizer;
import com.facebook.presto.spi.ConnectorPlanRewriter;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.TableHandle;
import com.facebook.presto.spi.VariableAllocator;
import com.facebook.presto.spi.function.StandardFunctionResolution;
import com.facebook.presto.spi.plan.AggregationNode;
import com.facebook.presto.spi.plan.PlanNode;
import com.facebook.presto.spi.plan.PlanNodeIdAllocator;
import com.facebook.presto.spi.plan.ProjectNode;
import com.facebook.presto.spi.plan.TableScanNode;
import com.facebook.presto.spi.plan.ValuesNode;
import com.facebook.presto.spi.relation.ConstantExpression;
import com.facebook.presto.spi.relation.RowExpression;
import com.facebook.presto.spi.relation.VariableReferenceExpression;
import com.google.inject.Inject;
import io.prestolakehouse.connector.handle.LakehouseColumnHandle;
import io.prestolakehouse.connector.handle.LakehouseLayoutHandle;
import io.prestolakehouse.connector.session.SessionProperties;
import io.prestolakehouse.connector.transaction.Transaction;
import io.prestolakehouse.connector.transaction.Transactions;
import io.prestolakehouse.connector.types.EngineBlocks;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.connector.types.SessionClock;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.statistics.MetadataAggregate;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.filter.TableFilter;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Replaces a global {@code count}, {@code min} or {@code max} of a scan by its answer, where metadata has it exactly. */
public final class AggregatesFromMetadata implements ConnectorPlanOptimizer {
    private static final Logger LOG = Logger.get(AggregatesFromMetadata.class);

    private final Transactions transactions;
    private final StandardFunctionResolution functions;
    private final TableFormats formats;
    private final DataFiles files;
    private final PrestoTypes types;

    @Inject
    public AggregatesFromMetadata(
            Transactions transactions,
            StandardFunctionResolution functions,
            TableFormats formats,
            DataFiles files,
            PrestoTypes types) {
        this.transactions = transactions;
        this.functions = functions;
        this.formats = formats;
        this.files = files;
        this.types = types;
    }

    @Override
    public PlanNode optimize(
            PlanNode plan, ConnectorSession session, VariableAllocator variables, PlanNodeIdAllocator ids) {
        return SessionProperties.isOn(session, Switch.AGGREGATES_FROM_METADATA)
                        && SessionProperties.isOn(session, Switch.FILE_PRUNING)
                ? ConnectorPlanRewriter.rewriteWith(new Rewriter(session, ids), plan, session)
                : plan;
    }

    /** The scan whose very rows the node gives. A filter that Presto tests stands in the way. */
    private static Optional<TableScanNode> scanBelow(PlanNode node) {
        if (node instanceof ProjectNode project) {
            return scanBelow(project.getSource());
        }
        return node instanceof TableScanNode scan ? Optional.of(scan) : Optional.empty();
    }

    /** The table's own column that an output of the node is, unchanged. */
    private static Optional<Field> column(PlanNode node, RowExpression output) {
        if (!(output instanceof VariableReferenceExpression variable)) {
            return Optional.empty();
        }
        if (node instanceof ProjectNode project) {
            return column(project.getSource(), project.getAssignments().get(variable));
        }
        return Optional.ofNullable((LakehouseColumnHandle)
                        ((TableScanNode) node).getAssignments().get(variable))
                .map(LakehouseColumnHandle::field)
                .filter(field -> field.id() >= 0);
    }

    private final class Rewriter extends ConnectorPlanRewriter<ConnectorSession> {
        private final ConnectorSession session;
        private final PlanNodeIdAllocator ids;
        private final SessionClock clock;

        Rewriter(ConnectorSession session, PlanNodeIdAllocator ids) {
            this.session = session;
            this.ids = ids;
            this.clock = SessionClock.of(session);
        }

        @Override
        public PlanNode visitAggregation(AggregationNode node, RewriteContext<ConnectorSession> context) {
            boolean global = node.getStep() == AggregationNode.Step.SINGLE
                    && node.getGroupingKeys().isEmpty()
                    && node.getGroupingSetCount() == 1
                    && node.getAggregations().keySet().containsAll(node.getOutputVariables());
            return scanBelow(node.getSource())
                    .filter(scan -> global)
                    .flatMap(scan -> answer(node, scan.getTable()))
                    .orElseGet(() -> context.defaultRewrite(node, session));
        }

        private Optional<PlanNode> answer(AggregationNode node, TableHandle table) {
            List<MetadataAggregate> aggregates = node.getOutputVariables().stream()
                    .flatMap(output ->
                            aggregate(
                                    node.getSource(),
                                    requireNonNull(node.getAggregations().get(output)))
                                    .stream())
                    .toList();
            if (aggregates.size() < node.getOutputVariables().size()
                    || !(table.getLayout().orElse(null) instanceof LakehouseLayoutHandle layout)
                    || !layout.table().readsSnapshot()) {
                return Optional.empty();
            }
            Transaction transaction = transactions.get(table.getTransaction());
            QueryContext context = transaction.context(session);
            // A statement that changes rows finds its conflicts by the scans that it has run.
            if (transaction.isWriting(context)
                    || layout.filter().conditions().stream()
                            .anyMatch(condition -> condition.column().id() < 0)) {
                return Optional.empty();
            }
            transaction.noteRead(layout.table(), layout.filter(), context);
            try {
                return transaction
                        .tables()
                        .snapshot(layout.table(), context)
                        .statistics()
                        .filter(recorded -> MetadataAggregate.compute(recorded, layout.filter(), aggregates))
                        .filter(recorded -> aggregates.stream()
                                .flatMap(aggregate -> aggregate.witness(layout.filter()).stream())
                                .allMatch(witness -> findsRow(transaction, layout, witness, context)))
                        .map(recorded -> new ValuesNode(
                                node.getSourceLocation(),
                                ids.getNextId(),
                                node.getOutputVariables(),
                                List.of(aggregates.stream().map(this::constant).toList()),
                                Optional.of("metadata of " + layout.table())));
            } catch (RuntimeException e) {
                // If the table is damaged, the scan will say how.
                LOG.warn("An aggregate of %s is left to the scan: %s", layout.table(), e);
                return Optional.empty();
            }
        }

        private boolean findsRow(
                Transaction transaction, LakehouseLayoutHandle layout, TableFilter filter, QueryContext context) {
            ScanSampler rows = new ScanSampler(
                    formats,
                    files,
                    context,
                    layout.table().name(),
                    layout.format(),
                    transaction.tables().snapshot(layout.table(), context));
            return rows.read(filter, List.of(), page -> page.getPositionCount() > 0) == ScanSampler.End.ENOUGH;
        }

        private Optional<MetadataAggregate> aggregate(PlanNode source, AggregationNode.Aggregation call) {
            if (call.isDistinct()
                    || call.getFilter().isPresent()
                    || call.getMask().isPresent()
                    || call.getArguments().size() > 1) {
                return Optional.empty();
            }
            Optional<Field> column =
                    call.getArguments().stream().findFirst().flatMap(argument -> column(source, argument));
            if (functions.isCountFunction(call.getFunctionHandle())
                    && (column.isPresent() || call.getArguments().isEmpty())) {
                return Optional.of(new MetadataAggregate(MetadataAggregate.Kind.COUNT, column));
            }
            boolean min = functions.isMinFunction(call.getFunctionHandle());
            return column.filter(field ->
                            (min || functions.isMaxFunction(call.getFunctionHandle())) && keepsOrder(field.type()))
                    .map(field -> new MetadataAggregate(
                            min ? MetadataAggregate.Kind.MIN : MetadataAggregate.Kind.MAX, column));
        }

        /** Whether Presto orders values as they are stored. A reading that a zone skips moves past later ones. */
        private boolean keepsOrder(DataType type) {
            return type instanceof DataType.Temporal temporal
                    ? temporal.meaning() == DataType.Meaning.INSTANT
                            || clock.zone().isFixedOffset()
                    : type instanceof DataType.Scalar
                            && !(type instanceof DataType.Unsupported)
                            && !type.equals(DataType.UUID);
        }

        private RowExpression constant(MetadataAggregate aggregate) {
            DataType stored = aggregate.type();
            Block block = new EngineBlocks(types, clock)
                    .converter(stored, stored)
                    .orElse(UnaryOperator.identity())
                    .apply(Blocks.single(stored, aggregate.result()));
            Type type = types.of(stored);
            return new ConstantExpression(TypeUtils.readNativeValue(type, block, 0), type);
        }
    }
}
