package io.prestolakehouse.hudi;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.base.Suppliers;
import io.prestolakehouse.core.table.Snapshot;
import io.prestolakehouse.core.table.Table;
import io.prestolakehouse.core.table.TableView;
import io.prestolakehouse.hudi.io.Mount;
import io.prestolakehouse.hudi.schema.SchemaResolver;
import io.prestolakehouse.hudi.schema.TableSchema;
import io.prestolakehouse.hudi.timeline.TableState;
import io.prestolakehouse.hudi.timeline.TimeTravel;
import io.prestolakehouse.hudi.timeline.Timeline;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableConfig;

/** A Hudi table with its timeline as it stood when the table was opened. */
final class HudiTable implements Table {
    private static final String READ_OPTIMIZED = "ro";

    private final Timeline timeline;
    private final ZoneId localZone;
    private final Supplier<TableSchema> currentSchema;

    /** @param localZone the zone of the instants, unless the table says that they are in UTC */
    HudiTable(Timeline timeline, ZoneId localZone) {
        this.timeline = timeline;
        this.localZone = localZone;
        this.currentSchema = Suppliers.memoize(() -> SchemaResolver.resolve(timeline, timeline.activeCommits()));
    }

    @Override
    public Map<String, Object> properties() {
        HoodieTableConfig config = timeline.config();
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put("location", timeline.mount().location(""));
        properties.put("table_type", config.getTableType() == HoodieTableType.MERGE_ON_READ ? "mor" : "cow");
        config.getRecordKeyFields()
                .toJavaOptional()
                .filter(names -> names.length > 0)
                .ifPresent(names -> properties.put("primary_key", List.of(names)));
        config.getOrderingFieldsStr()
                .toJavaOptional()
                .filter(names -> !names.isEmpty())
                .ifPresent(names -> properties.put("ordering_field", names));
        config.getPartitionFields()
                .toJavaOptional()
                .filter(names -> names.length > 0)
                .ifPresent(names -> properties.put("partitioning", List.of(names)));
        return properties;
    }

    @Override
    public Optional<String> comment() {
        return Optional.empty();
    }

    @Override
    public Snapshot snapshot(TableView view) {
        Mount mount = timeline.mount();
        if (!view.variant().orElse(READ_OPTIMIZED).equals(READ_OPTIMIZED)) {
            throw mount.failure(
                    NOT_SUPPORTED,
                    "it has no $%s; the only variant is $%s"
                            .formatted(view.variant().orElseThrow(), READ_OPTIMIZED));
        }
        return mount.call(() -> {
            TableState state = view.version()
                    .map(version -> new TimeTravel(timeline, zone()).stateAt(version))
                    .orElseGet(() -> TableState.present(timeline));
            TableSchema schema =
                    view.ownSchema() ? SchemaResolver.resolve(timeline, state.commits()) : currentSchema.get();
            return new HudiSnapshot(state, schema, view.variant().isPresent());
        });
    }

    private ZoneId zone() {
        return timeline.config().getTimelineTimezone() == HoodieTimelineTimeZone.UTC ? ZoneOffset.UTC : localZone;
    }
}
