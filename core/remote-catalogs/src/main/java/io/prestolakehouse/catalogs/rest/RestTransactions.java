package io.prestolakehouse.catalogs.rest;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.catalogs.http.Reply;
import io.prestolakehouse.catalogs.http.Request;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CommitTransactionRequestParser;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Commits to several tables in one request. A refusal of that is remembered, so that later transactions fail early. */
record RestTransactions(RestClient client) {
    private static final String PATH = "transactions/commit";

    /** A server that lists no endpoints is not trusted to have this one. */
    boolean areOffered() {
        return client.lists(Endpoint.V1_COMMIT_TRANSACTION)
                && !client.server().habits().refusesJointCommits(client.identity());
    }

    /** False if another commit came first, or this one is no longer wanted. */
    boolean commit(List<UpdateTableRequest> changes, BooleanSupplier stillWanted) {
        Request request = Request.post(
                client.uri(PATH), CommitTransactionRequestParser.toJson(new CommitTransactionRequest(changes)));
        if (!stillWanted.getAsBoolean()) {
            return false;
        }
        Reply reply = client.send(request);
        if (reply.status() == 409) {
            return false;
        }
        if (RestClient.lacksEndpoint(reply)) {
            client.server().habits().learn(Habits.Habit.NO_JOINT_COMMITS);
        } else if (reply.status() == 403 && forbidsWhateverTheTables()) {
            client.server().habits().noteForbiddenJointCommits(client.identity());
        }
        client.check(reply, "commit to several tables at once, so give each a transaction of its own");
        // Only a catalog's own answer counts, not the page of some proxy.
        if (reply.status() != 204) {
            reply.json();
        }
        return true;
    }

    /** A missing right to one table must not bar transactions on others. A request without tables tells the two apart. */
    private boolean forbidsWhateverTheTables() {
        try {
            Request empty = Request.post(client.uri(PATH), Map.of("table-changes", List.of()));
            return client.send(empty).status() == 403;
        } catch (PrestoException e) {
            // The commit's own refusal is the error to report.
            return false;
        }
    }
}
