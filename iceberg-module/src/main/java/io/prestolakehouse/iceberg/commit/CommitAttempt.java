package io.prestolakehouse.iceberg.commit;

import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.format.write.CommitGate;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** One try at making new metadata current, for one table or several. It holds the gate and decides the outcome. */
final class CommitAttempt {
    private final CommitGate gate;
    private final Predicate<BooleanSupplier> send;
    private final Supplier<SwapOutcome> findOutcome;
    private boolean entered;
    private Optional<RuntimeException> failure = Optional.empty();

    /** The functions are those of {@code CommitProtocol.Attempt}. */
    CommitAttempt(CommitGate gate, Predicate<BooleanSupplier> send, Supplier<SwapOutcome> findOutcome) {
        this.gate = gate;
        this.send = send;
        this.findOutcome = findOutcome;
    }

    SwapOutcome run() {
        SwapOutcome outcome = SwapOutcome.UNKNOWN;
        try {
            outcome = send();
            return outcome;
        } finally {
            gate.leave(outcome);
        }
    }

    /** What the library expects of a commit that was not applied. */
    RuntimeException failure(SwapOutcome outcome) {
        if (outcome == SwapOutcome.UNKNOWN) {
            return new CommitStateUnknownException(
                    failure.orElseGet(() -> new IllegalStateException("the catalog could not be asked")));
        }
        return failure.orElseGet(
                () -> entered ? new CommitFailedException("Another commit came first") : Cancellation.error());
    }

    private SwapOutcome send() {
        boolean refused = true;
        try {
            if (send.test(this::enter)) {
                return SwapOutcome.APPLIED;
            }
        } catch (RuntimeException e) {
            failure = Optional.of(e);
            refused = RequestRefused.is(e);
        }
        if (!entered) {
            return SwapOutcome.REJECTED;
        }
        try {
            return settle(refused);
        } catch (RuntimeException e) {
            failure = failure.or(() -> Optional.of(e));
            return SwapOutcome.UNKNOWN;
        }
    }

    private boolean enter() {
        entered = entered || gate.enter();
        return entered;
    }

    /** Even a refusal is checked, since it may answer a repeat of a request that had gone through. */
    private SwapOutcome settle(boolean refused) {
        SwapOutcome seen = findOutcome.get();
        if (seen == SwapOutcome.REJECTED) {
            failure = Optional.empty();
        }
        return refused && seen == SwapOutcome.UNKNOWN ? SwapOutcome.REJECTED : seen;
    }
}
