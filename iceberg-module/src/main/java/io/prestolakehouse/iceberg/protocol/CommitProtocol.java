package io.prestolakehouse.iceberg.protocol;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;

/**
 * How a table's next metadata becomes its current. A catalog declares its own through a
 * {@link CommitProtocolFactory}. {@code CatalogOperations} holds the gate and decides the outcome for all of them.
 */
public interface CommitProtocol {

    /** Lets the catalog adjust the first metadata of a table, before rows are written. The table does not exist yet. */
    default TableMetadata stage(SchemaTableName name, TableMetadata proposed) {
        return proposed;
    }

    /** False once the catalog has answered with {@link PositionDeletesRefused}. */
    default boolean takesPositionDeletes() {
        return true;
    }

    /** False if the catalog is sent only changes, which cannot say that a snapshot has other files. */
    default boolean takesWholeMetadata() {
        return true;
    }

    /** Called once for a new table, when its statement runs. */
    default BegunTable begin(TableProposal proposal) {
        TableMetadata metadata =
                proposal.inspection().apply(stage(proposal.table().name(), proposal.metadata()));
        return () -> metadata;
    }

    /**
     * Does all that can be done without effect on the table.
     *
     * @param base absent when the table is being created
     */
    Attempt prepare(SchemaTableName name, Optional<TableMetadata> base, TableMetadata next);

    /** Whether the catalog has {@link #sendTogether}. */
    default boolean commitsTogether() {
        return false;
    }

    /** As {@link Attempt#send}, for attempts that this protocol has prepared on tables that exist: all take effect, or none. */
    default boolean sendTogether(Map<SchemaTableName, Attempt> attempts, BooleanSupplier stillWanted) {
        throw new PrestoException(
                StandardErrorCode.NOT_SUPPORTED, "The catalog cannot commit to several tables at once");
    }

    interface Attempt {
        /**
         * If this throws after {@code stillWanted} said true, it may have taken effect.
         *
         * @param stillWanted asked last, when there is no lock left to wait for
         * @return false if it was not wanted, or the catalog said that another commit came first
         */
        boolean send(BooleanSupplier stillWanted);

        /**
         * Looks for this attempt's commit in the table as it stands. Rejected means that it is not there and can no longer
         * arrive.
         */
        SwapOutcome findOutcome(TableMetadata latest);

        /** Whether the changes may be applied to later metadata than their base. */
        default boolean passesOtherCommits() {
            return false;
        }

        /** Deletes what the outcome has made useless. A failure is only logged. */
        default void cleanUp(SwapOutcome outcome) {}
    }
}
