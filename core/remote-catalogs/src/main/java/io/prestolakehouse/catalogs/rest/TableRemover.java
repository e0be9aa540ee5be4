package io.prestolakehouse.catalogs.rest;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.http.Request;
import io.prestolakehouse.catalogs.namespace.NamespaceCatalog.Kind;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;

/** Takes tables from a server. A purge spares no file that others use, so it is never the first thing to ask for. */
record TableRemover(RestClient client) {
    /** The server drops a table only together with its files. */
    static final class PurgeRequired extends PrestoException {
        private static final long serialVersionUID = 1;

        private PurgeRequired(String message) {
            super(StandardErrorCode.NOT_SUPPORTED, message);
        }
    }

    void forget(TableIdentifier id) {
        client.require(Endpoint.V1_DELETE_TABLE, "drop tables");
        Reply reply = delete(id, false);
        if ((reply.isBadRequest() || RestClient.isNotOffered(reply)) && reply.says("\\bpurge(requested)?\\b")) {
            client.server().habits().learn(Habits.Habit.PURGES);
            throw new PurgeRequired("%s gives up table %s only together with its files. To delete both, use DROP TABLE"
                    .formatted(client.server().name(), id));
        }
        client.check(reply, "drop tables");
    }

    void purge(TableIdentifier id) {
        client.check(delete(id, true), "drop tables");
    }

    private Reply delete(TableIdentifier id, boolean purge) {
        return client.send(Request.delete(
                client.uri(client.path(id, Kind.TABLE), Map.of("purgeRequested", Boolean.toString(purge)))));
    }
}
