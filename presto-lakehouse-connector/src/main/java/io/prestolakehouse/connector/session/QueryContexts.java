package io.prestolakehouse.connector.session;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.spi.ConnectorId;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.WarningCollector;
import com.facebook.presto.spi.security.AccessControlContext;
import com.facebook.presto.spi.security.ConnectorIdentity;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import com.google.inject.name.Named;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.storage.cache.DiskCache;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes every {@link QueryContext} of one catalog, and keeps none. Safe to call from any thread. */
public final class QueryContexts {
    private static final String UPKEEP_USER = "lakehouse-upkeep";

    private final String catalog;
    private final QueryContext.Backends backends;
    private final Defaults defaults;
    private final Set<String> catalogsOwnProperties;

    @Inject
    QueryContexts(
            @Named(DiskCache.CATALOG_NAME) String catalog,
            QueryContext.Backends backends,
            SessionProperties properties) {
        this.catalog = catalog;
        this.backends = backends;
        this.defaults = new Defaults(Maps.uniqueIndex(properties.all(), PropertyMetadata::getName));
        this.catalogsOwnProperties = backends.catalog().sessionProperties().stream()
                .map(PropertyMetadata::getName)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** On the coordinator. A call within a transaction asks that instead, which knows the sessions of views. */
    public QueryContext of(ConnectorSession session) {
        return of(session, session.getRuntimeStats());
    }

    /** On a worker. */
    public QueryContext ofTask(ConnectorSession session, QueryContext.TaskTable table, RuntimeStats statistics) {
        return of(session, statistics).forTask(table);
    }

    /** Presto gives an access check no session, so every property has its default. */
    public QueryContext ofAccessCheck(ConnectorIdentity identity, AccessControlContext check) {
        return QueryContext.of(
                check.getQueryId().getId(),
                identity,
                defaults,
                check.getRuntimeStats(),
                check.getWarningCollector(),
                backends);
    }

    /** A new query of the upkeep service, with every property at its default. It has no right that its user lacks. */
    public QueryContext ofUpkeep() {
        return QueryContext.of(
                "upkeep_" + UUID.randomUUID().toString().replace("-", ""),
                new ConnectorIdentity(UPKEEP_USER, Optional.empty(), Optional.empty()),
                defaults,
                new RuntimeStats(),
                WarningCollector.NOOP,
                backends);
    }

    /** Whether two statements reach the same tables with the same rights. */
    public boolean actAlike(QueryContext one, QueryContext other) {
        return one.user().equals(other.user())
                && one.identity().getExtraCredentials().equals(other.identity().getExtraCredentials())
                && catalogsOwnProperties.stream().allMatch(name -> {
                    Class<?> type =
                            requireNonNull(defaults.declared().get(name)).getJavaType();
                    return one.property(name, type).equals(other.property(name, type));
                });
    }

    private QueryContext of(ConnectorSession session, RuntimeStats statistics) {
        return QueryContext.of(
                session.getQueryId(),
                session.getIdentity(),
                new SessionValues(session),
                statistics,
                session.getWarningCollector(),
                backends);
    }

    /** Presto reads {@code system.upkeep_runs} in a session of this catalog's system tables. */
    private boolean isThisCatalog(ConnectorId bound) {
        ConnectorId own = new ConnectorId(catalog);
        return Stream.of(own, ConnectorId.createSystemTablesConnectorId(own))
                .anyMatch(id -> id.getCatalogName().equalsIgnoreCase(bound.getCatalogName()));
    }

    private record Defaults(Map<String, PropertyMetadata<?>> declared) implements QueryContext.Properties {
        @Override
        public <T> Optional<T> get(String name, Class<T> type) {
            return Optional.ofNullable(requireNonNull(declared.get(name), name).getDefaultValue())
                    .map(type::cast);
        }
    }

    /** Presto's sessions are immutable, so they can be asked at any time and on any thread. */
    private final class SessionValues implements QueryContext.Properties {
        private final ConnectorSession session;

        SessionValues(ConnectorSession session) {
            this.session = session;
        }

        /**
         * A rewrite comes with the session of whichever catalog the user is in. That one's tuning serves as well, but it
         * cannot say which tables are meant, as the properties of a Nessie catalog do. No other kind has any.
         */
        @Override
        public <T> Optional<T> get(String name, Class<T> type) {
            if (catalogsOwnProperties.contains(name)
                    && session.getConnectorId()
                            .filter(bound -> !isThisCatalog(bound))
                            .isPresent()) {
                throw new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "From another catalog it is unknown which branch of Nessie is meant. USE a schema of %s first"
                                .formatted(catalog));
            }
            return Optional.ofNullable(session.getProperty(name, type));
        }
    }
}
