package io.prestolakehouse.testing.catalogs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.Endpoint;

/**
 * Databricks' Unity Catalog, from the recording, with storage that other engines may write to. The answer for a Delta
 * table is as its users report it. That version 2 tables take no position deletes is from Databricks' "What is Apache
 * Iceberg in Databricks?", which does not give the answer. Staging was not recorded, and is taken to work.
 */
final class UnityProfile extends RestProfile {
    UnityProfile() {
        super(new Address("/api/2.1/unity-catalog/iceberg-rest", "analytics", "catalogs/analytics"));
    }

    @Override
    void fill() {
        backend().createNamespace(Namespace.of("information_schema"));
    }

    @Override
    Map<String, Object> config() {
        return Map.of(
                "defaults",
                        Map.of("snapshot-loading-mode", "refs", "rest-page-size", "1000", "s3.delete-enabled", "false"),
                "overrides", Map.of("prefix", "catalogs/analytics"),
                "idempotency-key-lifetime", "PT1H",
                "endpoints",
                        declared(commonEndpointsAnd(
                                Endpoint.V1_RENAME_TABLE,
                                Endpoint.V1_TABLE_CREDENTIALS,
                                Endpoint.V1_VIEW_EXISTS,
                                Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN,
                                Endpoint.V1_FETCH_TABLE_SCAN_PLAN)));
    }

    @Override
    Optional<Relay.Answer> admit(Relay.Call call) {
        return call.header("Authorization").equals("Bearer " + Deployment.SECRET)
                ? Optional.empty()
                : Optional.of(Relay.Answer.of(401, Map.of("error_code", 401, "message", "Credential was not sent")));
    }

    @Override
    Relay.Answer answer(CatalogCall call) throws IOException {
        if (call.concernsViews() || call.is(Endpoint.V1_REGISTER_TABLE, Endpoint.V1_COMMIT_TRANSACTION)) {
            return Relay.Answer.of(
                    404,
                    Map.of(
                            "error_code",
                            "ENDPOINT_NOT_FOUND",
                            "message",
                            "No API found for '" + call.endpoint() + "'"));
        }
        refuseRequestIf(
                call.is(Endpoint.V1_UPDATE_NAMESPACE),
                "Malformed request: INVALID_PARAMETER_VALUE: Etag token version is missing");
        refuseRequestIf(call.is(Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN), "Table requested is not scan-plan compatible");
        refuseRequestIf(
                UnservedTable.isOpenedBy(call), "Table '" + call.table() + "' is not an Iceberg compatible table");
        refuseRequestIf(
                !call.body().at("/schema/identifier-field-ids").isEmpty(),
                "Table with identifier columns is not allowed");
        for (String key : call.propertiesSet()) {
            refuseRequestIf(
                    key.equals("write.delete.mode") || key.equals("write.format.default"),
                    "MANAGED_ICEBERG_OPERATION_NOT_SUPPORTED: " + key);
        }
        refuseRequestIf(
                call.updates("add-snapshot")
                        .anyMatch(update -> update.at("/snapshot/summary").has("added-position-delete-files")),
                "MANAGED_ICEBERG_OPERATION_NOT_SUPPORTED");
        Relay.Answer answer =
                forward(call.is(Endpoint.V1_CREATE_TABLE) ? managed(call) : call, body -> complete(call, body));
        // Its answer to HEAD is 200, and not the protocol's 204.
        return call.http().method().equals("HEAD") && answer.status() == 204
                ? new Relay.Answer(200, Map.of(), "")
                : answer;
    }

    /** The data files lie above the table's location. */
    private CatalogCall managed(CatalogCall creation) {
        String directory = root() + "/__unitystorage/tables/" + UUID.randomUUID();
        CatalogCall managed = creation.at(directory + "/_iceberg");
        putAll(
                managed.body(),
                "properties",
                Map.of(
                        "write.data.path", directory,
                        "write.metadata.path", directory + "/_iceberg/metadata",
                        "write.object-storage.enabled", "true",
                        "write.metadata.compression-codec", "gzip",
                        "write.summary.partition-limit", "100",
                        "write.wap.enabled", "false",
                        "gc.enabled", "false",
                        "history.expire.min-snapshots-to-keep", "100",
                        "history.expire.max-snapshot-age-ms", "0"));
        return managed;
    }

    /** It vends keys unasked, and in the table's {@code config}. */
    private static void complete(CatalogCall call, ObjectNode answer) {
        UnservedTable.addToListing(call, answer);
        if (call.is(Endpoint.V1_LOAD_NAMESPACE)) {
            putAll(answer, "properties", Map.of("owner", "root", "location", "not_used"));
        }
        if (opensTable(call)) {
            String directory = answer.at("/metadata/properties/write.data.path").asText(location(answer));
            Map<String, String> keys = keysFor(directory, "s3.session-token-expires-at-ms");
            keys.put("client.region", S3Service.REGION);
            putAll(answer, "config", keys);
            answer.set(
                    "storage-credentials",
                    call.is(Endpoint.V1_TABLE_CREDENTIALS) ? storageCredentials(directory, keys) : answer.arrayNode());
        }
    }
}
