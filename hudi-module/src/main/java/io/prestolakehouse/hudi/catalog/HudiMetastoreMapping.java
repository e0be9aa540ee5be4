package io.prestolakehouse.hudi.catalog;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import io.prestolakehouse.hudi.snapshot.HudiSnapshot;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.mapping.MetastoreAccess;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastoreMapping;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableConfig;

/**
 * The entries that Hudi's sync tool and Spark keep for a table in a metastore.
 *
 * @param format the name by which catalogs know Hudi
 */
public record HudiMetastoreMapping(String format, Loader tables) implements MetastoreMapping {
    private static final String REAL_TIME = "_rt";
    private static final String READ_OPTIMIZED = "_ro";
    private static final String SPARK_DATA_SOURCE = "hudi";
    /** Marks an entry as this connector's own. A stored format. */
    private static final String REGISTERED = "lakehouse.registered";

    private static final String BASE_FILES = "org.apache.hudi.hadoop.HoodieParquetInputFormat";
    private static final String MERGED = "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat";
    private static final ImmutableSet<String> READ_OPTIMIZED_FORMATS =
            ImmutableSet.of(BASE_FILES, "com.uber.hoodie.hadoop.HoodieInputFormat");
    private static final ImmutableSet<String> REAL_TIME_FORMATS =
            ImmutableSet.of(MERGED, "com.uber.hoodie.hadoop.realtime.HoodieRealtimeInputFormat");

    /** Loads a table anew, with every commit that has completed by now. */
    public interface Loader {
        HudiSnapshot latest(SchemaTableName name, Location location, QueryContext context);
    }

    @Override
    public Optional<TableEntry> recognize(MetastoreEntry entry) {
        String inputFormat = entry.layout().inputFormat();
        if (isForHive(entry)) {
            return Optional.of(
                    entry.parameters().containsKey(REGISTERED)
                            ? new TableEntry.Located(format, Location.of(entry.location()))
                            : new TableEntry.Synced(
                                    format,
                                    Location.of(entry.location()).withoutClosingSlash(),
                                    READ_OPTIMIZED_FORMATS.contains(inputFormat)));
        }
        return entry.parameter(MetastoreEntry.SPARK_PROVIDER).equalsIgnoreCase(SPARK_DATA_SOURCE)
                ? Optional.of(new TableEntry.Synced(
                        format, Location.of(entry.directory()).withoutClosingSlash(), false))
                : Optional.empty();
    }

    @Override
    public MetastoreEntry describe(SchemaTableName name, TableEntry located, QueryContext context) {
        HudiSnapshot table = tables.latest(name, located.location(), context);
        HoodieTableConfig config = table.timeline().config();
        EntryColumns columns = EntryColumns.of(table);
        return columns.applyTo(MetastoreEntry.external(
                context.user(),
                Map.of(MetastoreEntry.SPARK_PROVIDER, SPARK_DATA_SOURCE, REGISTERED, "true"),
                located.location().toString(),
                new MetastoreEntry.FileLayout(
                        config.getTableType() == HoodieTableType.MERGE_ON_READ ? MERGED : BASE_FILES,
                        "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
                        "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                        Map.of(
                                "path",
                                located.location().toString(),
                                "hoodie.query.as.ro.table",
                                "false",
                                "serialization.format",
                                "1")),
                List.of(),
                columns.partitionColumns(List.of(config.getPartitionFields().orElse(new String[0])))));
    }

    /** Each entry has marks of its own, so one that fails keeps no other from its sync. */
    @Override
    public void sync(SchemaTableName name, TableEntry table, MetastoreAccess metastore, QueryContext context) {
        Function<SchemaTableName, Optional<MetastoreEntry>> find =
                wanted -> metastore.find(wanted).filter(entry -> standsFor(entry, table, context.storage()));
        Optional<MetastoreEntry> own = find.apply(name);
        if (own.isEmpty()) {
            return;
        }
        // A table that is changed through an entry for its base files is a copy-on-write table, which has no other.
        boolean alone = READ_OPTIMIZED_FORMATS.contains(own.get().layout().inputFormat());
        List<RuntimeException> failures = new ArrayList<>();
        Map<SchemaTableName, MetastoreEntry> entries = new LinkedHashMap<>();
        for (SchemaTableName each : alone ? Set.of(name) : withSiblings(name)) {
            try {
                (each.equals(name) ? own : find.apply(each))
                        .filter(HudiMetastoreMapping::isForHive)
                        .ifPresent(entry -> entries.put(each, entry));
            } catch (RuntimeException e) {
                failures.add(e);
            }
        }
        Supplier<HudiSnapshot> latest = () -> tables.latest(name, table.location(), context);
        // All entries are read by now, so one view of the table is new enough for each.
        Supplier<HudiSnapshot> shared = Suppliers.memoize(latest::get);
        entries.forEach((each, entry) -> {
            try {
                new EntrySync(each, metastore, () -> find.apply(each), latest, context).run(entry, shared.get());
            } catch (RuntimeException e) {
                failures.add(e);
            }
        });
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
    }

    /** A sync makes {@code t_rt} and {@code t_ro} for a table {@code t}. Where there is no {@code t}, {@code t_rt} stands for it. */
    @Override
    public List<SchemaTableName> possibleOriginals(SchemaTableName name) {
        String table = name.getTableName();
        int suffix = table.length() - REAL_TIME.length();
        if (suffix < 1 || !(table.endsWith(REAL_TIME) || table.endsWith(READ_OPTIMIZED))) {
            return List.of();
        }
        String plain = table.substring(0, suffix);
        return Stream.of(plain, plain + REAL_TIME)
                .filter(other -> !other.equals(table))
                .map(other -> new SchemaTableName(name.getSchemaName(), other))
                .toList();
    }

    /** An entry that only Spark can read has placeholders for its location and columns. */
    private static boolean isForHive(MetastoreEntry entry) {
        String inputFormat = entry.layout().inputFormat();
        return READ_OPTIMIZED_FORMATS.contains(inputFormat) || REAL_TIME_FORMATS.contains(inputFormat);
    }

    private boolean standsFor(MetastoreEntry entry, TableEntry table, Storage storage) {
        return recognize(entry)
                .filter(found -> storage.canonical(found.location())
                        .withoutHost()
                        .equals(storage.canonical(table.location()).withoutHost()))
                .isPresent();
    }

    /** The name, and then the others that a sync may have given to the same table. */
    private Set<SchemaTableName> withSiblings(SchemaTableName name) {
        String plain = possibleOriginals(name).stream().findFirst().orElse(name).getTableName();
        return Stream.of(name.getTableName(), plain, plain + REAL_TIME, plain + READ_OPTIMIZED)
                .map(table -> new SchemaTableName(name.getSchemaName(), table))
                .collect(ImmutableSet.toImmutableSet());
    }
}
