package io.prestolakehouse.catalogs.metastore;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.runtime.catalog.HiveTypes;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.mapping.MetastoreMapping;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** The entries that Iceberg's Hive and Glue catalogs keep for a table: a pointer, and a copy of some of its metadata. */
final class IcebergEntries implements MetastoreMapping {
    /** What Iceberg's library copies from the metadata, and would be out of date after a commit of ours. */
    private static final ImmutableSet<String> COPIED = ImmutableSet.of(
            "current-snapshot-id",
            "current-snapshot-summary",
            "current-snapshot-timestamp-ms",
            "current-schema",
            "default-partition-spec",
            "default-sort-order",
            "numFiles",
            "numRows",
            "totalSize");

    /** Abstract classes, so that an engine which does not know Iceberg fails. */
    private static final MetastoreEntry.FileLayout LAYOUT = new MetastoreEntry.FileLayout(
            "org.apache.hadoop.mapred.FileInputFormat",
            "org.apache.hadoop.mapred.FileOutputFormat",
            "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
            Map.of());

    /** What would make Spark or Hive take a converted table for the old one, or delete its files. */
    private static final Pattern OF_PLAIN_TABLE = Pattern.compile(
            "spark\\.sql\\..*|external\\.table\\.purge|auto\\.purge|TRANSLATED_TO_EXTERNAL|COLUMN_STATS_ACCURATE|rawDataSize|discover\\.partitions");

    @Override
    public Optional<TableEntry> recognize(MetastoreEntry entry) {
        if (!entry.parameter(MetastoreEntry.TABLE_TYPE).equalsIgnoreCase("iceberg")) {
            return Optional.empty();
        }
        String pointer = entry.parameter(Metastore.METADATA_LOCATION);
        return Optional.of(
                pointer.isEmpty()
                        ? new TableEntry.OtherKind(
                                "placeholder of an Iceberg table, with no metadata_location",
                                Location.of(entry.location()))
                        : new TableEntry.Located(IcebergProperties.FORMAT_NAME, Location.of(pointer)));
    }

    @Override
    public MetastoreEntry describe(SchemaTableName name, TableEntry table, QueryContext context) {
        TableMetadata metadata = IcebergTables.readMetadata(context.storage(), table.location());
        return pointedAt(
                MetastoreEntry.external(
                        context.user(),
                        Map.of(MetastoreEntry.TABLE_TYPE, "ICEBERG"),
                        metadata.location(),
                        LAYOUT,
                        List.of(),
                        List.of()),
                metadata);
    }

    @Override
    public List<SchemaTableName> possibleOriginals(SchemaTableName name) {
        return List.of();
    }

    /** The columns stay as they are, since a Hive Metastore would refuse most changes, and any of the partition keys. */
    static MetastoreEntry converted(MetastoreEntry plain, TableMetadata metadata) {
        Map<String, String> parameters = new HashMap<>(Maps.filterKeys(
                plain.parameters(), key -> !OF_PLAIN_TABLE.matcher(key).matches()));
        parameters.put(MetastoreEntry.TABLE_TYPE, "ICEBERG");
        MetastoreEntry external = MetastoreEntry.external(
                plain.owner(), parameters, metadata.location(), LAYOUT, plain.columns(), plain.partitionColumns());
        return pointedAt(external, metadata).withColumns(plain.columns());
    }

    static MetastoreEntry pointedAt(MetastoreEntry entry, TableMetadata metadata) {
        Map<String, String> set = new HashMap<>(Map.of(
                Metastore.METADATA_LOCATION,
                metadata.metadataFileLocation(),
                "snapshot-count",
                Integer.toString(metadata.snapshots().size())));
        Optional.ofNullable(entry.parameters().get(Metastore.METADATA_LOCATION))
                .ifPresent(previous -> set.put("previous_metadata_location", previous));
        // Hive's DROP TABLE goes by this parameter, and would take a migrated table's old partition directories whole.
        Optional.ofNullable(metadata.properties().get(TableProperties.GC_ENABLED))
                .map(enabled -> Boolean.parseBoolean(enabled)
                        && entry.partitionColumns().isEmpty())
                .ifPresent(purge -> set.put("external.table.purge", purge.toString()));
        Optional.ofNullable(metadata.uuid()).ifPresent(uuid -> set.put("uuid", uuid));
        Optional.ofNullable(metadata.currentSnapshot()).ifPresent(snapshot -> {
            set.put("current-snapshot-id", Long.toString(snapshot.snapshotId()));
            set.put("current-snapshot-timestamp-ms", Long.toString(snapshot.timestampMillis()));
        });
        return new MetastoreEntry(
                        entry.type(),
                        entry.owner(),
                        entry.parameters(),
                        metadata.location(),
                        entry.layout(),
                        HiveTypes.columns(IcebergTypes.toStruct(metadata.schema()).fields().stream()
                                .filter(field -> entry.partitionColumns().stream()
                                        .noneMatch(key -> key.name().equalsIgnoreCase(field.name())))),
                        entry.partitionColumns(),
                        "")
                .withParameters(set, COPIED);
    }
}
