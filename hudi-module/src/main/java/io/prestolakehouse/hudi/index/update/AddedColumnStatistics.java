package io.prestolakehouse.hudi.index.update;

import com.google.common.collect.Iterables;
import io.prestolakehouse.hudi.schema.SchemaHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hudi.avro.model.HoodieMetadataColumnStats;
import org.apache.hudi.common.data.HoodieListData;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaField;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.internal.schema.convert.InternalSchemaConverter;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.apache.hudi.metadata.ColumnStatsIndexPrefixRawKey;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.metadata.HoodieTableMetadata;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.stats.ValueMetadata;

/**
 * Entries that say that the present files and partitions hold only NULL in a new column. Spark would skip a file without
 * one for {@code c IS NULL}, and a partition without one for {@code coalesce(c, 0) = 0}.
 */
@SuppressWarnings("rawtypes") // Hudi's signatures
record AddedColumnStatistics(HoodieTableMetadata stored, String column, ValueMetadata encoding) {
    /** Every file and partition has an entry for this column, which counts its rows. */
    private static final String COUNTED = HoodieRecord.COMMIT_TIME_METADATA_FIELD;

    /** Empty unless the commit adds a column that the index is {@linkplain StatisticsColumns#coverAddedColumn about to cover}. */
    static Optional<AddedColumnStatistics> of(
            HoodieTableMetaClient table, HoodieCommitMetadata commit, HoodieTableMetadata stored) {
        Optional<HoodieIndexDefinition> index =
                table.getIndexForMetadataPartition(FileStatistics.INDEX).toJavaOptional();
        if (commit.getOperationType() != WriteOperationType.ALTER_SCHEMA || index.isEmpty()) {
            return Optional.empty();
        }
        HoodieSchema schema = HoodieSchemaUtils.addMetadataFields(
                HoodieSchema.parse(commit.getMetadata(HoodieCommitMetadata.SCHEMA_KEY)));
        Option<HoodieSchema> before = new TableSchemaResolver(table).getTableSchemaIfPresent(true);
        if (before.isEmpty()) {
            return Optional.empty();
        }
        HoodieSchemaField added = Iterables.getLast(schema.getFields());
        Optional<SchemaHistory> history = SerDeHelper.fromJson(commit.getMetadata(SerDeHelper.LATEST_SCHEMA))
                .toJavaOptional()
                .map(after -> SchemaHistory.read(table)
                        .orElseGet(() -> SchemaHistory.startingWith(InternalSchemaConverter.convert(before.get())))
                        .with(after.schemaId(), after));
        if (before.get().getField(added.name()).isPresent()
                || StatisticsColumns.withLastColumn(table, schema.toAvroSchema(), history)
                        .isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new AddedColumnStatistics(
                stored,
                added.name(),
                ValueMetadata.getValueMetadata(added.schema(), index.get().getVersion())));
    }

    List<HoodieRecord> ofFiles() throws IOException {
        // An entry names its partition only by a hash at the start of its key.
        NavigableMap<String, String> partitions = new TreeMap<>();
        stored.getAllPartitionPaths()
                .forEach(path -> partitions.put(new ColumnStatsIndexPrefixRawKey(COUNTED, path).encode(), path));
        List<HoodieRecord> entries = new ArrayList<>();
        for (HoodieRecord file : counts(FileStatistics.INDEX)) {
            Map.Entry<String, String> partition = partitions.floorEntry(file.getRecordKey());
            if (partition != null && file.getRecordKey().startsWith(partition.getKey())) {
                HoodieMetadataPayload.createColumnStatsRecords(partition.getValue(), List.of(onlyNulls(file)), false)
                        .forEach(entries::add);
            }
        }
        return entries;
    }

    List<HoodieRecord> ofPartitions() {
        return counts(PartitionStatisticsUpdate.INDEX).stream()
                .map(this::onlyNulls)
                .flatMap(nulls -> HoodieMetadataPayload.createPartitionStatsRecords(
                        nulls.getFilePath(), List.of(nulls), false, true, Option.empty()))
                .toList();
    }

    private List<HoodieRecord<HoodieMetadataPayload>> counts(String index) {
        return stored.getRecordsByKeyPrefixes(
                        HoodieListData.eager(List.of(new ColumnStatsIndexPrefixRawKey(COUNTED))), index, false)
                .collectAsList();
    }

    @SuppressWarnings("unchecked") // Hudi's signatures
    private HoodieColumnRangeMetadata<Comparable> onlyNulls(HoodieRecord count) {
        HoodieMetadataColumnStats known = PartitionStatisticsUpdate.statistics(count);
        long rows = known.getValueCount();
        return HoodieColumnRangeMetadata.<Comparable>create(
                known.getFileName(), column, null, null, rows, rows, 0, 0, encoding);
    }
}
