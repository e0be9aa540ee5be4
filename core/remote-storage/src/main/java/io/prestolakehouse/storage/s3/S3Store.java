package io.prestolakehouse.storage.s3;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.PrestoException;
import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.storage.RequestSigner;
import io.prestolakehouse.storage.object.Bucket;
import io.prestolakehouse.storage.object.FailureKind;
import io.prestolakehouse.storage.object.ObjectName;
import io.prestolakehouse.storage.object.ObjectStore;
import io.prestolakehouse.storage.object.RetryPolicy;
import jakarta.annotation.PreDestroy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.SdkAdvancedClientOption;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.InstanceProfileRegionProvider;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;

/** Amazon S3 and the stores that speak its protocol. All clients share one pool of connections. */
public final class S3Store implements ObjectStore {
    private static final Logger LOG = Logger.get(S3Store.class);
    private static final Pattern REGION_IN_ENDPOINT =
            Pattern.compile("[.-]([a-z]{2}(?:-[a-z]+)+-\\d+)\\.(?:vpce\\.)?amazonaws\\.com");

    /** What a client is made for. It is {@code delegated} if others sign its requests. */
    private record Target(Optional<String> endpoint, Optional<String> region, boolean pathStyle, boolean delegated) {}

    private final S3Config config;
    private final ObjectMetadata metadata = new ObjectMetadata();
    private final Map<Target, S3Client> clients = new ConcurrentHashMap<>();
    private final Supplier<SdkHttpClient> http = Suppliers.memoize(this::newHttpClient);
    private final Supplier<AwsCredentialsProvider> ownCredentials = Suppliers.memoize(this::newCredentials);

    @Inject
    public S3Store(S3Config config) {
        this.config = config;
    }

    @Override
    public Bucket bucket(ObjectName name, Map<String, String> granted) {
        return bucket(name, granted, Optional.empty());
    }

    @Override
    public Bucket bucket(ObjectName name, Map<String, String> granted, RequestSigner signer) {
        return bucket(name, granted, Optional.of(signer));
    }

    private Bucket bucket(ObjectName name, Map<String, String> granted, Optional<RequestSigner> signer) {
        if (name.authority().contains("@")) {
            // The message must not show the location.
            throw new PrestoException(
                    LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR,
                    "Cannot reach a location in S3: it has keys before the bucket's name. Put them in the catalog file");
        }
        return new S3Bucket(
                clients.computeIfAbsent(target(name.authority(), granted, signer.isPresent()), this::newClient),
                name.authority(),
                signer.map(DelegatedSigning::credentials).orElseGet(() -> credentials(granted)),
                S3Encryption.of(config, granted),
                metadata,
                config);
    }

    private Target target(String bucket, Map<String, String> granted, boolean delegated) {
        Optional<String> endpoint = Optional.ofNullable(granted.getOrDefault("s3.endpoint", config.getEndpoint()));
        Optional<String> region = Optional.ofNullable(
                granted.getOrDefault("client.region", granted.getOrDefault("s3.region", config.getRegion())));
        if (DirectoryBuckets.isOne(bucket)
                && endpoint.map(DirectoryBuckets::isRegional).orElse(true)) {
            return new Target(Optional.empty(), DirectoryBuckets.region(bucket).or(() -> region), false, delegated);
        }
        boolean pathStyle = Optional.ofNullable(granted.get("s3.path-style-access"))
                .map(Boolean::parseBoolean)
                .orElse(config.isPathStyleAccess());
        return new Target(endpoint, region, pathStyle, delegated);
    }

    @Override
    public String canonicalRoot(ObjectName name) {
        return "s3://" + name.authority();
    }

    @Override
    public FailureKind classify(Exception failure) {
        return S3Errors.classify(failure);
    }

    @Override
    public boolean keepsWriteIds(ObjectName name) {
        return metadata.isKeptBy(name.authority());
    }

    @Override
    public String accessAdvice() {
        return "hive.s3.aws-access-key and hive.s3.aws-secret-key, or hive.s3.iam-role, and the bucket's region and policy";
    }

    @Override
    public List<String> secrets() {
        return Stream.of(config.getAccessKey(), config.getSecretKey())
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public RetryPolicy retries() {
        return new RetryPolicy(
                config.getMaxErrorRetries(),
                Duration.ofMillis(config.getMaxBackoffTime().toMillis()),
                Duration.ofMillis(config.getMaxRetryTime().toMillis()));
    }

    @Override
    public Uploads uploads() {
        return new Uploads(
                Path.of(config.getStagingDirectory()),
                config.getMultipartMinFileSize().toBytes(),
                config.getMultipartMinPartSize().toBytes(),
                config.isConditionalWrites());
    }

    /** Those of the catalog file, as opposed to any that a catalog's server hands out. */
    public AwsCredentialsProvider ownCredentials() {
        return ownCredentials.get();
    }

    @PreDestroy
    public void close() {
        if (!clients.isEmpty()) {
            clients.values().forEach(S3Client::close);
            http.get().close();
        }
    }

    private AwsCredentialsProvider credentials(Map<String, String> granted) {
        String key = granted.get("s3.access-key-id");
        String secret = granted.get("s3.secret-access-key");
        String token = granted.get("s3.session-token");
        if (key == null || secret == null) {
            return ownCredentials.get();
        }
        return StaticCredentialsProvider.create(
                token == null
                        ? AwsBasicCredentials.create(key, secret)
                        : AwsSessionCredentials.create(key, secret, token));
    }

    private SdkHttpClient newHttpClient() {
        return Apache5HttpClient.builder()
                .maxConnections(config.getMaxConnections())
                .connectionTimeout(Duration.ofMillis(config.getConnectTimeout().toMillis()))
                .socketTimeout(Duration.ofMillis(config.getSocketTimeout().toMillis()))
                .connectionAcquisitionTimeout(
                        Duration.ofMillis(config.getMaxRetryTime().toMillis()))
                .build();
    }

    private S3Client newClient(Target target) {
        S3ClientBuilder client = S3Client.builder()
                .httpClient(http.get())
                // Each request brings its own.
                .credentialsProvider(AnonymousCredentialsProvider.create())
                .region(region(target))
                .forcePathStyle(target.pathStyle())
                .crossRegionAccessEnabled(target.endpoint().isEmpty() && !config.isPinClientToCurrentRegion())
                // Many other makers' stores know neither of these. An UploadDigest guards the uploads.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .overrideConfiguration(all -> all.retryStrategy(AwsRetryStrategy.doNotRetry())
                        .putAdvancedOption(SdkAdvancedClientOption.USER_AGENT_PREFIX, config.getUserAgentPrefix())
                        .putAdvancedOption(SdkAdvancedClientOption.USER_AGENT_SUFFIX, "presto-lakehouse"));
        target.endpoint().map(this::uri).ifPresent(client::endpointOverride);
        if (target.delegated()) {
            client.putAuthScheme(new DelegatedSigning()).disableS3ExpressSessionAuth(true);
        }
        return client.build();
    }

    private URI uri(String endpoint) {
        return URI.create(
                endpoint.contains("://") ? endpoint : (config.isSslEnabled() ? "https://" : "http://") + endpoint);
    }

    /** Asks the instance's metadata service only where the catalog file says so. */
    private Region region(Target target) {
        Optional<String> named = target.region()
                .or(() -> target.endpoint()
                        .map(REGION_IN_ENDPOINT::matcher)
                        .filter(Matcher::find)
                        .map(match -> match.group(1)));
        if (named.isPresent()) {
            return Region.of(named.get());
        }
        if (config.isPinClientToCurrentRegion()) {
            return new InstanceProfileRegionProvider().getRegion();
        }
        try {
            return new AwsRegionProviderChain(new SystemSettingsRegionProvider(), new AwsProfileRegionProvider())
                    .getRegion();
        } catch (SdkClientException e) {
            return Region.US_EAST_1;
        }
    }

    private AwsCredentialsProvider newCredentials() {
        if (config.getIamRole() == null) {
            return baseCredentials();
        }
        StsClientBuilder sts = StsClient.builder()
                .httpClient(http.get())
                .region(region(new Target(
                        Optional.ofNullable(config.getEndpoint()),
                        Optional.ofNullable(config.getRegion()),
                        false,
                        false)));
        Optional.ofNullable(config.getStsEndpoint()).map(this::uri).ifPresent(sts::endpointOverride);
        if (config.isWebIdentityEnabled()) {
            return StsWebIdentityTokenFileCredentialsProvider.builder()
                    .stsClient(sts.credentialsProvider(AnonymousCredentialsProvider.create())
                            .build())
                    .roleArn(config.getIamRole())
                    .roleSessionName(config.getRoleSessionName())
                    .build();
        }
        return StsAssumeRoleCredentialsProvider.builder()
                .stsClient(sts.credentialsProvider(baseCredentials()).build())
                .refreshRequest(role -> role.roleArn(config.getIamRole())
                        .roleSessionName(config.getRoleSessionName())
                        .externalId(config.getExternalId()))
                .build();
    }

    private AwsCredentialsProvider baseCredentials() {
        if (config.getAccessKey() != null) {
            return StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(config.getAccessKey(), config.getSecretKey()));
        }
        return config.isUseInstanceCredentials()
                ? InstanceProfileCredentialsProvider.create()
                : withAdvice(DefaultCredentialsProvider.builder().build());
    }

    /** The SDK's own error is a page about the places where it has looked. */
    private static AwsCredentialsProvider withAdvice(AwsCredentialsProvider ofNode) {
        return () -> {
            try {
                return ofNode.resolveCredentials();
            } catch (SdkClientException e) {
                LOG.warn("Found no AWS credentials on this node: %s", e.getMessage());
                throw SdkClientException.create(
                        "no credentials for S3 could be had from the catalog file or this node (its log says why), and a REST catalog vends them only for its own Iceberg tables. Set hive.s3.aws-access-key and hive.s3.aws-secret-key, or hive.s3.iam-role. To go on using vended credentials too, set lakehouse.rest.vended-credentials-enabled=true");
            }
        };
    }
}
