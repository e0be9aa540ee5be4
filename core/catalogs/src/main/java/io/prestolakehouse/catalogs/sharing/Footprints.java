package io.prestolakehouse.catalogs.sharing;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What this coordinator's searches have learnt of the catalog's tables, and since when some cannot be read. What must
 * outlast a restart is in each table's {@link SharersFile}.
 */
public final class Footprints {
    /**
     * A table, or a schema whose tables cannot be listed.
     *
     * @param user present if the catalog answers users differently, so that none deletes by what another was told
     */
    record Subject(Optional<String> user, String schema, Optional<String> table) {
        static Subject of(SchemaTableName name, QueryContext context) {
            return new Subject(userOf(context), name.getSchemaName(), Optional.of(name.getTableName()));
        }

        static Subject of(String schema, QueryContext context) {
            return new Subject(userOf(context), schema, Optional.empty());
        }

        boolean isInSchemaOf(Subject other) {
            return user.equals(other.user) && schema.equals(other.schema);
        }

        String description() {
            return table.map(name -> "table " + schema + "." + name).orElse("schema " + schema);
        }

        private static Optional<String> userOf(QueryContext context) {
            return context.catalog().asksAsUser() ? Optional.of(context.user()) : Optional.empty();
        }
    }

    private final SharingConfig config;
    private final Ticker ticker;
    private final Cache<Subject, Footprint> tables;
    private final Map<Subject, Long> outageStarts = new ConcurrentHashMap<>();

    @Inject
    public Footprints(SharingConfig config) {
        this(config, Ticker.systemTicker());
    }

    Footprints(SharingConfig config, Ticker ticker) {
        this.config = config;
        this.ticker = ticker;
        this.tables = CacheBuilder.newBuilder()
                // With more segments, each would have only its share of the bound.
                .concurrencyLevel(1)
                .maximumWeight(config.getCacheSize().toBytes())
                .weigher((Subject table, Footprint footprint) -> footprint.retainedBytes())
                .build();
    }

    SharingConfig config() {
        return config;
    }

    Footprint of(Subject table) {
        return Optional.ofNullable(tables.getIfPresent(table)).orElse(Footprint.UNKNOWN);
    }

    /**
     * What is known of the tables and schemas that the context's user cannot read. It can only keep more files, so the
     * searches of all users count.
     */
    ListMultimap<Subject, Footprint> lastKnown(Set<Subject> unreadable, QueryContext context) {
        ListMultimap<Subject, Footprint> known = ArrayListMultimap.create();
        Optional<String> user = Subject.userOf(context);
        for (Subject table : List.copyOf(tables.asMap().keySet())) {
            Stream.of(table.table(), Optional.<String>empty())
                    .map(name -> new Subject(user, table.schema(), name))
                    .filter(unreadable::contains)
                    .forEach(subject -> known.put(subject, of(table)));
        }
        return known;
    }

    void put(Subject table, Footprint footprint) {
        tables.put(table, footprint);
    }

    /** Notes a failure, and returns for how long there has been nothing else. */
    Duration outage(Subject subject) {
        long start = outageStarts.computeIfAbsent(subject, any -> ticker.read());
        return Duration.ofNanos(ticker.read() - start);
    }

    void endOutage(Subject subject) {
        outageStarts.remove(subject);
    }

    void endOutages(Predicate<Subject> over) {
        outageStarts.keySet().removeIf(over);
    }
}
