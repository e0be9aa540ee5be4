package io.prestolakehouse.connector.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.procedures.upkeep.UpkeepPolicy;
import io.prestolakehouse.procedures.upkeep.UpkeepTask;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.schema.DataType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Properties that {@code set_table_property} has not checked, or that no longer fit. */
class UpkeepPolicyTest {
    private static final SchemaTableName TABLE = new SchemaTableName("s", "t");

    @Test
    void aMisspeltTaskComesLastAndFailsAlone() {
        UpkeepPolicy policy = new UpkeepPolicy(TABLE, Map.of(UpkeepPolicy.TASKS, "clutser, Compact,, clean"));

        assertThat(policy.taskNames()).containsExactly("clean", "compact", "clutser");
        assertThat(policy.task("compact")).isEqualTo(UpkeepTask.COMPACT);
        assertThatThrownBy(() -> policy.task("clutser"))
                .isInstanceOf(PrestoException.class)
                .hasMessageContainingAll("s.t", "'clutser' is none of", "cluster");
    }

    @Test
    void anOrderThatNoLongerFitsLeavesCompactionAlone() {
        DataType.Struct columns = new DataType.Struct(List.of());
        UpkeepPolicy policy = new UpkeepPolicy(
                TABLE, Map.of("lakehouse.upkeep.columns", "dropped", "lakehouse.upkeep.strategy", "hilbert"));

        assertThatThrownBy(() -> policy.request(UpkeepTask.CLUSTER, columns))
                .isInstanceOf(PrestoException.class)
                .hasMessageContaining("dropped");
        assertThat(policy.request(UpkeepTask.COMPACT, columns).kind()).isEqualTo(RewriteRequest.COMPACTION.kind());
    }
}
