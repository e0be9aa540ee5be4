package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaNotFoundException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.StandardWarningCode;
import com.google.inject.Inject;
import io.prestolakehouse.files.write.Codec;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.ddl.NewMetadata;
import io.prestolakehouse.iceberg.maintenance.OwnFiles;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.iceberg.protocol.BegunTable;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.TableProposal;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.write.WriteSettings;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.write.CommitGate;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;

/**
 * Makes files part of a table where they lie, in one commit. They never lie in the table's own directories, which is
 * what keeps DROP TABLE, expiry and the removal of orphans away from them.
 */
public record Imports(IcebergServices services, TableFormats formats, AccessRules rules) {
    @Inject
    public Imports {}

    /** What the user says of a directory or a file. */
    public record Request(
            Location location, Optional<FileFormat> format, Recursion recursion, boolean allowMisreading) {}

    /** The partition columns have the declared types, else those in the files, else what their values suggest. */
    public void importTable(
            SchemaTableName name, Request request, Map<String, String> partitionTypes, QueryContext context) {
        TableCatalog catalog = context.catalog();
        if (!catalog.hasSchema(name.getSchemaName())) {
            throw new SchemaNotFoundException(
                    name.getSchemaName(), "Schema " + name.getSchemaName() + " not found. Make it with CREATE SCHEMA");
        }
        if (catalog.findTable(name).isPresent() || catalog.hasView(name)) {
            throw new PrestoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "Table " + name + " already exists. Choose another name, or call add_files to add to it");
        }
        ImportSource source = find(request, List.of(), context);
        source.enclosing().checkCurrent(name, source.files());
        SourceFooter first = firstWithRows(source.files(), context).orElseThrow();
        NewTable table = new NewTable(
                name,
                catalog.placesTables() ? NewTable.UNPLACED : catalog.newLocation(name),
                DirectoryColumns.of(first, source.files(), partitionTypes),
                Optional.empty(),
                Map.of(TableProperties.DEFAULT_FILE_FORMAT, first.format().name()));
        create(
                table,
                first.file().keys(),
                source,
                Agreement.SAME,
                services.protocols().commitProtocol(context),
                context);
    }

    /** With {@code alsoRewritten}, a file is refused even if the table has since moved its rows to other files. */
    public void addFiles(IcebergTable table, Request request, boolean alsoRewritten) {
        table.checkWritable();
        table.checkPlannedByClient("adding files");
        TableMetadata base = table.metadata();
        QueryContext context = table.context();
        Location location = request.location();
        boolean single = context.storage()
                .stat(location)
                .filter(entry -> !entry.directory())
                .isPresent();
        ImportSource source =
                find(request, DirectoryColumns.above(single ? location.parent() : location, base.spec()), context);
        source.checkOutside(base, context.storage());
        source.enclosing().checkCurrent(table.name(), source.files());
        DuplicateFiles duplicates = new DuplicateFiles(source.files(), alsoRewritten);
        duplicates.check(table);
        commit(table.name(), base, source, Agreement.FITTING, context, manifests -> {
            if (!manifests.isEmpty()) {
                append(table, manifests, duplicates::check);
            }
        });
    }

    /** Lists the files below the starts, if the user may read them. */
    ImportSource find(
            List<SourceListing.Start> starts,
            Optional<FileFormat> format,
            Recursion recursion,
            boolean allowMisreading,
            ProtectedTables others,
            QueryContext context) {
        List<SourceFile> files = new SourceListing(formats, recursion, context).files(starts);
        others.checkFiles(files);
        return new ImportSource(
                files, format, allowMisreading, new EnclosingTables(starts, files, formats, services, context));
    }

    /** Or the very first, if none has rows. Writers give an empty file any columns. */
    Optional<SourceFooter> firstWithRows(List<SourceFile> files, QueryContext context) {
        for (SourceFile file : files) {
            Cancellation.check();
            SourceFooter footer = SourceFooter.read(file, services.files(), context);
            if (footer.rows() > 0) {
                return Optional.of(footer);
            }
        }
        return files.stream().findFirst().map(file -> SourceFooter.read(file, services.files(), context));
    }

    /** The table's schema has the ids of its files, or none. */
    void create(
            NewTable table,
            List<String> partitioning,
            ImportSource source,
            Agreement agreement,
            CommitProtocol protocol,
            QueryContext context) {
        BegunTable begun = protocol.begin(propose(table, partitioning, context));
        TableMetadata metadata = begun.metadata();
        try {
            source.checkOutside(metadata, context.storage());
            commit(table.name(), metadata, source, agreement, context, manifests -> {
                if (begun.exists()) {
                    append(new IcebergTable(table.name(), metadata, services, context), manifests, latest -> {});
                } else {
                    Commits.create(
                            table.name(),
                            metadata,
                            services.committingBy(protocol),
                            context,
                            CommitGate.UNLESS_INTERRUPTED,
                            manifests::addTo);
                }
            });
        } catch (RuntimeException e) {
            if (TableErrors.isOutcomeUnknown(e)) {
                begun.keep();
            } else {
                withdraw(begun, e, context.storage());
            }
            throw e;
        }
        begun.keep();
    }

    private ImportSource find(Request request, List<DirectoryValue> above, QueryContext context) {
        context.storage().checkAllowed(request.location());
        ProtectedTables others = new ProtectedTables(rules, services, context);
        others.checkDirectory(request.location());
        ImportSource source = find(
                List.of(new SourceListing.Start(request.location(), above)),
                request.format(),
                request.recursion(),
                request.allowMisreading(),
                others,
                context);
        if (source.files().isEmpty()) {
            throw ImportErrors.invalid(
                    "There is no data file at %s. Give a directory of Parquet or ORC files, or one such file"
                            .formatted(request.location()));
        }
        return source;
    }

    /** The first metadata is built here, since Iceberg's usual way gives every field a new id. */
    private TableProposal propose(NewTable described, List<String> partitioning, QueryContext context) {
        Schema schema = ImportedSchema.of(described.schema());
        Map<String, Object> properties = new HashMap<>(described.properties());
        if (ImportedSchema.needsVersion3(schema)) {
            properties.put(TableProperties.FORMAT_VERSION, "3");
        }
        NewTable table = new NewTable(
                described.name(), described.location(), IcebergTypes.toStruct(schema), described.comment(), properties);
        Codec codec = WriteSettings.codec(context).orElse(services.config().getCompressionCodec());
        TableMetadata usual = NewMetadata.of(table, codec, services.config(), context);
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        partitioning.forEach(
                key -> spec.identity(schema.asStruct().caseInsensitiveField(key).name()));
        TableMetadata first = TableMetadata.buildFromEmpty(usual.formatVersion())
                .assignUUID(usual.uuid())
                .setCurrentSchema(schema, schema.highestFieldId())
                .setDefaultPartitionSpec(spec.build())
                .setDefaultSortOrder(SortOrder.unsorted())
                .setLocation(usual.location())
                .setProperties(usual.properties())
                .build();
        return new TableProposal(table, first, NewMetadata.chosen(table, codec, services.config(), context), staged -> {
            context.storage().checkAllowed(Location.of(staged.location()));
            return staged.properties().containsKey(IcebergProperties.CREATED_IN)
                    ? OwnFiles.mark(staged, context.storage())
                    : staged;
        });
    }

    private void commit(
            SchemaTableName name,
            TableMetadata table,
            ImportSource source,
            Agreement agreement,
            QueryContext context,
            Consumer<ImportedManifests> commit) {
        ImportedManifests manifests = new ImportedManifests(table, agreement, context);
        Location root = Location.of(table.location());
        try {
            manifests.write(source, services.files());
            source.enclosing().recordAdoption(name, root);
            commit.accept(manifests);
        } catch (RuntimeException e) {
            if (!TableErrors.isOutcomeUnknown(e)) {
                manifests.delete();
            }
            throw e;
        }
        manifests.cleanUpAfterCommit();
        try {
            Cancellation.runRegardless(() -> source.enclosing().recordAdoption(name, root));
        } catch (RuntimeException e) {
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "The files are in table %s, but that may not be recorded in the table in whose directory they lie. (%s)"
                                    .formatted(name, TableErrors.describe(e))));
        }
    }

    /** The files were matched to the table's columns and names, so those must not have changed. */
    private static void append(IcebergTable table, ImportedManifests manifests, Consumer<IcebergTable> check) {
        TableMetadata base = table.metadata();
        Consumer<TableMetadata> unchanged = latest -> {
            check.accept(table.at(latest));
            String mapping = latest.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
            if (latest.currentSchemaId() != base.currentSchemaId()
                    || latest.formatVersion() != base.formatVersion()
                    || !(Objects.equals(mapping, base.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                            || manifests.nameMapping().equals(mapping))) {
                throw Commits.conflict(table.name(), "Its columns changed");
            }
            manifests.checkStillThere();
        };
        Commits.run(table, CommitGate.UNLESS_INTERRUPTED, unchanged, latest -> {
            Transaction transaction = latest.newTransaction();
            manifests.addTo(transaction);
            transaction.commitTransaction();
        });
    }

    private static void withdraw(BegunTable begun, RuntimeException failure, Storage storage) {
        try {
            Cancellation.runRegardless(() -> {
                begun.withdraw();
                if (begun.metadata().properties().containsKey(IcebergProperties.BEGAN_EMPTY)) {
                    storage.deleteEmptyDirectories(Location.of(begun.metadata().location()));
                }
            });
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }
}
