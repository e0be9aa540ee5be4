package io.prestolakehouse.iceberg.commit;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.format.write.CommitGate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.Tasks;

/**
 * Commits any number of changes to each of several tables in one step of their catalog, with the errors of {@link Commits}.
 * Each attempt builds on the tables as they stand then.
 */
public final class JointCommit {
    /** {@code change} is given the table as it stands, and may throw a {@link Commits#conflict}. */
    public record Part(IcebergTable table, Consumer<Table> change) {}

    private final List<Part> parts;
    private final CommitGate gate;

    private JointCommit(List<Part> parts, CommitGate gate) {
        this.parts = parts;
        this.gate = gate;
    }

    /** For more than one table, the catalog's protocol must say that it {@link CommitProtocol#commitsTogether}. */
    public static void run(List<Part> parts, CommitGate gate) {
        // All who lock several tables do so in the order of their names.
        new JointCommit(
                        parts.stream()
                                .sorted(Comparator.comparing(
                                        part -> part.table().name().toString()))
                                .toList(),
                        gate)
                .lockFrom(0);
    }

    private void lockFrom(int index) {
        if (index < parts.size()) {
            IcebergTable table = parts.get(index).table();
            table.services().locks().withLock(table.name(), () -> lockFrom(index + 1));
        } else {
            parts.stream()
                    .map(Part::table)
                    .max(Comparator.comparingInt(table -> retries(table.metadata())))
                    .ifPresent(patient -> Commits.translating(patient.name(), () -> retry(patient)));
        }
    }

    private void retry(IcebergTable table) {
        TableMetadata settings = table.metadata();
        Tasks.foreach(table.services().protocols().commitProtocol(table.context()))
                .retry(retries(settings))
                .exponentialBackoff(
                        settings.propertyAsInt(
                                TableProperties.COMMIT_MIN_RETRY_WAIT_MS,
                                TableProperties.COMMIT_MIN_RETRY_WAIT_MS_DEFAULT),
                        settings.propertyAsInt(
                                TableProperties.COMMIT_MAX_RETRY_WAIT_MS,
                                TableProperties.COMMIT_MAX_RETRY_WAIT_MS_DEFAULT),
                        settings.propertyAsInt(
                                TableProperties.COMMIT_TOTAL_RETRY_TIME_MS,
                                TableProperties.COMMIT_TOTAL_RETRY_TIME_MS_DEFAULT),
                        2.0)
                .onlyRetryOn(CommitFailedException.class)
                .run(this::attempt);
    }

    private void attempt(CommitProtocol protocol) {
        List<Draft> drafts = new ArrayList<>();
        Map<CatalogOperations, CommitProtocol.Attempt> requests = new LinkedHashMap<>();
        Map<SchemaTableName, CommitProtocol.Attempt> byName = new LinkedHashMap<>();
        SwapOutcome outcome = SwapOutcome.REJECTED;
        try {
            for (Part part : parts) {
                IcebergTable table = part.table();
                Commits.translating(table.name(), () -> {
                    CatalogOperations operations = new CatalogOperations(
                            table.name(), table.metadata(), table.services(), table.context(), gate, latest -> {});
                    TableMetadata base = operations.refresh();
                    Draft draft = new Draft(table, base);
                    drafts.add(draft);
                    part.change().accept(draft.table());
                    CommitProtocol.Attempt request = operations.prepare(base, draft.current());
                    requests.put(operations, request);
                    byName.put(table.name(), request);
                });
            }
            CommitAttempt attempt = new CommitAttempt(
                    gate,
                    wanted -> byName.size() == 1
                            ? byName.values().iterator().next().send(wanted)
                            : protocol.sendTogether(byName, wanted),
                    () -> findOutcome(requests));
            outcome = SwapOutcome.UNKNOWN;
            outcome = attempt.run();
            if (outcome != SwapOutcome.APPLIED) {
                throw attempt.failure(outcome);
            }
        } finally {
            SwapOutcome result = outcome;
            requests.forEach((operations, request) -> operations.cleanUp(request, result));
            if (result == SwapOutcome.REJECTED) {
                drafts.forEach(Draft::discard);
            }
        }
    }

    /** What holds for one table holds for all, unless a server has broken its promise. Then the outcome is unknown. */
    private static SwapOutcome findOutcome(Map<CatalogOperations, CommitProtocol.Attempt> requests) {
        Set<SwapOutcome> seen = outcomes(requests);
        if (!seen.contains(SwapOutcome.APPLIED)) {
            return seen.contains(SwapOutcome.REJECTED) ? SwapOutcome.REJECTED : SwapOutcome.UNKNOWN;
        }
        // The commit may have arrived between the looks at two tables.
        if (seen.size() > 1 && !outcomes(requests).equals(Set.of(SwapOutcome.APPLIED))) {
            throw new IllegalStateException("only some of the tables show the commit");
        }
        return SwapOutcome.APPLIED;
    }

    private static Set<SwapOutcome> outcomes(Map<CatalogOperations, CommitProtocol.Attempt> requests) {
        return requests.entrySet().stream()
                .map(request -> request.getKey().findOutcome(request.getValue()))
                .collect(Collectors.toSet());
    }

    private static int retries(TableMetadata metadata) {
        return metadata.propertyAsInt(TableProperties.COMMIT_NUM_RETRIES, TableProperties.COMMIT_NUM_RETRIES_DEFAULT);
    }
}
