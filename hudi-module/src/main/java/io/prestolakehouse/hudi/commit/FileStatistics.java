package io.prestolakehouse.hudi.commit;

import com.google.common.collect.Iterators;
import io.prestolakehouse.hudi.io.Mount;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaField;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.metadata.HoodieIndexVersion;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.util.Lazy;

/** The column statistics of new files. Left to itself, Hudi skips unfinished logs and any file that it fails to read. */
@SuppressWarnings("rawtypes") // Hudi's signatures
public final class FileStatistics {
    private static final String INDEX = MetadataPartitionType.COLUMN_STATS.getPartitionPath();
    /** How many of a table's own columns Hudi indexes by default. */
    private static final int DEFAULT_COLUMNS = 32;

    private final Target target;
    private final HoodieSchema schema;
    private final HoodieIndexVersion version;
    private final List<String> columns;

    FileStatistics(Target target, HoodieTableMetaClient table, Schema schema) {
        this.target = target;
        this.schema = HoodieSchema.fromAvroSchema(schema);
        this.version = HoodieTableMetadataUtil.existingIndexVersionOrDefault(INDEX, table);
        this.columns = columns(table, WriteConfigs.metadata(table).build(), schema);
    }

    /** The columns that Spark indexes unless it is told otherwise. */
    public static List<String> defaultColumns(HoodieTableMetaClient table, Schema schema) {
        return columns(
                table,
                HoodieMetadataConfig.newBuilder()
                        .withMaxColumnsToIndexForColStats(DEFAULT_COLUMNS)
                        .build(),
                schema);
    }

    /** Records which columns the index covers. Spark cannot use it otherwise. The caller holds the lock. */
    public static void define(HoodieTableMetaClient table, List<String> columns) {
        table.buildIndexDefinition(HoodieIndexDefinition.newBuilder()
                .withIndexName(INDEX)
                .withIndexType(INDEX)
                .withIndexFunction(INDEX)
                .withSourceFields(columns)
                .withIndexOptions(Map.of())
                .withVersion(HoodieTableMetadataUtil.existingIndexVersionOrDefault(INDEX, table))
                .build());
    }

    /**
     * Extends an index that has the default columns, as Spark's next write would. If that came first, it would take the
     * files that were written in between for files without values. Returns whether the index has changed.
     */
    public static boolean coverAddedColumn(HoodieTableMetaClient table, Schema before, Schema after) {
        boolean isDefault = table.getIndexForMetadataPartition(INDEX)
                .toJavaOptional()
                .filter(index -> Set.copyOf(index.getSourceFields()).equals(Set.copyOf(defaultColumns(table, before))))
                .isPresent();
        if (isDefault) {
            define(table, defaultColumns(table, after));
        }
        return isDefault;
    }

    /** A copy of a commit for Hudi to derive statistics from. It trusts the given ones only for files that are called logs. */
    HoodieCommitMetadata describe(HoodieCommitMetadata commit, List<NewFile> files) {
        HoodieCommitMetadata copy = new HoodieCommitMetadata();
        copy.setOperationType(commit.getOperationType());
        commit.getExtraMetadata().forEach(copy::addMetadata);
        for (NewFile file : files) {
            HoodieDeltaWriteStat stat = file.fill(new HoodieDeltaWriteStat());
            stat.putRecordsStats(file.isLog() ? ofLog(file) : ofBaseFile(file));
            copy.addWriteStat(file.partition(), stat);
        }
        return copy;
    }

    private Map<String, HoodieColumnRangeMetadata<Comparable>> ofBaseFile(NewFile file) {
        Mount mount = target.mount();
        return new ParquetUtils()
                .readColumnStatsFromMetadata(mount.hudiStorage(), mount.path(file.path()), columns, version).stream()
                        .collect(Collectors.toMap(HoodieColumnRangeMetadata::getColumnName, range -> range));
    }

    private Map<String, HoodieColumnRangeMetadata<Comparable>> ofLog(NewFile file) {
        List<Pair<String, HoodieSchemaField>> fields = columns.stream()
                .map(column -> HoodieSchemaUtils.getNestedField(schema, column).get())
                .toList();
        try (NewLog log = new NewLog(target.mount(), file, schema)) {
            Iterator<HoodieRecord> records = Iterators.concat(Iterators.transform(
                    log, block -> Iterators.transform(NewLog.rows(block).iterator(), HoodieAvroIndexedRecord::new)));
            return HoodieTableMetadataUtil.collectColumnRangeMetadata(
                    records,
                    fields,
                    file.name(),
                    schema,
                    target.mount().hudiStorage().getConf(),
                    version);
        }
    }

    private static List<String> columns(HoodieTableMetaClient table, HoodieMetadataConfig config, Schema schema) {
        return List.copyOf(HoodieTableMetadataUtil.getColumnsToIndex(
                        table.getTableConfig(),
                        config,
                        Lazy.eagerly(Option.of(HoodieSchema.fromAvroSchema(schema))),
                        Option.of(HoodieRecord.HoodieRecordType.AVRO),
                        HoodieTableMetadataUtil.existingIndexVersionOrDefault(INDEX, table))
                .keySet());
    }
}
