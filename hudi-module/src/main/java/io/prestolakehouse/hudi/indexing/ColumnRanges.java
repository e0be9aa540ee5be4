package io.prestolakehouse.hudi.indexing;

import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import io.prestolakehouse.hudi.io.Mount;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaField;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.stats.ValueMetadata;

/** The column statistics of files that any engine wrote. Hudi's own code passes over a file that it fails to read. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures
record ColumnRanges(Mount mount, HoodieSchema schema, HoodieIndexDefinition definition) {
    FileIndex index(boolean partitioned) {
        return new RangeIndex(
                definition.getIndexName(),
                partitioned,
                Maps.toMap(definition.getSourceFields(), column -> field(column).schema()),
                definition.getVersion(),
                file -> file.isLog() ? ofLog(file) : ofBaseFile(file));
    }

    private Collection<HoodieColumnRangeMetadata<Comparable>> ofBaseFile(TableFile file) {
        file.requireParquet(mount);
        Map<String, HoodieColumnRangeMetadata<Comparable>> ranges = new HashMap<>();
        new ParquetUtils()
                .readColumnStatsFromMetadata(
                        mount.hudiStorage(),
                        mount.path(file.path()),
                        definition.getSourceFields(),
                        definition.getVersion())
                .forEach(range -> ranges.put(range.getColumnName(), range));
        // Without an entry for a column that was added later, the partition would seem to have no NULL in it.
        long rows = ranges.values().stream()
                .mapToLong(HoodieColumnRangeMetadata::getValueCount)
                .max()
                .orElse(0);
        for (String column : definition.getSourceFields()) {
            if (rows > 0 && !ranges.containsKey(column)) {
                HoodieSchemaField field = field(column);
                if (field.getAvroField().defaultVal() != null
                        && field.getAvroField().defaultVal() != org.apache.avro.JsonProperties.NULL_VALUE) {
                    throw mount.unsupported(
                            "its file %s lacks the column %s, which has a default. Leave the column out, or rewrite the table first"
                                    .formatted(file.path(), column));
                }
                ranges.put(
                        column,
                        HoodieColumnRangeMetadata.<Comparable>create(
                                file.name(),
                                column,
                                null,
                                null,
                                rows,
                                rows,
                                0,
                                0,
                                ValueMetadata.getValueMetadata(field.schema(), definition.getVersion())));
            }
        }
        return ranges.values();
    }

    /** As from Spark, a partial update gets no entry for the columns that it leaves alone. */
    private Collection<HoodieColumnRangeMetadata<Comparable>> ofLog(TableFile file) {
        Map<String, HoodieColumnRangeMetadata<Comparable>> ranges = new HashMap<>();
        file.forEachBlock(
                mount,
                schema,
                rows -> ofRows(
                                file,
                                rows,
                                HoodieSchema.fromAvroSchema(rows.get(0).getSchema()))
                        .forEach((column, range) -> ranges.put(
                                column, HoodieColumnRangeMetadata.<Comparable>merge(ranges.get(column), range))));
        return (ranges.isEmpty() ? ofRows(file, List.of(), schema) : ranges).values();
    }

    private Map<String, HoodieColumnRangeMetadata<Comparable>> ofRows(
            TableFile file, List<IndexedRecord> rows, HoodieSchema written) {
        List<Pair<String, HoodieSchemaField>> fields = definition.getSourceFields().stream()
                .flatMap(column -> HoodieSchemaUtils.getNestedField(written, column).toJavaOptional().stream())
                .toList();
        Iterator<HoodieRecord> records = Iterators.transform(rows.iterator(), HoodieAvroIndexedRecord::new);
        return HoodieTableMetadataUtil.collectColumnRangeMetadata(
                records, fields, file.name(), written, mount.hudiStorage().getConf(), definition.getVersion());
    }

    private HoodieSchemaField field(String column) {
        return HoodieSchemaUtils.getNestedField(schema, column).get().getValue();
    }
}
