package io.prestolakehouse.sandbox.engine;

import com.facebook.presto.server.SessionPropertyDefaults;
import com.facebook.presto.spi.resourceGroups.SessionPropertyConfigurationManagerContext;
import com.facebook.presto.spi.session.SessionConfigurationContext;
import com.facebook.presto.spi.session.SessionPropertyConfigurationManager;
import com.facebook.presto.spi.session.SessionPropertyConfigurationManagerFactory;
import com.google.common.collect.ImmutableSet;
import java.util.Map;

/**
 * Turns subfield pushdown off for UPDATE and MERGE, which Presto 0.296 cannot plan with it ("Missing variable"), and for
 * EXPLAIN, which may be of one of them.
 */
final class RowChangeDefaults
        implements SessionPropertyConfigurationManager, SessionPropertyConfigurationManagerFactory {
    private static final ImmutableSet<String> QUERY_TYPES = ImmutableSet.of("UPDATE", "MERGE", "EXPLAIN");

    static void install(SessionPropertyDefaults defaults) {
        RowChangeDefaults manager = new RowChangeDefaults();
        defaults.addConfigurationManagerFactory(manager);
        defaults.loadConfigurationManager(Map.of("session-property-config.configuration-manager", manager.getName()));
    }

    @Override
    public String getName() {
        return "row-change-defaults";
    }

    @Override
    public SessionPropertyConfigurationManager create(
            Map<String, String> config, SessionPropertyConfigurationManagerContext context) {
        return this;
    }

    @Override
    public SystemSessionPropertyConfiguration getSystemSessionProperties(SessionConfigurationContext context) {
        boolean affected = context.getQueryType().filter(QUERY_TYPES::contains).isPresent();
        return new SystemSessionPropertyConfiguration(
                affected ? Map.of("pushdown_subfields_enabled", "false") : Map.of(), Map.of());
    }

    @Override
    public Map<String, Map<String, String>> getCatalogSessionProperties(SessionConfigurationContext context) {
        return Map.of();
    }
}
