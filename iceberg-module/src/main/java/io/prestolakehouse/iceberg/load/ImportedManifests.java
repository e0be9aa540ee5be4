package io.prestolakehouse.iceberg.load;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.StandardWarningCode;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.ScalarForm;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.jspecify.annotations.Nullable;

/** Reads the footers of some files straight into manifests of a table. Serves one commit. */
final class ImportedManifests {
    private static final Logger LOG = Logger.get(ImportedManifests.class);

    private final TableMetadata table;
    private final Agreement agreement;
    private final QueryContext context;
    private final DataType.Struct columns;
    private final ColumnNames names;
    private final ImportedMetrics metrics;
    private final String prefix = UUID.randomUUID().toString();
    private final List<Location> written = new ArrayList<>();
    private final List<ManifestFile> manifests = new ArrayList<>();
    private final Set<String> warned = new HashSet<>();
    private @Nullable ManifestWriter<DataFile> writer;
    private long bytes;

    ImportedManifests(TableMetadata table, Agreement agreement, QueryContext context) {
        this.table = table;
        this.agreement = agreement;
        this.context = context;
        this.columns = IcebergTypes.toStruct(table.schema());
        this.names = new ColumnNames(table);
        this.metrics = new ImportedMetrics(table);
    }

    /** Fails at the first file that disagrees. */
    void write(ImportSource source, DataFiles reader) {
        ReadWindow.forEach(
                source.files(),
                file -> SourceFooter.read(file, reader, context),
                footer -> add(footer, source),
                context);
        endManifest();
    }

    boolean isEmpty() {
        return manifests.isEmpty();
    }

    String nameMapping() {
        return names.toJson();
    }

    void addTo(Transaction transaction) {
        String mapping = nameMapping();
        if (!mapping.equals(transaction.table().properties().get(TableProperties.DEFAULT_NAME_MAPPING))) {
            transaction
                    .updateProperties()
                    .set(TableProperties.DEFAULT_NAME_MAPPING, mapping)
                    .commit();
        }
        if (!isEmpty()) {
            AppendFiles append = transaction.newFastAppend();
            if (!isCopiedByLibrary()) {
                // It then does not look into the manifests, and would leave their bytes out of the table's total.
                append.set(SnapshotSummary.ADDED_FILE_SIZE_PROP, Long.toString(bytes));
            }
            manifests.forEach(append::appendManifest);
            append.commit();
        }
    }

    /** Reading the footers can take longer than the age at which orphans are removed. */
    void checkStillThere() {
        written.forEach(manifest -> context.storage().open(manifest).close());
    }

    void cleanUpAfterCommit() {
        if (isCopiedByLibrary()) {
            delete();
        }
    }

    /** Never fails: what stays is an orphan. */
    void delete() {
        Cancellation.runRegardless(() -> {
            try {
                endManifest();
                written.forEach(context.storage()::delete);
            } catch (RuntimeException e) {
                LOG.warn("Left manifests behind in %s: %s", table.location(), e.getMessage());
            }
        });
    }

    private boolean isCopiedByLibrary() {
        return table.formatVersion() == 1
                && !table.propertyAsBoolean(TableProperties.SNAPSHOT_ID_INHERITANCE_ENABLED, false);
    }

    private void add(SourceFooter footer, ImportSource source) {
        SourceFile file = footer.file();
        if (footer.format() != source.format().orElse(footer.format())) {
            throw ImportErrors.disagrees(
                    file.location(),
                    "its format is %s. Leave out the argument format to take both".formatted(footer.format()));
        }
        if (footer.rows() == 0) {
            return;
        }
        MatchedFile matched = new MatchedFile(
                footer,
                columns,
                names,
                agreement,
                FilePartition.directories(file, table.spec()).keySet());
        checkOtherEngines(footer, source.allowMisreading());
        ManifestWriter<DataFile> open = writer == null ? beginManifest() : writer;
        open.add(org.apache.iceberg.DataFiles.builder(table.spec())
                .withPath(file.location().toString())
                .withFormat(footer.format().name())
                .withPartition(new FilePartition(footer, matched, table.spec()).values())
                .withFileSizeInBytes(file.length())
                .withMetrics(metrics.of(footer, matched))
                .withSplitOffsets(footer.statistics().splitOffsets())
                .build());
        bytes += file.length();
        if (open.length()
                >= table.propertyAsLong(
                        TableProperties.MANIFEST_TARGET_SIZE_BYTES,
                        TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT)) {
            endManifest();
        }
    }

    /** Such files are read correctly here, and nothing but importing them lets SQL rewrite them. So the user may insist. */
    private void checkOtherEngines(SourceFooter footer, boolean allowed) {
        for (Field column : footer.schema().fields()) {
            if (hasMilliseconds(column.type())) {
                refuseOrWarn(
                        footer,
                        column,
                        allowed,
                        "counts milliseconds. Iceberg's library, and so Spark, can miss its rows with a filter on it");
            }
            if (footer.corrected().contains(column.name())
                    && footer.forms().get(List.of(column.name())) != ScalarForm.UNSIGNED) {
                refuseOrWarn(
                        footer,
                        column,
                        allowed,
                        "is padded, or has an old calendar. Other engines show the spaces, and shift dates before 1900");
            }
        }
    }

    private void refuseOrWarn(SourceFooter footer, Field column, boolean allowed, String problem) {
        if (!allowed) {
            throw ImportErrors.unsupported(
                    "Column %s of %s %s. Pass allow_misreading => true, and call cluster_table with rewrite_all before they read the table"
                            .formatted(column.name(), footer.file().location(), problem));
        }
        if (warned.add(problem)) {
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "Column %s of %s %s. Call cluster_table with rewrite_all before they read the table"
                                    .formatted(column.name(), footer.file().location(), problem)));
        }
    }

    private static boolean hasMilliseconds(DataType type) {
        return type instanceof DataType.Struct struct
                ? struct.fields().stream().map(Field::type).anyMatch(ImportedManifests::hasMilliseconds)
                : type instanceof DataType.Temporal time && time.unit() == DataType.Unit.MILLIS;
    }

    private ManifestWriter<DataFile> beginManifest() {
        Location location = IcebergProperties.metadataDirectory(table).child(prefix + "-m" + written.size() + ".avro");
        written.add(location);
        writer = ManifestFiles.write(
                table.formatVersion(),
                table.spec(),
                new StorageFileIO(context.storage()).newOutputFile(location.toString()),
                null);
        return writer;
    }

    private void endManifest() {
        ManifestWriter<DataFile> open = writer;
        writer = null;
        if (open != null) {
            try {
                open.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            manifests.add(open.toManifestFile());
        }
    }
}
