package io.prestolakehouse.catalogs.rest;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.LoadedTable;
import io.prestolakehouse.iceberg.protocol.PlanningProtocol;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;

/** A table as a REST catalog sent it. Its metadata is parsed on first use, so that a broken table can still be dropped. */
final class RestTable implements LoadedTable, PlanningProtocol {
    private static final String CLIENT = "client";
    private static final String SERVER = "server";

    private static final ImmutableList<String> PLACES = ImmutableList.of(
            TableProperties.WRITE_DATA_LOCATION,
            TableProperties.WRITE_METADATA_LOCATION,
            "write.folder-storage.path",
            "write.object-storage.path");
    private static final String DELETING = "s3.delete-enabled";
    private static final String PLANNING = "scan-planning-mode";

    private final TableIdentifier id;
    private final RestClient client;
    private final JsonNode json;
    private final Location location;
    private final boolean forbidsDeleting;
    private final String planningMode;
    private final TableGrants grants;
    private final Supplier<TableMetadata> metadata;

    /** Takes an answer, and the client that has its {@link #config}. */
    RestTable(TableIdentifier id, JsonNode answer, RestClient client) {
        this.id = id;
        this.client = client;
        Map<String, String> settings = client.settings();
        this.forbidsDeleting = forbidsDeleting(settings)
                || Streams.stream(answer.path("storage-credentials"))
                        .anyMatch(credential -> forbidsDeleting(Reply.strings(credential.path("config"))));
        this.planningMode = settings.getOrDefault(PLANNING, CLIENT);
        this.grants = new TableGrants(id, client, answer);
        String file = answer.path("metadata-location").asText("");
        this.json = answer.path("metadata");
        this.location = Location.of(file);
        this.metadata = Suppliers.memoize(() -> TableMetadataParser.fromJson(file, json));
    }

    /**
     * The settings that an answer has for its table. Some servers repeat the table's properties there, which any writer
     * can set, so those may restrict us but not say where requests go.
     */
    static Map<String, String> config(JsonNode answer) {
        Map<String, String> config = Reply.strings(answer.path("config"));
        Map<String, String> properties = Reply.strings(answer.at("/metadata/properties"));
        properties.keySet().removeAll(List.of(DELETING, PLANNING));
        properties.forEach(config::remove);
        return config;
    }

    TableIdentifier id() {
        return id;
    }

    /** For requests about this table: it has the table's own token and settings. */
    RestClient client() {
        return client;
    }

    String path() {
        return client.path(id, NamespaceCatalog.Kind.TABLE);
    }

    boolean hasOwnSession() {
        return Identities.holdsToken(client.tableConfig()) || RestHeaders.declaresAny(client.tableConfig());
    }

    TableGrants grants() {
        return grants;
    }

    String uuid() {
        return json.path("table-uuid").asText("");
    }

    /** The metadata of a table that is only staged. Some servers name a file for it that they have not written. */
    TableMetadata stagedMetadata() {
        return TableMetadataParser.fromJson(json);
    }

    /** The table's location, and then where its properties send files. */
    List<Location> directories() {
        return Stream.concat(Stream.of(json.path("location")), PLACES.stream().map(json.path("properties")::path))
                .flatMap(place -> Reply.text(place).stream())
                .map(Location::of)
                .toList();
    }

    /** Gives an answer the same {@link #directories}. */
    void describePlaces(ObjectNode answer) {
        answer.withObject("/metadata").set("location", json.path("location"));
        PLACES.forEach(name -> Reply.text(json.path("properties").path(name))
                .ifPresent(place -> answer.withObject("/metadata/properties").put(name, place)));
    }

    boolean collectsGarbage() {
        return Boolean.parseBoolean(
                json.path("properties").path(TableProperties.GC_ENABLED).asText("true"));
    }

    /** Every engine's import leaves a name mapping. Only a {@code gc.enabled} that someone has set gives such files up. */
    boolean guardsImportedFiles() {
        JsonNode properties = json.path("properties");
        return properties.has(TableProperties.DEFAULT_NAME_MAPPING) && !properties.has(TableProperties.GC_ENABLED);
    }

    /** Iceberg's own client takes any value but true for false. It is honoured in every store. */
    static boolean forbidsDeleting(Map<String, String> settings) {
        return !Boolean.parseBoolean(settings.getOrDefault(DELETING, "true"));
    }

    boolean forbidsDeleting() {
        return forbidsDeleting;
    }

    /** An unknown mode counts too, so that no manifest of such a table is read. */
    @Override
    public boolean isPlannedByServer() {
        return !planningMode.equalsIgnoreCase(CLIENT);
    }

    @Override
    public Stream<PlannedFile> plan(PlanRequest request, QueryContext context) {
        return RestScanPlan.stream((RestCatalog) context.catalog(), this, request);
    }

    @Override
    public TableEntry requireReadable(SchemaTableName name) {
        if (isPlannedByServer() && !planningMode.equalsIgnoreCase(SERVER)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "The catalog sets scan-planning-mode=%s for table %s, but this connector knows only client and server. Have the catalog set one of those, or use another engine"
                            .formatted(planningMode, name));
        }
        return this;
    }

    @Override
    public String format() {
        return IcebergProperties.FORMAT_NAME;
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public TableMetadata metadata() {
        return metadata.get();
    }
}
