package io.prestolakehouse.catalogs.glue;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;

import io.prestolakehouse.spi.mapping.MetastoreEntry;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.model.*;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Table;

/** Converts between a {@link MetastoreEntry} and Glue's table. */
final class GlueEntries {
    private GlueEntries() {}

    static MetastoreEntry read(Table table) {
        StorageDescriptor files = files(table.storageDescriptor());
        SerDeInfo serde = Objects.requireNonNullElseGet(
                files.serdeInfo(), () -> SerDeInfo.builder().build());
        return new MetastoreEntry(
                nullToEmpty(table.tableType()),
                nullToEmpty(table.owner()),
                table.parameters(),
                nullToEmpty(files.location()),
                new MetastoreEntry.FileLayout(
                        nullToEmpty(files.inputFormat()),
                        nullToEmpty(files.outputFormat()),
                        nullToEmpty(serde.serializationLibrary()),
                        serde.parameters()),
                read(files.columns()),
                read(table.partitionKeys()),
                nullToEmpty(table.viewOriginalText()));
    }

    static TableInput create(String name, MetastoreEntry entry) {
        return changed(
                TableInput.builder()
                        .name(name)
                        .tableType(entry.type())
                        .partitionKeys(columns(entry.partitionColumns()))
                        .viewExpandedText(entry.isView() ? "/* Presto View */" : null)
                        .storageDescriptor(describeFiles(entry))
                        .build(),
                entry);
    }

    /** The entry's layout and columns, without a location. */
    static StorageDescriptor describeFiles(MetastoreEntry entry) {
        MetastoreEntry.FileLayout layout = entry.layout();
        return StorageDescriptor.builder()
                .inputFormat(emptyToNull(layout.inputFormat()))
                .outputFormat(emptyToNull(layout.outputFormat()))
                .serdeInfo(serde ->
                        serde.serializationLibrary(emptyToNull(layout.serde())).parameters(layout.serdeParameters()))
                .columns(columns(entry.columns()))
                .build();
    }

    /** An update replaces the whole table, so it has to repeat what stays. */
    static TableInput copy(Table table) {
        return TableInput.builder()
                .name(table.name())
                .description(table.description())
                .owner(table.owner())
                .lastAccessTime(table.lastAccessTime())
                .lastAnalyzedTime(table.lastAnalyzedTime())
                .retention(table.retention())
                .storageDescriptor(table.storageDescriptor())
                .partitionKeys(table.partitionKeys())
                .viewOriginalText(table.viewOriginalText())
                .viewExpandedText(table.viewExpandedText())
                .tableType(table.tableType())
                .parameters(table.parameters())
                .targetTable(table.targetTable())
                .build();
    }

    static TableInput changed(TableInput old, MetastoreEntry entry) {
        StorageDescriptor.Builder files =
                files(old.storageDescriptor()).toBuilder().location(emptyToNull(entry.location()));
        // Columns carry parameters of other engines, which stay as long as the columns do.
        if (!read(files(old.storageDescriptor()).columns()).equals(entry.columns())) {
            files.columns(columns(entry.columns()));
        }
        SerDeInfo serde = files(old.storageDescriptor()).serdeInfo();
        if (serde != null && !serde.parameters().equals(entry.layout().serdeParameters())) {
            files.serdeInfo(serde.toBuilder()
                    .parameters(entry.layout().serdeParameters())
                    .build());
        }
        if (!entry.layout()
                .inputFormat()
                .equals(nullToEmpty(files(old.storageDescriptor()).inputFormat()))) {
            StorageDescriptor layout = describeFiles(entry);
            files.inputFormat(layout.inputFormat())
                    .outputFormat(layout.outputFormat())
                    .serdeInfo(layout.serdeInfo());
        }
        return old.toBuilder()
                .tableType(emptyToNull(entry.type()))
                .owner(emptyToNull(entry.owner()))
                .parameters(entry.parameters())
                .viewOriginalText(emptyToNull(entry.viewText()))
                .storageDescriptor(files.build())
                .build();
    }

    static StorageDescriptor files(@Nullable StorageDescriptor files) {
        return files == null ? StorageDescriptor.builder().build() : files;
    }

    private static List<MetastoreEntry.Column> read(List<Column> columns) {
        return columns.stream()
                .map(column -> new MetastoreEntry.Column(
                        column.name(), nullToEmpty(column.type()), Optional.ofNullable(column.comment())))
                .toList();
    }

    private static List<Column> columns(List<MetastoreEntry.Column> columns) {
        return columns.stream()
                .map(column -> Column.builder()
                        .name(column.name())
                        .type(column.type())
                        .comment(column.comment().orElse(null))
                        .build())
                .toList();
    }
}
