package io.prestolakehouse.hudi.write;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.prestolakehouse.core.Cancellation;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.catalog.SwapOutcome;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.reader.avro.AvroSchemas;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.core.table.TableProperty;
import io.prestolakehouse.core.write.CommitGate;
import io.prestolakehouse.core.write.Distribution;
import io.prestolakehouse.core.write.NewTable;
import io.prestolakehouse.core.write.PendingWrite;
import io.prestolakehouse.core.write.TableWrite;
import io.prestolakehouse.core.write.WriteKind;
import io.prestolakehouse.core.write.WritePlan;
import io.prestolakehouse.hudi.commit.Basis;
import io.prestolakehouse.hudi.commit.FileStatistics;
import io.prestolakehouse.hudi.commit.MetadataWriter;
import io.prestolakehouse.hudi.commit.Origin;
import io.prestolakehouse.hudi.commit.Target;
import io.prestolakehouse.hudi.commit.WriteConfigs;
import io.prestolakehouse.hudi.commit.WriteServices;
import io.prestolakehouse.hudi.io.Directories;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.keygen.KeyGenUtils;

/** CREATE TABLE [AS]. The table is made in a directory of its own, and enters the catalog with its rows or not at all. */
public final class TableCreation implements TableWrite {
    public static final String TABLE_TYPE = "table_type";
    public static final String PRIMARY_KEY = "primary_key";
    public static final String ORDERING_FIELD = "ordering_field";
    public static final String PARTITIONING = "partitioning";

    private final Target target;
    private final NewTable table;
    private final List<Field> columns;
    private final WriteDetails details;
    private final HudiWrite rows;
    private volatile boolean claimed;

    public TableCreation(Target target, NewTable table) {
        this.target = target;
        this.table = table;
        List<Field> given = table.schema().fields().stream()
                .map(column -> column.withType(AvroTypes.stored(column.type())))
                .toList();
        // A copy of another Hudi table brings that one's values for Hudi's own columns.
        this.columns =
                given.stream().filter(column -> !FileSchema.isMeta(column)).toList();
        Map<String, Object> properties = table.properties();
        List<String> keys =
                columnsOf(PRIMARY_KEY, TableProperty.texts(properties.get(PRIMARY_KEY)), KeyRules::canBeKey);
        List<String> partitions =
                columnsOf(PARTITIONING, TableProperty.texts(properties.get(PARTITIONING)), KeyRules::canPartitionBy);
        List<String> ordering = columnsOf(
                ORDERING_FIELD,
                Splitter.on(',').omitEmptyStrings().splitToList(Objects.toString(properties.get(ORDERING_FIELD), "")),
                type -> type instanceof DataType.Scalar && !type.equals(DataType.BINARY));
        if (keys.isEmpty() && !ordering.isEmpty()) {
            throw invalid("%s decides between rows with the same key, so it needs a %s"
                    .formatted(ORDERING_FIELD, PRIMARY_KEY));
        }
        if (columns.size() == partitions.size()) {
            throw invalid("it needs a column that is no partition column");
        }
        WriteDetails.Updates updates = switch (Objects.toString(properties.get(TABLE_TYPE), "cow")
                .strip()
                .toLowerCase(Locale.ROOT)) {
            case "cow", "copy_on_write" -> WriteDetails.Updates.NEW_BASE_FILE;
            case "mor", "merge_on_read" -> WriteDetails.Updates.LOG_OF_COMMIT;
            default -> throw invalid(TABLE_TYPE + " must be 'cow' or 'mor'");
        };
        Schema avro = AvroTypes.table(table.name().getTableName(), columns);
        KeyRules rules = new KeyRules(
                keys, partitions, keys.size() > 1 || partitions.size() > 1, true, true, false, OptionalInt.empty());
        this.details = new WriteDetails(
                table.location(),
                WriteKind.INSERT,
                avro.toString(),
                updates,
                rules,
                Optional.empty(),
                ordering,
                !ordering.isEmpty(),
                false,
                true);
        this.rows = new HudiWrite(target, new Basis(List.of(), AvroSchemas.toStruct(avro)), details, given, List.of());
    }

    @Override
    public WritePlan plan() {
        return rows.plan();
    }

    @Override
    public Distribution distribution() {
        KeyRules keys = details.keys();
        return new Distribution(
                keys.keyFields().isEmpty() || keys.partitionFields().isEmpty()
                        ? keys.keyFields()
                        : keys.partitionFields(),
                false);
    }

    @Override
    public String begin() {
        WriteServices services = target.services();
        // DROP TABLE will delete the directory, so nothing else may be in it.
        if (!services.storage().list(table.location()).isEmpty()) {
            throw occupied();
        }
        // A directory has its final spelling only once it exists.
        target.mount()
                .call(() -> target.mount()
                        .hudiStorage()
                        .createDirectory(target.mount().path("")));
        claimed = new Origin(
                        services.catalog().identity(), services.storage().canonical(table.location()), table.comment())
                .claim(target.mount());
        if (!claimed) {
            throw occupied();
        }
        target.mount().call(this::initialize);
        return rows.begin();
    }

    @Override
    public void commit(List<String> fragments, List<TableFilter> scans, PendingWrite gate, QueryContext context) {
        rows.commit(fragments, CommitGate.UNLESS_INTERRUPTED, context);
        if (!gate.enter()) {
            gate.leave(SwapOutcome.REJECTED);
            throw Cancellation.error();
        }
        SwapOutcome outcome = SwapOutcome.UNKNOWN;
        try {
            target.services()
                    .catalog()
                    .register(table.name(), new TableEntry.Located(plan().format(), table.location()));
            outcome = SwapOutcome.APPLIED;
        } catch (PrestoException e) {
            if (isRegistered()) {
                outcome = SwapOutcome.APPLIED;
                return;
            }
            // After any other failure the catalog may still take the table.
            if (e.getErrorCode().getType() == com.facebook.presto.common.ErrorType.USER_ERROR) {
                outcome = SwapOutcome.REJECTED;
            }
            throw e;
        } finally {
            gate.leave(outcome);
        }
    }

    @Override
    public void tidyUp() {
        if (claimed) {
            rows.tidyUp();
            Directories.delete(target.services().storage(), table.location());
        }
    }

    @Override
    public void tidyUpAfterCommit() {
        rows.tidyUpAfterCommit();
    }

    private boolean isRegistered() {
        return target.services()
                .catalog()
                .findTable(table.name())
                .filter(entry -> TableRemoval.isAt(target, entry))
                .isPresent();
    }

    /** Like a table that Spark makes by default, it gets a metadata table with column statistics. */
    @SuppressWarnings("try") // Hudi's writer builds the metadata table as it opens
    private boolean initialize() throws Exception {
        KeyRules keys = details.keys();
        Schema avro = HoodieSchema.parse(details.avro()).toAvroSchema();
        String keyFields = String.join(",", keys.keyFields());
        String partitionFields = String.join(",", keys.partitionFields());
        HoodieTableMetaClient.TableBuilder builder = HoodieTableMetaClient.newTableBuilder()
                .setTableType(
                        details.updates() == WriteDetails.Updates.NEW_BASE_FILE
                                ? HoodieTableType.COPY_ON_WRITE
                                : HoodieTableType.MERGE_ON_READ)
                .setDatabaseName(AvroTypes.plainName(table.name().getSchemaName()))
                .setTableName(AvroTypes.plainName(table.name().getTableName()))
                .setTableVersion(HoodieTableVersion.NINE)
                .setTableCreateSchema(HoodieSchemaUtils.removeMetadataFields(HoodieSchema.fromAvroSchema(avro))
                        .toString())
                .setKeyGeneratorType(KeyGenUtils.inferKeyGeneratorType(
                                keyFields.isEmpty() ? Option.empty() : Option.of(keyFields), partitionFields)
                        .name())
                .setRecordMergeMode(
                        details.eventTime()
                                ? RecordMergeMode.EVENT_TIME_ORDERING
                                : RecordMergeMode.COMMIT_TIME_ORDERING)
                .setOrderingFields(String.join(",", details.orderingFields()))
                .setRecordKeyFields(Strings.emptyToNull(keyFields))
                .setPartitionFields(Strings.emptyToNull(partitionFields))
                .setHiveStylePartitioningEnable(keys.hiveStyle())
                .setUrlEncodePartitioning(keys.urlEncoded());
        builder.initTable(target.mount().hudiStorage().getConf(), target.mount().path(""));
        HoodieTableMetaClient created = target.metaClient();
        HoodieMetadataConfig metadata = WriteConfigs.metadata(created)
                .enable(true)
                .withAsyncIndex(false)
                .withMetadataIndexColumnStats(true)
                .build();
        try (MetadataWriter unused =
                new MetadataWriter(created, WriteConfigs.of(created, metadata).build())) {
            HoodieTableMetaClient indexed = target.metaClient();
            FileStatistics.define(indexed, FileStatistics.defaultColumns(indexed, avro));
        }
        return true;
    }

    private List<String> columnsOf(String property, List<String> given, Predicate<DataType> allowed) {
        List<String> names = given.stream()
                .map(name -> name.strip().toLowerCase(Locale.ENGLISH))
                .toList();
        for (String name : names) {
            Field column = columns.stream()
                    .filter(candidate -> candidate.name().equals(name))
                    .findFirst()
                    .orElseThrow(() ->
                            invalid("%s names '%s', which is no column. A Hudi table takes only plain column names here"
                                    .formatted(property, name)));
            if (!allowed.test(column.type())) {
                throw invalid(
                        "%s cannot have the column %s, which has the type %s".formatted(property, name, column.type()));
            }
            if (Collections.frequency(names, name) > 1) {
                throw invalid("%s names %s twice".formatted(property, name));
            }
        }
        return names;
    }

    private PrestoException occupied() {
        return invalid("the directory %s is not empty. Choose another location".formatted(table.location()));
    }

    private static PrestoException invalid(String reason) {
        return new PrestoException(StandardErrorCode.INVALID_TABLE_PROPERTY, reason);
    }
}
