package io.prestolakehouse.catalogs.rest;

import static com.facebook.presto.spi.StandardErrorCode.ALREADY_EXISTS;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.rest.Habits.Habit;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.protocol.TableProposal;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The request for one new table. It starts with what the user gave and the connector's mark, and is changed as the
 * server's refusals say. Each change is tried once.
 */
final class CreateRequest {
    private static final String LOCATION = "\\blocation\\b";

    private final RestCatalog catalog;
    private final TableRequests requests;
    private final Habits habits;
    private final TableIdentifier id;
    private final TableProposal proposal;
    private final Map<String, String> properties;
    private Optional<Location> location;
    private boolean locationSettled;
    private boolean locationAdded;

    CreateRequest(RestCatalog catalog, TableRequests requests, TableIdentifier id, TableProposal proposal) {
        this.catalog = catalog;
        this.requests = requests;
        this.habits = requests.client().server().habits();
        this.id = id;
        this.proposal = proposal;
        this.properties = new HashMap<>(proposal.chosen());
        // The mark lets DROP TABLE delete files, which it never does where the server sees to them.
        // A server may insist on purging only the tables that it has placed.
        boolean purged = habits.has(Habit.PURGES) && !proposal.table().hasLocation();
        if (!purged && !RestTable.forbidsDeleting(requests.client().settings())) {
            properties.put(IcebergProperties.CREATED_IN, catalog.identity());
        }
        NewTable table = proposal.table();
        this.locationSettled = table.hasLocation();
        if (table.hasLocation()) {
            this.location = Optional.of(table.location());
        } else {
            // Some servers make a path of the name as it is.
            boolean leavesDirectory = id.name().matches("(?s).*[/\\\\].*|\\.+");
            this.location =
                    leavesDirectory || habits.has(Habit.NEEDS_LOCATION) || catalog.hasGivenLocation(id.namespace())
                            ? generatedLocation()
                            : Optional.empty();
        }
    }

    /** Empty if the server stages no table. */
    Optional<RestTable> stage() {
        Reply reply = send(true);
        if (refusesStaging(reply)) {
            habits.learn(Habit.NO_STAGING);
            return Optional.empty();
        }
        return Optional.of(table(reply));
    }

    RestTable create() {
        return table(send(false));
    }

    /** Whether a table lies where the connector has chosen, which nobody else can have thought of. */
    boolean isAtGeneratedLocation(RestTable table) {
        return !proposal.table().hasLocation()
                && location.filter(table.directories()::contains).isPresent();
    }

    private Reply send(boolean staged) {
        while (true) {
            location.ifPresent(catalog.context().storage()::checkAllowed);
            Reply reply = staged ? requests.stage(id, definition()) : requests.create(id, definition());
            if (reply.isSuccess() && locationAdded) {
                habits.learn(Habit.NEEDS_LOCATION);
            }
            if (!(reply.isBadRequest() || reply.status() == 403) || (staged && refusesStaging(reply))) {
                return reply;
            }
            if (reply.says(Pattern.quote(IcebergProperties.CREATED_IN))
                    && properties.remove(IcebergProperties.CREATED_IN) != null) {
                continue;
            }
            if (locationSettled || !reply.says(LOCATION) || (location.isEmpty() && !reply.isBadRequest())) {
                return reply;
            }
            locationSettled = true;
            locationAdded = location.isEmpty();
            location = locationAdded
                    ? Optional.of(generatedLocation().orElseThrow(() -> noLocation(reply)))
                    : Optional.empty();
        }
    }

    private RestTable table(Reply reply) {
        if (reply.status() == 409 && !reply.says(LOCATION)) {
            throw new PrestoException(
                    ALREADY_EXISTS, "Table " + id + " already exists: someone else has just created it");
        }
        requests.client().check(reply, "create tables");
        return requests.table(id, reply.json());
    }

    private Map<String, Object> definition() {
        TableMetadata metadata = proposal.metadata();
        Map<String, Object> body = new HashMap<>(Map.of(
                "schema", Reply.parse(SchemaParser.toJson(metadata.schema())),
                "partition-spec", Reply.parse(PartitionSpecParser.toJson(metadata.spec())),
                "write-order", Reply.parse(SortOrderParser.toJson(metadata.sortOrder())),
                "properties", properties));
        location.ifPresent(directory -> body.put("location", directory.toString()));
        return body;
    }

    private Optional<Location> generatedLocation() {
        SchemaTableName name = proposal.table().name();
        return catalog.schemaLocation(name.getSchemaName()).map(any -> catalog.newLocation(name));
    }

    private PrestoException noLocation(Reply refusal) {
        return new PrestoException(
                StandardErrorCode.INVALID_TABLE_PROPERTY,
                "Table %s needs a location, and its schema has none. Give the table one, or create the schema with one. (%s)"
                        .formatted(proposal.table().name(), refusal.describe()));
    }

    private static boolean refusesStaging(Reply reply) {
        return RestClient.isNotOffered(reply)
                || (reply.isBadRequest()
                        && reply.says(
                                "\\bstag(e|ed|ing)[ _-]?(table )?creat|\\bstaging (is|not)\\b|\\bwith staging\\b"));
    }
}
