package io.prestolakehouse.catalogs.hive;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** Converts between a {@link MetastoreEntry} and Thrift's table. */
final class ThriftEntries {
    private ThriftEntries() {}

    static MetastoreEntry read(Table table) {
        StorageDescriptor files = Objects.requireNonNullElseGet(table.getSd(), StorageDescriptor::new);
        SerDeInfo serde = Objects.requireNonNullElseGet(files.getSerdeInfo(), SerDeInfo::new);
        return new MetastoreEntry(
                nullToEmpty(table.getTableType()),
                nullToEmpty(table.getOwner()),
                Objects.requireNonNullElse(table.getParameters(), Map.of()),
                nullToEmpty(files.getLocation()),
                new MetastoreEntry.FileLayout(
                        nullToEmpty(files.getInputFormat()),
                        nullToEmpty(files.getOutputFormat()),
                        nullToEmpty(serde.getSerializationLib()),
                        Objects.requireNonNullElse(serde.getParameters(), Map.of())),
                columns(files.getCols()),
                columns(table.getPartitionKeys()),
                nullToEmpty(table.getViewOriginalText()));
    }

    /** The entry's layout and columns, without a location. */
    static StorageDescriptor files(MetastoreEntry entry) {
        SerDeInfo serde = new SerDeInfo();
        serde.setSerializationLib(emptyToNull(entry.layout().serde()));
        serde.setParameters(entry.layout().serdeParameters());
        StorageDescriptor files = new StorageDescriptor();
        files.setInputFormat(emptyToNull(entry.layout().inputFormat()));
        files.setOutputFormat(emptyToNull(entry.layout().outputFormat()));
        files.setSerdeInfo(serde);
        files.setParameters(Map.of());
        files.setCols(fields(entry.columns()));
        return files;
    }

    static Table create(SchemaTableName name, MetastoreEntry entry) {
        Table table = new Table();
        table.setDbName(name.getSchemaName());
        table.setTableName(name.getTableName());
        table.setTableType(entry.type());
        table.setCreateTime((int) Instant.now().getEpochSecond());
        table.setPartitionKeys(fields(entry.partitionColumns()));
        table.setViewExpandedText(entry.isView() ? "/* Presto View */" : null);
        table.setSd(files(entry));
        return changed(table, entry);
    }

    /** Keeps all that an entry does not tell. */
    static Table changed(Table old, MetastoreEntry entry) {
        Table table = old.deepCopy();
        table.setOwner(emptyToNull(entry.owner()));
        table.setParameters(entry.parameters());
        table.setViewOriginalText(emptyToNull(entry.viewText()));
        table.setTableType(emptyToNull(entry.type()));
        MetastoreEntry.FileLayout oldLayout = read(old).layout();
        if (!oldLayout.inputFormat().equals(entry.layout().inputFormat())) {
            StorageDescriptor files = files(entry);
            table.getSd().setInputFormat(files.getInputFormat());
            table.getSd().setOutputFormat(files.getOutputFormat());
            table.getSd().setSerdeInfo(files.getSerdeInfo());
        }
        table.getSd().setLocation(emptyToNull(entry.location()));
        table.getSd().setCols(fields(entry.columns()));
        if (!oldLayout.equals(entry.layout()) && table.getSd().isSetSerdeInfo()) {
            table.getSd().getSerdeInfo().setParameters(entry.layout().serdeParameters());
        }
        return table;
    }

    private static List<MetastoreEntry.Column> columns(@Nullable List<FieldSchema> fields) {
        return Stream.ofNullable(fields)
                .flatMap(List::stream)
                .map(field -> new MetastoreEntry.Column(
                        field.getName(), field.getType(), Optional.ofNullable(field.getComment())))
                .toList();
    }

    private static List<FieldSchema> fields(List<MetastoreEntry.Column> columns) {
        return columns.stream()
                .map(column -> new FieldSchema(
                        column.name(), column.type(), column.comment().orElse(null)))
                .toList();
    }
}
