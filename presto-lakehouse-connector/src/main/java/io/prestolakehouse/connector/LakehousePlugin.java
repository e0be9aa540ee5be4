package io.prestolakehouse.connector;

import com.facebook.presto.common.type.ParametricType;
import com.facebook.presto.spi.Plugin;
import com.facebook.presto.spi.connector.ConnectorFactory;
import io.prestolakehouse.connector.compat.MergeRowIdType;
import io.prestolakehouse.procedures.compat.AnyTimestampType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The plugin's entry point. */
public final class LakehousePlugin implements Plugin {
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        ConnectorFactory own = new LakehouseConnectorFactory();
        return Stream.concat(
                        Stream.of(own),
                        Extension.installed().stream().flatMap(extension -> extension.factories(own).stream()))
                .toList();
    }

    @Override
    public Iterable<ParametricType> getParametricTypes() {
        return List.of(new MergeRowIdType.Parametric(), new AnyTimestampType.Unparameterized());
    }

    @Override
    public Set<Class<?>> getFunctions() {
        return Set.of(MergeRowIdType.DistinctFrom.class, AnyTimestampType.Casts.class);
    }
}
