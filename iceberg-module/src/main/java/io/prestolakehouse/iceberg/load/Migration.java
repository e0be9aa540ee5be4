package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardWarningCode;
import com.facebook.presto.spi.TableNotFoundException;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.TableErrors;
import io.prestolakehouse.spi.catalog.RequestRefused;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.mapping.ConvertibleEntries;
import io.prestolakehouse.spi.mapping.MetastoreEntry;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Turns a metastore's Hive table into an Iceberg table of the same files, by one change of its entry. */
public final class Migration {
    private final Imports imports;
    private final SchemaTableName name;
    private final Recursion recursion;
    private final boolean allowMisreading;
    private final QueryContext context;
    private final ConvertibleEntries metastore;
    private final MetastoreEntry entry;
    private final FileFormat format;

    /** Fails unless the name is that of a plain Parquet or ORC table. */
    public Migration(
            Imports imports, SchemaTableName name, Recursion recursion, boolean allowMisreading, QueryContext context) {
        this.imports = imports;
        this.name = name;
        this.recursion = recursion;
        this.allowMisreading = allowMisreading;
        this.context = context;
        TableEntry found = context.catalog().findTable(name).orElseThrow(() -> new TableNotFoundException(name));
        if (!(found instanceof TableEntry.OtherKind) || !(context.catalog() instanceof ConvertibleEntries entries)) {
            throw ImportErrors.unsupported(
                    "Only a Hive table in a Hive Metastore or Glue can be migrated, and this one's format is %s. copy_table changes a table's format"
                            .formatted(found.format()));
        }
        this.metastore = entries;
        this.entry = entries.entry(name).orElseThrow(() -> new TableNotFoundException(name));
        this.format = formatOf(entry)
                .orElseThrow(() -> ImportErrors.unsupported(
                        "It is a %s, and only plain Parquet and ORC tables can be migrated. Copy it with CREATE TABLE AS from a catalog with the connector for it"
                                .formatted(found.format())));
        if (entry.parameter("projection.enabled").equalsIgnoreCase("true")) {
            throw ImportErrors.unsupported(
                    "Its partitions are projected, so the metastore does not list them. Call import_table on its directory");
        }
    }

    public void run() {
        List<SourceListing.Start> starts = starts();
        ImportSource source = imports.find(
                starts,
                Optional.empty(),
                recursion,
                allowMisreading,
                new ProtectedTables(imports.rules(), imports.services(), context),
                context);
        source.enclosing().checkCurrent(name, source.files());
        DataType declared = new DataType.Struct(fields(entry.columns()).toList());
        DataType stored = format == FileFormat.PARQUET ? withInstants(declared) : declared;
        DataType refined = imports.firstWithRows(source.files(), context)
                .map(first -> ImportedSchema.refine(stored, first.schema()))
                .orElse(stored);
        NewTable table = new NewTable(
                name,
                context.catalog().newLocation(name),
                new DataType.Struct(Stream.concat(refined.children().stream(), fields(entry.partitionColumns()))
                        .toList()),
                Optional.ofNullable(entry.parameters().get("comment")),
                Map.of(TableProperties.DEFAULT_FILE_FORMAT, format.name()));
        imports.create(
                table,
                entry.partitionColumns().stream()
                        .map(MetastoreEntry.Column::name)
                        .toList(),
                source,
                Agreement.DECLARED,
                (same, base, next) -> prepare(next, source.files()),
                context);
        if (!entry.partitionColumns().isEmpty()) {
            convertPartitions();
        }
    }

    /** Only after the commit, since a failed call must leave the Hive table readable. */
    private void convertPartitions() {
        try {
            Cancellation.runRegardless(() -> metastore.convertPartitions(name));
        } catch (RuntimeException e) {
            context.warnings()
                    .add(new PrestoWarning(
                            StandardWarningCode.PARTIAL_RESULT_WARNING,
                            "Table %s is migrated, but engines that do not know Iceberg may still read its old partitions. Drop those in the metastore. (%s)"
                                    .formatted(name, TableErrors.describe(e))));
        }
    }

    private CommitProtocol.Attempt prepare(TableMetadata next, List<SourceFile> files) {
        // Hive's writers tell the metastore nothing that a swap could compare, so the last look is at the files.
        if (!new SourceListing(imports.formats(), recursion, context)
                .files(starts())
                .equals(files)) {
            throw Commits.conflict(name, "Its files or partitions changed");
        }
        Location location = new PointerSwap(context.catalog(), context.storage()).write(Optional.empty(), next);
        return new CommitProtocol.Attempt() {
            @Override
            public boolean send(BooleanSupplier stillWanted) {
                if (metastore.convert(name, entry, location, stillWanted)) {
                    return true;
                }
                Cancellation.check();
                throw new RequestRefused("Its entry was changed by someone else meanwhile. Run the call again");
            }

            @Override
            public SwapOutcome findOutcome(TableMetadata latest) {
                return next.uuid().equals(latest.uuid()) ? SwapOutcome.APPLIED : SwapOutcome.UNKNOWN;
            }

            @Override
            public void cleanUp(SwapOutcome outcome) {
                if (outcome == SwapOutcome.REJECTED) {
                    context.storage().delete(location);
                }
            }
        };
    }

    /** Only what the metastore lists counts, wherever it lies. */
    private List<SourceListing.Start> starts() {
        if (entry.partitionColumns().isEmpty()) {
            return List.of(new SourceListing.Start(Location.ofAbsolute(entry.directory()), List.of()));
        }
        return metastore.partitions(name, entry).stream()
                .map(partition -> new SourceListing.Start(
                        Location.ofAbsolute(partition.location()),
                        Streams.zip(
                                        entry.partitionColumns().stream().map(MetastoreEntry.Column::name),
                                        partition.values().stream(),
                                        DirectoryValue::new)
                                .toList()))
                .toList();
    }

    private static Optional<FileFormat> formatOf(MetastoreEntry entry) {
        if (entry.parameter("transactional").equalsIgnoreCase("true")
                || entry.parameters().containsKey("storage_handler")
                || entry.parameters().containsKey("presto_materialized_view")
                || !entry.type().matches("(EXTERNAL|MANAGED)_TABLE|")
                || !entry.parameter(MetastoreEntry.TABLE_TYPE).matches("(?i)hive|")) {
            return Optional.empty();
        }
        String provider = entry.parameter(MetastoreEntry.SPARK_PROVIDER).toLowerCase(Locale.ROOT);
        String reader = provider.matches("hive|") ? entry.layout().inputFormat() : provider;
        if (reader.matches("parquet|.*\\.(Mapred|Deprecated)ParquetInputFormat")) {
            return Optional.of(FileFormat.PARQUET);
        }
        return reader.matches("orc|.*\\.OrcInputFormat") ? Optional.of(FileFormat.ORC) : Optional.empty();
    }

    private static Stream<Field> fields(List<MetastoreEntry.Column> columns) {
        return columns.stream()
                .map(column -> new Field(
                        Field.NO_ID,
                        column.name(),
                        DeclaredTypes.parse(column.type()),
                        false,
                        column.comment(),
                        Optional.empty()));
    }

    /** Hive and Spark write a timestamp to Parquet as an instant. */
    private static DataType withInstants(DataType type) {
        return ImportedSchema.isTimestamp(type)
                ? new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.MICROS)
                : type.withChildren(type.children().stream()
                        .map(field -> field.withType(withInstants(field.type())))
                        .toList());
    }
}
