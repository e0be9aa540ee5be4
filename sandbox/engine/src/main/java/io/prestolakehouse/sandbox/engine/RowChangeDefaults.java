package io.prestolakehouse.sandbox.engine;

import com.facebook.presto.server.SessionPropertyDefaults;
import com.facebook.presto.spi.resourceGroups.SessionPropertyConfigurationManagerContext;
import com.facebook.presto.spi.session.SessionConfigurationContext;
import com.facebook.presto.spi.session.SessionPropertyConfigurationManager;
import com.facebook.presto.spi.session.SessionPropertyConfigurationManagerFactory;
import java.util.Map;

/**
 * Turns subfield pushdown off for UPDATE and MERGE, which Presto 0.296 cannot plan with it ("Missing variable"), and for
 * EXPLAIN, which may be of one of them. It also keeps the rows of a MERGE from being sent on to other writers, since Presto may then part the two halves of an update.
 */
final class RowChangeDefaults
        implements SessionPropertyConfigurationManager, SessionPropertyConfigurationManagerFactory {
    private static final String SUBFIELDS = "pushdown_subfields_enabled";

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
        Map<String, String> defaults = switch (context.getQueryType().orElse("")) {
            case "UPDATE", "EXPLAIN" -> Map.of(SUBFIELDS, "false");
            case "MERGE" -> Map.of(SUBFIELDS, "false", "scale_writers", "false", "redistribute_writes", "false");
            default -> Map.of();
        };
        return new SystemSessionPropertyConfiguration(defaults, Map.of());
    }

    @Override
    public Map<String, Map<String, String>> getCatalogSessionProperties(SessionConfigurationContext context) {
        return Map.of();
    }
}
