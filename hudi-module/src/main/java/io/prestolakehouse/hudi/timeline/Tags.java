package io.prestolakehouse.hudi.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.prestolakehouse.hudi.io.HudiTableStorage;
import io.prestolakehouse.spi.Json;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * The names of a table's savepoints. Hudi has none, and at most one savepoint for each commit, so they are in a file of
 * our own. It is a stored format. A name counts only while its savepoint exists.
 *
 * @param instants by name
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Tags(@JsonProperty("instants") Map<String, String> instants) {
    /** Stands for the table's last commit, as Iceberg's main branch does. */
    public static final String MAIN = "main";

    private static final String PATH = CreationMarker.DIRECTORY + "/tags.json";

    public Tags {
        instants = ImmutableSortedMap.copyOf(instants);
    }

    /** By name, the instant of each savepoint. One that was given no name, such as Spark's, goes by that instant. */
    public static Map<String, String> all(HudiTableStorage tableStorage, HoodieTableMetaClient table) {
        Map<String, String> named = of(tableStorage, table).instants();
        Map<String, String> all = new TreeMap<>(named);
        savepoints(table).stream()
                .filter(instant -> !named.containsValue(instant))
                .forEach(instant -> all.put(instant, instant));
        return all;
    }

    public static Tags of(HudiTableStorage tableStorage, HoodieTableMetaClient table) {
        Set<String> savepoints = savepoints(table);
        if (savepoints.isEmpty()) {
            return new Tags(Map.of());
        }
        Map<String, String> stored = tableStorage
                .storage()
                .readSmall(tableStorage.location(PATH))
                .map(file ->
                        Json.read(file.content().toStringUtf8(), Tags.class).instants())
                .orElse(Map.of());
        return new Tags(Maps.filterValues(stored, savepoints::contains));
    }

    /** The instants of the commits that have one. */
    public static Set<String> savepoints(HoodieTableMetaClient table) {
        return table.getActiveTimeline()
                .getSavePointTimeline()
                .filterCompletedInstants()
                .getInstantsAsStream()
                .map(HoodieInstant::requestedTime)
                .collect(Collectors.toSet());
    }

    /**
     * Whether a change must empty file groups in place of replacing them. Hudi's cleaner deletes the directory of a partition
     * that has none left, with the files of savepoints.
     */
    public static boolean needFileGroups(HoodieTableMetaClient table) {
        return table.getTableConfig().isTablePartitioned() && !savepoints(table).isEmpty();
    }

    public Tags with(String name, String instant) {
        Map<String, String> more = new TreeMap<>(instants);
        more.put(name, instant);
        return new Tags(more);
    }

    public Tags without(String name) {
        return new Tags(Maps.filterKeys(instants, other -> !other.equals(name)));
    }

    /** In one step. The caller holds the table's lock. */
    public void save(HudiTableStorage tableStorage) {
        tableStorage
                .storage()
                .overwrite(tableStorage.location(PATH), Json.write(this).getBytes(UTF_8));
    }
}
