package io.prestolakehouse.connector.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.facebook.airlift.configuration.ConfigurationFactory;
import com.facebook.airlift.configuration.ConfigurationMetadata;
import com.facebook.airlift.units.DataSize;
import com.facebook.airlift.units.Duration;
import com.google.common.primitives.Primitives;
import com.google.inject.Module;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A catalog property that some module binds. */
public record Property(String name, Class<?> configClass, ConfigurationMetadata.AttributeMetadata attribute) {
    /** By their names, former ones included. */
    public static SortedMap<String, Property> boundBy(List<Module> modules) {
        SortedMap<String, Property> properties = new TreeMap<>();
        ConfigurationFactory configuration = new ConfigurationFactory(Map.of());
        configuration.addConfigurationBindingListener((binding, binder) -> {
            Class<?> type = binding.getConfigClass();
            for (var attribute : ConfigurationMetadata.getValidConfigurationMetadata(type)
                    .getAttributes()
                    .values()) {
                Stream.concat(Stream.of(attribute.getInjectionPoint()), attribute.getLegacyInjectionPoints().stream())
                        .map(point ->
                                binding.getPrefix().map(prefix -> prefix + ".").orElse("") + point.getProperty())
                        .forEach(name -> properties.put(name, new Property(name, type, attribute)));
            }
        });
        configuration.registerConfigurationClasses(modules);
        return properties;
    }

    /** Templates leave such values blank. Blank access control must not come to mean none. */
    boolean isUnsetBy(String value) {
        return value.isEmpty() && type() == String.class && !name.endsWith("security");
    }

    /**
     * The value as the configuration library wants it spelt.
     *
     * @throws IllegalArgumentException with what the value should be
     */
    String normalize(String value) {
        Class<?> type = type();
        String lower = value.toLowerCase(Locale.ROOT);
        String upper = value.toUpperCase(Locale.ROOT);
        if (type == Boolean.class) {
            // The library takes every other word for false.
            checkArgument(lower.equals("true") || lower.equals("false"), "true or false");
            return lower;
        }
        if (type.isEnum()) {
            List<String> names = Stream.of(type.getEnumConstants())
                    .map(constant -> ((Enum<?>) constant).name())
                    .toList();
            checkArgument(names.contains(upper.replace('-', '_')), "one of %s", String.join(", ", names));
            return upper.replace('-', '_');
        }
        if (type == DataSize.class) {
            return parsed(upper.replace("KB", "kB"), DataSize::valueOf, "a size with its unit, such as 64MB");
        }
        if (type == Duration.class) {
            return parsed(lower, Duration::valueOf, "a time with its unit, such as 30s");
        }
        if (type == Integer.class || type == Long.class) {
            return parsed(value, type == Long.class ? Long::valueOf : Integer::valueOf, "a whole number in digits");
        }
        return type == Double.class ? parsed(value, Double::valueOf, "a number such as 0.5") : value;
    }

    private Class<?> type() {
        return Primitives.wrap(attribute.getInjectionPoint().getSetter().getParameterTypes()[0]);
    }

    private static String parsed(String value, Function<String, ?> parser, String expected) {
        try {
            requireNonNull(parser.apply(value));
            return value;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
