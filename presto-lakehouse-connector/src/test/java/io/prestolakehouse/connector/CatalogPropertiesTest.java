package io.prestolakehouse.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.connector.ConnectorContext;
import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import io.prestolakehouse.connector.config.CatalogProperties;
import io.prestolakehouse.connector.config.Property;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogPropertiesTest {
    /** Finding the properties builds nothing, so it needs none of the engine's services. */
    static final Map<String, Property> BOUND = Property.boundBy(new LakehouseConnectorFactory()
            .modules(
                    "test",
                    Set.of(),
                    Reflection.newProxy(
                            ConnectorContext.class,
                            (proxy, method, arguments) -> method.getName().equals("hashCode") ? 0 : null)));

    /** Reads the file as Presto does. */
    static CatalogProperties check(byte[] file) throws IOException {
        Properties properties = new Properties();
        properties.load(new ByteArrayInputStream(file));
        properties.remove("connector.name");
        return CatalogProperties.check(Maps.fromProperties(properties), BOUND);
    }

    private static CatalogProperties check(String file) throws IOException {
        return check(file.getBytes(UTF_8));
    }

    @Test
    void caseSpacesAndWindowsLineEndsDoNotMatter() throws IOException {
        CatalogProperties properties = check("""
                \uFEFF# Saved by Notepad
                connector.name=lakehouse
                  cache.enabled = TRUE\s
                cache.alluxio.max-cache-size=10 gb\u00A0
                lakehouse.footer-cache-size=512KB
                hive.s3.socket-timeout=2M\t
                hive.s3.storage-class=intelligent-tiering
                hive.s3.aws-secret-key= MixedCase\s
                hive.s3.max-connections=20\s
                hive.s3.endpoint=
                hive.s3.sse.enabled=${ENV:Sse}
                """.replace("\n", "\r\n"));

        assertThat(properties.values())
                .isEqualTo(Map.of(
                        "cache.enabled", "true",
                        "cache.alluxio.max-cache-size", "10 GB",
                        "lakehouse.footer-cache-size", "512kB",
                        "hive.s3.socket-timeout", "2m",
                        "hive.s3.storage-class", "INTELLIGENT_TIERING",
                        "hive.s3.aws-secret-key", "MixedCase",
                        "hive.s3.max-connections", "20",
                        "hive.s3.sse.enabled", "${ENV:Sse}"));
        assertThat(properties.ignored()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "iceberg.split-manager-threads=8",
                "hudi.max-outstanding-splits=5",
                "hive.parquet.use-column-names=true",
                "cache.type=ALLUXIO",
                "cache.alluxio.async-write-enabled=true",
                "hive.metastore-cache-ttl=1h",
                "hive.hdfs.impersonation.enabled=FALSE",
                "iceberg.io-impl=org.apache.iceberg.aws.s3.S3FileIO",
                "hive.s3.signer-type=AWSS3V4SignerType"
            })
    void stockTuningIsIgnored(String line) throws IOException {
        CatalogProperties properties = check(line);
        assertThat(properties.values()).isEmpty();
        assertThat(properties.ignored()).containsExactly(line.substring(0, line.indexOf('=')));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            hive.s3.kms-key-id=S3cr3t                  | hive.s3.kms-key-id cannot be honoured: client-side encryption
            hive.hdfs.impersonation.enabled=true       | under the catalog's own identity
            iceberg.io-impl=com.example.CipherFileIO   | iceberg.io-impl cannot be honoured
            hive.security=ranger                       | set lakehouse.security instead
            hive.parquet.encryption.footer-key=S3cr3t  | cannot be ignored since it is about security
            hive.s3.aws-secret-kye=S3cr3t              | hive.s3.aws-secret-kye is not a property. Did you mean hive.s3.aws-secret-key?
            HIVE.S3.ENDPOINT=S3cr3t                    | Did you mean hive.s3.endpoint?
            cache.alluxio.max-cach-size=1GB            | Did you mean cache.alluxio.max-cache-size?
            iceberg.split-manager-thread=1             | Did you mean iceberg.split-manager-threads?
            iceberg.warehouse=/w                       | iceberg.warehouse is not a property. Did you mean
            S3cr3t/wrapped.onto+the.next.line          | A line is not of the form name=value
            hive.s3.aws-secret-keyS3cr3t               | the one that starts with hive.s3.aws-secret-key
            hive.s3.sse.enabled=yes                    | hive.s3.sse.enabled must be true or false, not 'yes'
            hive.s3.sse.type=AES                       | must be one of S3, KMS
            lakehouse.writer-memory=128                | must be a size with its unit
            hive.s3.connect-timeout=5                  | must be a time with its unit
            hive.s3.max-connections=1,000              | must be a whole number
            """)
    void whatCannotBeHonouredStopsTheStartAndShowsNoSecret(String line, String message) {
        assertThatThrownBy(() -> check(line))
                .hasMessageContaining(message)
                .hasMessageNotContaining("S3cr3t")
                .hasNoCause();
    }

    @Test
    void allProblemsAreToldAtOnce() {
        assertThatThrownBy(() -> check("cache.enable=true\nhive.s3.kms-key-id=k"))
                .hasMessageContainingAll("cache.enabled?", "kms-key-id");
    }

    @Test
    void blankAccessControlIsNotTakenForNone() throws IOException {
        assertThat(check("iceberg.security=").values()).containsEntry("iceberg.security", "");
    }

    @Test
    void everySecretIsMarkedAsOne() {
        assertThat(BOUND.values())
                .filteredOn(property ->
                        property.name().matches(".*(secret|secret-key|access-key|password|token|credential)"))
                .isNotEmpty()
                .filteredOn(property -> !property.attribute().isSecuritySensitive())
                .extracting(Property::name)
                .isEmpty();
    }
}
