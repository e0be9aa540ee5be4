package io.prestolakehouse.iceberg.relocate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.JsonUtil;

/** A moved table's metadata with the new paths. It is edited as JSON, since the library cannot change a snapshot. */
final class RelocatedMetadata {
    private final IcebergTable table;
    private final RelocatedManifests manifests;

    /** Each file is added to the list before it is made. */
    RelocatedMetadata(IcebergTable table, List<Location> written) {
        this.table = table;
        this.manifests = new RelocatedManifests(table, written);
    }

    /** Writes all that the result names but itself. */
    TableMetadata build() {
        TableMetadata old = table.metadata();
        ObjectNode json = JsonUtil.parse(TableMetadataParser.toJson(old), node -> (ObjectNode) node);
        json.put("location", table.location().toString());
        for (JsonNode node : json.path("snapshots")) {
            relocate((ObjectNode) node, old.snapshot(node.get("snapshot-id").asLong()));
        }
        for (String kind : List.of("statistics", "partition-statistics")) {
            json.path(kind)
                    .forEach(file -> ((ObjectNode) file)
                            .put(
                                    "statistics-path",
                                    actual(file.get("statistics-path").asText())));
        }
        ArrayNode log = json.putArray("metadata-log");
        for (TableMetadata.MetadataLogEntry entry : old.previousFiles()) {
            // A later commit may delete what the log names.
            if (isInside(actual(entry.file()))) {
                log.addObject().put("timestamp-ms", entry.timestampMillis()).put("metadata-file", actual(entry.file()));
            }
        }
        log.addObject().put("timestamp-ms", old.lastUpdatedMillis()).put("metadata-file", old.metadataFileLocation());
        json.put("last-updated-ms", Math.max(old.lastUpdatedMillis(), System.currentTimeMillis()));
        properties().forEach(json.putObject("properties")::put);
        return TableMetadataParser.fromJson(json);
    }

    private void relocate(ObjectNode node, Snapshot snapshot) {
        Cancellation.check();
        if (snapshot.manifestListLocation() == null) {
            ArrayNode paths = node.putArray("manifests");
            table.manifests(snapshot)
                    .forEach(manifest ->
                            paths.add(manifests.copy(manifest).location().toString()));
        } else {
            node.put("manifest-list", manifests.copyList(snapshot).toString());
        }
    }

    /**
     * A directory that did not move along is still the original's, so the table stops writing and deleting there. The
     * connector's marks go too: they vouch for the old place.
     */
    private Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>(table.metadata().properties());
        properties
                .keySet()
                .removeAll(Set.of(
                        IcebergProperties.CREATED_IN,
                        IcebergProperties.BEGAN_EMPTY,
                        TableProperties.WRITE_METADATA_LOCATION));
        for (String key : IcebergProperties.DIRECTORY_PROPERTIES) {
            properties.computeIfPresent(key, (same, directory) -> {
                String file = actual(Location.of(directory).child("any").toString());
                return isInside(file) ? Location.of(file).parent().toString() : null;
            });
        }
        return properties;
    }

    private boolean isInside(String location) {
        return location.startsWith(table.location().child("").toString());
    }

    private String actual(String recorded) {
        return table.actualLocation(Location.of(recorded)).toString();
    }
}
