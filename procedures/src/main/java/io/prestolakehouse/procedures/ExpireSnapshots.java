package io.prestolakehouse.procedures;

import static com.facebook.presto.common.type.StandardTypes.INTEGER;
import static com.facebook.presto.common.type.StandardTypes.TIMESTAMP;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.procedure.Procedure;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.inject.Inject;
import io.prestolakehouse.runtime.procedure.CleanupConfig;
import io.prestolakehouse.runtime.procedure.MinimumAge;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.Expiry;
import io.prestolakehouse.spi.format.write.Retention;
import io.prestolakehouse.spi.format.write.WritableTable;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.DeletingProcedure;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Removes the old versions of a table, and the files that only they used. */
public final class ExpireSnapshots implements DeletingProcedure {
    private static final String NAME = "expire_snapshots";
    private static final String RETAIN_LAST = "retain_last";
    private static final String SNAPSHOT_IDS = "snapshot_ids";
    private static final String VERSIONS = "versions";

    private final WritableTables tables;
    private final MinimumAge minimumAge;

    @Inject
    ExpireSnapshots(WritableTables tables, CleanupConfig config) {
        this.tables = tables;
        this.minimumAge = MinimumAge.ofVersions(config);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(
                optional(MinimumAge.OLDER_THAN, TIMESTAMP),
                optional(RETAIN_LAST, INTEGER),
                optional(SNAPSHOT_IDS, "array(bigint)"),
                optional(VERSIONS, "array(varchar)"));
    }

    @Override
    public List<PropertyMetadata<?>> sessionProperties() {
        return List.of(minimumAge.sessionProperty());
    }

    @Override
    public Collection<StorageEntry> filesToDelete(QueryContext context, Arguments arguments) {
        return plan(context, arguments).files();
    }

    @Override
    public void call(QueryContext context, Arguments arguments) {
        plan(context, arguments).run();
    }

    /** Whether a call with the defaults would remove something. */
    public boolean isDue(SchemaTableName name, WritableTable table, QueryContext context) {
        return table.hasExpirableVersions(new Request(context, Arguments.ofTable(NAME, name, Map.of()), minimumAge));
    }

    private Expiry plan(QueryContext context, Arguments arguments) {
        if (arguments.optional(RETAIN_LAST, Integer.class).orElse(1) < 1) {
            throw arguments.invalid(RETAIN_LAST + " must be at least 1");
        }
        return tables.open(arguments.table(), context).planExpiry(new Request(context, arguments, minimumAge));
    }

    private record Request(QueryContext context, Arguments arguments, MinimumAge minimumAge) implements Retention {
        @Override
        public Instant cutoff(Duration defaultAge) {
            return minimumAge.cutoff(context, arguments, defaultAge.toMillis());
        }

        @Override
        public Optional<Integer> retainLast() {
            return arguments.optional(RETAIN_LAST, Integer.class);
        }

        @Override
        public List<Version> versions() {
            return Stream.concat(
                            arguments.list(SNAPSHOT_IDS, Long.class).stream().map(id -> Version.number(id, false)),
                            arguments.list(VERSIONS, String.class).stream().map(text -> Version.name(text, false)))
                    .toList();
        }

        @Override
        public void checkOldEnough(String version, Instant time) {
            minimumAge.check(context, arguments, version, time);
        }

        @Override
        public PrestoException invalid(String problem) {
            return arguments.invalid(problem);
        }
    }
}
