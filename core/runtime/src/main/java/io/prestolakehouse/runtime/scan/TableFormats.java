package io.prestolakehouse.runtime.scan;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.inject.Inject;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.Table;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.storage.Location;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The formats that the connector was built with. */
public final class TableFormats {
    private final Map<String, TableFormat> formats = new TreeMap<>();

    @Inject
    public TableFormats(Set<TableFormat> formats) {
        formats.forEach(format -> this.formats.put(format.name(), format));
    }

    public List<TableFormat> all() {
        return List.copyOf(formats.values());
    }

    /** By the name of each format, whether a directory holds one of its tables. It keeps the context. */
    public Map<String, Predicate<Location>> recognizers(QueryContext context) {
        Map<String, Predicate<Location>> tests = new LinkedHashMap<>();
        formats.forEach((name, format) -> tests.put(name, directory -> format.isAt(directory, context)));
        return tests;
    }

    public TableFormat named(String name) {
        TableFormat format = formats.get(name);
        if (format == null) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Table format '%s' is not one of %s".formatted(name, formats.keySet()));
        }
        return format;
    }

    /** Has the entry's format open the table. It keeps the context. A failure names the table. */
    public Table open(SchemaTableName name, TableEntry entry, QueryContext context) {
        return TableErrors.reading(name, () -> named(entry.format()).open(name, entry, context));
    }
}
