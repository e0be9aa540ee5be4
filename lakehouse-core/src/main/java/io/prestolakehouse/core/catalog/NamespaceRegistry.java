package io.prestolakehouse.core.catalog;

import io.prestolakehouse.core.table.TableEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;

/**
 * Keeps tables that an Iceberg catalog cannot hold as properties of their namespace. This is a stored format, which
 * every later release must read: the key is {@code lakehouse.table.<name>}, the value {@code <format>:<location>}.
 * What ANALYZE found is under {@code lakehouse.statistics.<name>}.
 */
final class NamespaceRegistry {
    private static final String KEY_PREFIX = "lakehouse.table.";

    private static final String ANALYSIS_PREFIX = "lakehouse.statistics.";

    private final SupportsNamespaces namespaces;

    NamespaceRegistry(SupportsNamespaces namespaces) {
        this.namespaces = namespaces;
    }

    /** By table name. */
    Map<String, TableEntry> tables(Namespace namespace) {
        Map<String, TableEntry> tables = new HashMap<>();
        namespaces.loadNamespaceMetadata(namespace).forEach((key, value) -> {
            if (key.startsWith(KEY_PREFIX)) {
                int colon = value.indexOf(':');
                tables.put(
                        key.substring(KEY_PREFIX.length()),
                        new TableEntry.Located(value.substring(0, Math.max(colon, 0)), value.substring(colon + 1)));
            }
        });
        return tables;
    }

    void add(Namespace namespace, String name, TableEntry table) {
        namespaces.setProperties(namespace, Map.of(KEY_PREFIX + name, table.format() + ":" + table.location()));
    }

    void remove(Namespace namespace, String name) {
        namespaces.removeProperties(namespace, Set.of(KEY_PREFIX + name, ANALYSIS_PREFIX + name));
    }

    Optional<String> analysis(Namespace namespace, String name) {
        return Optional.ofNullable(namespaces.loadNamespaceMetadata(namespace).get(ANALYSIS_PREFIX + name));
    }

    void setAnalysis(Namespace namespace, String name, String analysis) {
        namespaces.setProperties(namespace, Map.of(ANALYSIS_PREFIX + name, analysis));
    }
}
