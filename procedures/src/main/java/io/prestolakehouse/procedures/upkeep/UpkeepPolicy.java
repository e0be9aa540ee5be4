package io.prestolakehouse.procedures.upkeep;

import static com.facebook.presto.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.prestolakehouse.procedures.rewrite.ClusterTable;
import io.prestolakehouse.procedures.rewrite.CompactTable;
import io.prestolakehouse.procedures.rewrite.RewriteProcedure;
import io.prestolakehouse.runtime.rewrite.ClusterOrder;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.runtime.rewrite.Thresholds;
import io.prestolakehouse.spi.format.maintain.Upkeep;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.schema.DataType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A table's {@code lakehouse.upkeep} properties. Another engine may have set them, so each is checked when it is used too. */
public record UpkeepPolicy(SchemaTableName table, Map<String, String> properties) {
    public static final String TASKS = Upkeep.PROPERTY_PREFIX;

    private static final String COLUMNS = TASKS + ".columns";
    private static final String STRATEGY = TASKS + ".strategy";
    private static final String TARGET_FILE_SIZE = TASKS + ".target-file-size";
    private static final String MIN_FILES = TASKS + ".min-files";
    private static final String MIN_SHARE = TASKS + ".min-share";
    /** The format that reads it checks its value. */
    private static final String WRITER_STOPPED_AFTER = TASKS + ".writer-stopped-after";

    private static final ImmutableList<String> KEYS =
            ImmutableList.of(TASKS, COLUMNS, STRATEGY, TARGET_FILE_SIZE, MIN_FILES, MIN_SHARE, WRITER_STOPPED_AFTER);
    private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();

    /** Fails if a property of this family is unknown, or could never work. It is checked alone, since each is set alone. */
    public static void check(SchemaTableName table, String key, String value, Supplier<DataType.Struct> columns) {
        UpkeepPolicy alone = new UpkeepPolicy(table, Map.of(key, value));
        switch (key) {
            case TASKS -> alone.taskNames().forEach(alone::task);
            case COLUMNS, TARGET_FILE_SIZE -> alone.request(UpkeepTask.CLUSTER, columns.get());
            case MIN_FILES, MIN_SHARE -> alone.thresholds();
            case STRATEGY -> {
                List<String> known = Arrays.stream(ClusterOrder.Strategy.values())
                        .map(strategy -> strategy.name().toLowerCase(Locale.ROOT))
                        .toList();
                if (!known.contains(value.strip().toLowerCase(Locale.ROOT))) {
                    throw alone.invalid(key, "one of " + known);
                }
            }
            default -> {
                if (key.startsWith(TASKS) && !KEYS.contains(key)) {
                    throw new PrestoException(
                            INVALID_TABLE_PROPERTY,
                            "Cannot set %s on table %s: it is none of %s".formatted(key, table, KEYS));
                }
            }
        }
    }

    /** As the table spells them, in the order of a round, with unknown ones last. */
    public List<String> taskNames() {
        return LIST.splitToStream(properties.getOrDefault(TASKS, "").toLowerCase(Locale.ROOT))
                .distinct()
                .sorted(Comparator.comparing(
                        name -> UpkeepTask.named(name).orElse(null),
                        Comparator.nullsLast(Comparator.<UpkeepTask>naturalOrder())))
                .toList();
    }

    @CanIgnoreReturnValue
    public UpkeepTask task(String name) {
        return UpkeepTask.named(name)
                .orElseThrow(() -> invalid(
                        TASKS,
                        "a list of tasks, and '%s' is none of %s"
                                .formatted(
                                        name,
                                        Arrays.stream(UpkeepTask.values())
                                                .map(UpkeepTask::sqlName)
                                                .toList())));
    }

    /** For clustering or compaction, of the partitions that have reached a threshold. */
    @CanIgnoreReturnValue
    public RewriteRequest request(UpkeepTask task, DataType.Struct columns) {
        Map<String, Object> given = new HashMap<>();
        property(COLUMNS).ifPresent(text -> given.put(ClusterTable.COLUMNS, LIST.splitToList(text)));
        property(STRATEGY).ifPresent(text -> given.put(ClusterTable.STRATEGY, text));
        property(TARGET_FILE_SIZE).ifPresent(text -> given.put(ClusterTable.TARGET_FILE_SIZE, text));
        Arguments arguments = Arguments.ofTable(TASKS, table, given);
        RewriteProcedure procedure = task == UpkeepTask.CLUSTER ? new ClusterTable() : new CompactTable();
        return procedure.request(arguments, columns).with(ClusterTable.fileBytes(arguments), thresholds());
    }

    public boolean namesAnOrder() {
        return property(COLUMNS)
                .filter(text -> !LIST.splitToList(text).isEmpty())
                .isPresent();
    }

    @CanIgnoreReturnValue
    private Thresholds thresholds() {
        int files = property(MIN_FILES)
                .map(text -> Optional.ofNullable(Ints.tryParse(text.strip()))
                        .filter(count -> count >= 1)
                        .orElseThrow(() -> invalid(MIN_FILES, "a whole number from 1")))
                .orElse(Thresholds.DEFAULT.minFiles());
        double share = property(MIN_SHARE)
                .map(text -> Optional.ofNullable(Doubles.tryParse(text.strip()))
                        .filter(part -> part >= 0 && part <= 1)
                        .orElseThrow(() -> invalid(MIN_SHARE, "a number from 0 to 1")))
                .orElse(Thresholds.DEFAULT.minShare());
        return new Thresholds(files, share);
    }

    private Optional<String> property(String key) {
        return Optional.ofNullable(properties.get(key));
    }

    private PrestoException invalid(String key, String expected) {
        return new PrestoException(
                INVALID_TABLE_PROPERTY,
                "%s is '%s' for table %s, but must be %s".formatted(key, properties.get(key), table, expected));
    }
}
