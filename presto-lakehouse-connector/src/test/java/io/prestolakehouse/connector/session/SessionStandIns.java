package io.prestolakehouse.connector.session;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.resourceGroups.QueryType;
import com.facebook.presto.spi.ConnectorId;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.WarningCollector;
import com.facebook.presto.spi.security.ConnectorIdentity;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.google.common.reflect.Reflection;
import io.prestolakehouse.procedures.Procedures;
import io.prestolakehouse.runtime.commit.RunningStatements;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.context.CatalogFactory;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.testing.context.EmptyCatalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The contexts of a catalog named {@code lake}, and sessions as Presto would give it. */
public final class SessionStandIns {
    /** A session property of the kind of catalog, without a default. */
    static final String BRANCH = "branch";

    private SessionStandIns() {}

    public static QueryContexts contexts() {
        CatalogFactory catalog = new CatalogFactory() {
            @Override
            public TableCatalog open(QueryContext context) {
                return new EmptyCatalog();
            }

            @Override
            public List<PropertyMetadata<?>> sessionProperties() {
                return List.of(PropertyMetadata.stringProperty(BRANCH, "The branch", null, false));
            }
        };
        Procedures none = new Procedures(
                Set.of(), UniformRules.ALLOW_ALL, new RunningStatements(), new UpkeepTurns(), session -> {
                    throw new UnsupportedOperationException();
                });
        return new QueryContexts(
                "lake",
                new QueryContext.Backends(context -> new LocalStorage(), catalog),
                new SessionProperties(
                        new ScanConfig(), new DeleteJoinConfig(), new TableFormats(Set.of()), none, catalog));
    }

    /** With counters of its own. Every switch is off, and the branch is {@code work}. A view's session has no type. */
    public static ConnectorSession session(String catalog, String queryId, String user, Optional<QueryType> type) {
        RuntimeStats statistics = new RuntimeStats();
        return Reflection.newProxy(ConnectorSession.class, (proxy, method, arguments) -> switch (method.getName()) {
            case "getProperty" -> arguments[0].equals(BRANCH) ? "work" : Boolean.FALSE;
            case "getConnectorId" -> Optional.of(new ConnectorId(catalog));
            case "getQueryId" -> queryId;
            case "getIdentity" -> new ConnectorIdentity(user, Optional.empty(), Optional.empty());
            case "getQueryType" -> type;
            case "getRuntimeStats" -> statistics;
            case "getWarningCollector" -> WarningCollector.NOOP;
            default -> throw new UnsupportedOperationException(method.getName());
        });
    }
}
