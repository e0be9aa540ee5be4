package io.prestolakehouse.testing.catalogs;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.Endpoint;

/**
 * Apache Polaris, from its source of August 2026: {@code RealmContextFilter}, {@code IcebergCatalogHandler},
 * {@code LocalIcebergCatalog} and {@code FeatureConfiguration}.
 *
 * <p>It is set up strictly: it requires the realm's header, takes no location from a client, and gives each table a
 * unique one. Purging is off, as by default, and so is the purging of views, without which none could be dropped.
 */
final class PolarisProfile extends RestProfile {
    /** In a namespace whose name starts so, the role has no privilege on views. */
    static final String NARROW = "narrow";

    PolarisProfile() {
        super(new Address("/api/catalog", "analytics", "analytics"));
    }

    @Override
    Map<String, Object> config() {
        return Map.of(
                "defaults", Map.of("default-base-location", root()),
                "overrides", Map.of("prefix", "analytics"),
                "endpoints", declared(fullEndpointsAnd(Endpoint.V1_TABLE_CREDENTIALS)));
    }

    @Override
    Optional<Relay.Answer> admit(Relay.Call call) {
        refuseIf(
                !call.header("Polaris-Realm").equals(Deployment.SECRET),
                404,
                "MissingOrInvalidRealm",
                "Missing or invalid realm");
        return admitByOAuth(call, "/api/catalog/v1/oauth/tokens", Optional.of("presto"), "PRINCIPAL_ROLE:ALL");
    }

    @Override
    Relay.Answer answer(CatalogCall call) throws IOException {
        refuseIf(
                call.namespace().startsWith(NARROW) && call.is(Endpoint.V1_LIST_VIEWS, Endpoint.V1_CREATE_VIEW),
                403,
                "ForbiddenException",
                "Principal 'presto' with activated PrincipalRoles '[reader]' and activated grants via '[tables]' is not authorized for op "
                        + (call.is(Endpoint.V1_LIST_VIEWS) ? "LIST_VIEWS" : "CREATE_VIEW"));
        refuseIf(
                call.purges(),
                403,
                "ForbiddenException",
                "Unable to purge entity: %s. To enable this feature, set the Polaris configuration DROP_WITH_PURGE_ENABLED or the catalog configuration polaris.config.drop-with-purge.enabled"
                        .formatted(call.name()));
        refuseIf(
                call.delegation().equals(List.of("remote-signing")),
                400,
                "IllegalArgumentException",
                "Unsupported access delegation mode: REMOTE_SIGNING");
        // The commit of a staged create is the one request that may name a location.
        refuseIf(
                call.body().hasNonNull("location")
                        || (!call.assertsCreate()
                                && call.updates("set-location").findAny().isPresent()),
                400,
                "BadRequestException",
                "Specifying a table or view location using the location field is not allowed.");
        return forwardVending(
                call,
                "%s/%s/%s-%s".formatted(root(), call.namespace(), call.name(), randomHex(32)),
                "s3.session-token-expires-at-ms",
                "expiration-time");
    }
}
