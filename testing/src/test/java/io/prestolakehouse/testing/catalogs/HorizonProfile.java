package io.prestolakehouse.testing.catalogs;

import io.prestolakehouse.testing.stores.FaultyProxy;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.Endpoint;

/**
 * Snowflake's Horizon Catalog, from the recording and from Snowflake's "Access Apache Iceberg tables with an external
 * engine through Snowflake Horizon Catalog". The latter rules out registering and rolling back, without the answers.
 *
 * <p>Users of Spark and DuckDB report the rest: it stages a table, but then refuses the commit for naming a location,
 * and its keys cannot delete. The recording's sporadic 500s are left out.
 */
final class HorizonProfile extends RestProfile {
    private static final String BASE = "/polaris/api/catalog";

    private final FaultyProxy storage = new FaultyProxy(S3Service.shared().endpoint());

    HorizonProfile() {
        super(new Address(BASE, "ANALYTICS", "ANALYTICS"));
        closer.register(storage::close);
        storage.reset(
                request -> request.method().equals("DELETE") || request.target().matches(".*\\?delete=?")
                        ? FaultyProxy.Fault.ACCESS_DENIED
                        : FaultyProxy.Fault.NONE);
    }

    @Override
    String localSettings() {
        return keylessS3(storage.endpoint());
    }

    @Override
    void fill() {
        backend().createNamespace(Namespace.of("PUBLIC"));
    }

    @Override
    Map<String, Object> config() {
        return Map.of(
                "defaults", Map.of("default-base-location", ""),
                "overrides", Map.of("prefix", "ANALYTICS"),
                "endpoints", declared(fullEndpointsAnd()));
    }

    @Override
    Optional<Relay.Answer> admit(Relay.Call call) {
        return admitByOAuth(call, BASE + "/v1/oauth/tokens", Optional.empty(), "session:role:PRESTO");
    }

    @Override
    Relay.Answer answer(CatalogCall call) throws IOException {
        refuseIf(
                call.concernsViews()
                        || call.is(
                                Endpoint.V1_UPDATE_NAMESPACE,
                                Endpoint.V1_COMMIT_TRANSACTION,
                                Endpoint.V1_REGISTER_TABLE),
                403,
                "ForbiddenException",
                "Authorization failed");
        refuseRequestIf(
                call.body().hasNonNull("location")
                        || call.assertsCreate()
                        || call.updates("set-location").findAny().isPresent(),
                "Setting table location is not allowed");
        refuseRequestIf(
                call.updates("upgrade-format-version").findAny().isPresent(),
                "Upgrading the Iceberg format version of an existing table is not allowed for Horizon accounts");
        refuseRequestIf(
                call.updates("set-snapshot-ref")
                        .anyMatch(update -> !update.path("ref-name").asText().equals("main")),
                "Creating or updating tag snapshot references is not allowed");
        refuseRequestIf(
                call.updates("set-snapshot-ref").findAny().isPresent()
                        && call.updates("add-snapshot").findAny().isEmpty(),
                "Rolling back to a previous snapshot is not allowed");
        return forwardVending(
                call, "%s/%s/%s.%s".formatted(root(), call.namespace(), call.name(), randomHex(8)), "expiration-time");
    }
}
