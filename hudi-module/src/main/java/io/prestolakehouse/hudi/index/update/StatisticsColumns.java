package io.prestolakehouse.hudi.index.update;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.prestolakehouse.hudi.schema.SchemaHistory;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/**
 * Decides which columns have statistics as the table's columns change. Entries go by name, and Spark believes those of
 * every column that the index's definition lists. It rewrites that list with each commit: from the table's setting, or
 * else with the first columns of the schema. The caller holds the table's lock.
 */
public final class StatisticsColumns {
    private StatisticsColumns() {}

    /** Keeps these names out of the index, also out of one that Spark builds later. */
    public static void leaveOut(HoodieTableMetaClient table, Set<String> names, Schema before, Schema after) {
        if (names.isEmpty()) {
            return;
        }
        Optional<List<String>> defined = defined(table);
        Optional<List<String>> setting = setting(table);
        List<String> covered = setting.or(() -> defined).orElseGet(() -> FileStatistics.defaultColumns(table, before));
        if (!Collections.disjoint(covered, names)
                || (setting.isEmpty() && !Collections.disjoint(FileStatistics.defaultColumns(table, after), names))) {
            set(table, without(covered, names));
        }
        defined.filter(columns -> !Collections.disjoint(columns, names))
                .ifPresent(columns -> FileStatistics.define(table, without(columns, names)));
    }

    /**
     * Extends an index that has the default columns, as Spark's next write would. If that came first, it would take the
     * files that were written in between for files without values. Returns whether the index has changed.
     */
    public static boolean coverAddedColumn(HoodieTableMetaClient table, Schema after) {
        Optional<List<String>> extended = withLastColumn(table, after, SchemaHistory.read(table));
        extended.ifPresent(columns -> {
            FileStatistics.define(table, columns);
            if (setting(table).isPresent()) {
                set(table, columns);
            }
        });
        return extended.isPresent();
    }

    /** Empty unless the schema's last column is all that the index lacks of the default columns that it may have. */
    static Optional<List<String>> withLastColumn(
            HoodieTableMetaClient table, Schema schema, Optional<SchemaHistory> history) {
        String last = Iterables.getLast(schema.getFields()).name();
        List<String> wanted = without(
                FileStatistics.defaultColumns(table, schema),
                history.map(SchemaHistory::unstableNames).orElse(Set.of()));
        return defined(table)
                .filter(covered -> !covered.contains(last)
                        && Sets.union(Set.copyOf(covered), Set.of(last)).equals(Set.copyOf(wanted)))
                .map(covered -> wanted);
    }

    private static Optional<List<String>> defined(HoodieTableMetaClient table) {
        return table.getIndexForMetadataPartition(FileStatistics.INDEX)
                .toJavaOptional()
                .map(HoodieIndexDefinition::getSourceFields);
    }

    private static Optional<List<String>> setting(HoodieTableMetaClient table) {
        return Optional.ofNullable(table.getTableConfig().getString(IndexType.STATISTICS_COLUMNS))
                .map(Splitter.on(',').trimResults().omitEmptyStrings()::splitToList)
                .filter(columns -> !columns.isEmpty());
    }

    private static void set(HoodieTableMetaClient table, List<String> columns) {
        // An empty list would stand for the default columns.
        String list = columns.isEmpty() ? HoodieRecord.RECORD_KEY_METADATA_FIELD : String.join(",", columns);
        Properties setting = new Properties();
        setting.setProperty(IndexType.STATISTICS_COLUMNS, list);
        HoodieTableConfig.update(table.getStorage(), table.getMetaPath(), setting);
        table.getTableConfig().setValue(IndexType.STATISTICS_COLUMNS, list);
    }

    private static List<String> without(List<String> columns, Set<String> names) {
        return columns.stream().filter(column -> !names.contains(column)).toList();
    }
}
