package io.prestolakehouse.testing.context;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.WarningCollector;
import com.facebook.presto.spi.security.ConnectorIdentity;
import com.facebook.presto.spi.session.PropertyMetadata;
import io.prestolakehouse.spi.context.CatalogFactory;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.StorageFactory;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.storage.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Builds the context of a query without a server. The shared switches are on, as they are in a stock session. */
public final class TestContext {
    private final Map<String, Object> properties = new HashMap<>();
    private final StorageFactory storage;
    private CatalogFactory catalog = context -> {
        throw new IllegalStateException("The test gave its context no catalog");
    };
    private ConnectorIdentity identity = new ConnectorIdentity("tester", Optional.empty(), Optional.empty());
    private RuntimeStats statistics = new RuntimeStats();
    private WarningCollector warnings = WarningCollector.NOOP;
    private String idPrefix = "test_";

    private TestContext(StorageFactory storage) {
        this.storage = storage;
        Switch.SHARED.forEach(optimisation -> set(optimisation, true));
    }

    public static TestContext on(Storage storage) {
        return new TestContext(context -> storage);
    }

    public static TestContext on(StorageFactory storage) {
        return new TestContext(storage);
    }

    public static TestContext withoutStorage() {
        return new TestContext(context -> {
            throw new IllegalStateException("The test gave its context no storage");
        });
    }

    public TestContext catalog(CatalogFactory factory) {
        this.catalog = factory;
        return defaults(factory.sessionProperties());
    }

    /** The user, without credentials. */
    public TestContext user(String name) {
        return identity(new ConnectorIdentity(name, Optional.empty(), Optional.empty()));
    }

    public TestContext identity(ConnectorIdentity user) {
        this.identity = user;
        return this;
    }

    public TestContext statistics(RuntimeStats target) {
        this.statistics = target;
        return this;
    }

    /** The query's warnings are added to the list. */
    public TestContext warnings(List<PrestoWarning> target) {
        this.warnings = new WarningCollector() {
            @Override
            public void add(PrestoWarning warning) {
                target.add(warning);
            }

            @Override
            public List<PrestoWarning> getWarnings() {
                return target;
            }

            @Override
            public boolean hasWarnings() {
                return !target.isEmpty();
            }
        };
        return this;
    }

    public TestContext defaults(List<PropertyMetadata<?>> declared) {
        for (PropertyMetadata<?> property : declared) {
            Optional.ofNullable(property.getDefaultValue()).ifPresent(value -> set(property.getName(), value));
        }
        return this;
    }

    /** Such as a format's own, with their defaults. */
    public TestContext switches(Map<Switch, Boolean> values) {
        values.forEach(this::set);
        return this;
    }

    public TestContext set(Switch optimisation, boolean on) {
        return set(optimisation.sessionProperty(), on);
    }

    public TestContext set(String property, Object value) {
        properties.put(property, value);
        return this;
    }

    /** With an id such as Presto gives, by which the connector knows the files of its own writes. */
    public TestContext withPrestosId() {
        this.idPrefix = "20240101_000000_00000_";
        return this;
    }

    /** Each call gives another query. */
    public QueryContext build() {
        Map<String, Object> values = Map.copyOf(properties);
        return QueryContext.of(
                idPrefix + UUID.randomUUID().toString().replace("-", ""),
                identity,
                new QueryContext.Properties() {
                    @Override
                    public <T> Optional<T> get(String name, Class<T> type) {
                        return Optional.ofNullable(values.get(name)).map(type::cast);
                    }
                },
                statistics,
                warnings,
                new QueryContext.Backends(storage, catalog));
    }
}
