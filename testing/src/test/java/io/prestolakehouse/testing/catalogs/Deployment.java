package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.tables.HudiTableWriter;
import io.prestolakehouse.testing.Launch;
import io.prestolakehouse.testing.Sandbox;
import io.prestolakehouse.testing.iceberg.KmsService;
import io.prestolakehouse.testing.stores.DirectoryBucketStandIn;
import io.prestolakehouse.testing.stores.GcsStandIn;
import io.prestolakehouse.testing.stores.S3Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.avro.SchemaBuilder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;

/** The catalogs' servers, and a Presto server with two workers that has a catalog for each way of using them. */
final class Deployment implements AutoCloseable {
    /** Part of every password, token and key, so that one search finds any of them. */
    static final String SECRET = "s3cr3t";

    static final ImmutableList<List<Object>> BASE_ROWS = ImmutableList.of(row(1, "old"), row(2, "old"));
    static final ImmutableList<List<Object>> MERGED_ROWS = ImmutableList.of(row(1, "old"), row(2, "new"));
    /** The last is the start of the path by which Nessie lets its bearer have requests signed. */
    private static final ImmutableList<String> SECRETS =
            ImmutableList.of(SECRET, S3Service.SECRET_KEY, GcsStandIn.TOKEN, "PRIVATE KEY", "/s3sign/");

    private static final ImmutableSet<String> IN_S3 =
            ImmutableSet.of("rest", "hive4", "hadoop_s3", "glue", "postgres", "nessie_rest");

    private static Deployment running;

    private final Closer closer = Closer.create();
    private final S3Service s3 = S3Service.shared();
    private final String bucket = s3.newBucket("catalogs");
    /** Without a space, which neither a metastore nor LAKEHOUSE_JAVA_OPTS takes, and open to PostgreSQL's user. */
    private final Path directory =
            Files.createTempDirectory("lakehouse-catalogs-").toRealPath();

    private final Supplier<Path> hudi = Suppliers.memoize(() -> writeHudiTable(directory.resolve("hudi")));
    private RestService rest;
    private KmsService kms;
    private HostedCatalogs hosted;
    private Metastores metastores;
    private Services services;
    private Launch server;
    private Client client;

    private Deployment() throws IOException {
        closer.register(() -> MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE));
    }

    static void start() throws Exception {
        running = new Deployment();
        running.launch();
    }

    static Deployment get() {
        return running;
    }

    static void expectNoSecret(String text) {
        assertThat(text.lines().filter(line -> SECRETS.stream().anyMatch(line::contains)))
                .isEmpty();
    }

    /** Opens Iceberg's own client of one of the catalogs. */
    static <T extends Catalog> T library(T library, Configuration conf, String catalog, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("warehouse", running.warehouse(catalog));
        if (IN_S3.contains(catalog)) {
            all.putAll(librarySettingsForS3());
        }
        CatalogUtil.configureHadoopConf(library, conf);
        library.initialize("lakehouse", all);
        if (library instanceof java.io.Closeable open) {
            running.closer.register(open);
        }
        return library;
    }

    static Map<String, String> librarySettingsForS3() {
        return Map.of(
                "io-impl",
                "org.apache.iceberg.aws.s3.S3FileIO",
                "s3.endpoint",
                S3Service.shared().endpoint().toString(),
                "s3.path-style-access",
                "true",
                "s3.access-key-id",
                S3Service.ACCESS_KEY,
                "s3.secret-access-key",
                S3Service.SECRET_KEY,
                "client.region",
                S3Service.REGION);
    }

    /** A merge-on-read table with {@link #BASE_ROWS} in its base files and one update in a log. */
    static Path writeHudiTable(Path root) {
        try (HudiTableWriter table = new HudiTableWriter(
                root,
                HoodieTableType.MERGE_ON_READ,
                SchemaBuilder.record("t")
                        .fields()
                        .requiredInt("id")
                        .requiredString("name")
                        .requiredString("part")
                        .endRecord(),
                "id",
                "part",
                Map.of("hoodie.metadata.enable", "false"))) {
            table.insert(List.of(List.of(1, "old", "a"), List.of(2, "old", "b")));
            table.upsert(List.of(List.of(2, "new", "b")));
            return root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Client client(String catalog) {
        return client.withCatalog(catalog);
    }

    String warehouse(String catalog) {
        return IN_S3.contains(catalog)
                ? "s3://" + bucket + "/" + catalog
                : directory.resolve(catalog).toString();
    }

    /** The location of a table like {@link #writeHudiTable}'s that the catalog can reach. */
    String hudiTable(String catalog) {
        // The REST catalog hands out no credentials for a table that it does not know.
        return IN_S3.contains(catalog) && !catalog.equals("rest")
                ? s3.upload(hudi.get(), bucket, Sandbox.uniqueName("hudi"))
                : hudi.get().toString();
    }

    /** On the local disk, which every catalog reaches. */
    Path newDirectory() throws IOException {
        return Files.createTempDirectory(directory, "files");
    }

    RestService rest() {
        return rest;
    }

    KmsService kms() {
        return kms;
    }

    HostedCatalogs hosted() {
        return hosted;
    }

    Metastores metastores() {
        return metastores;
    }

    Services services() {
        return services;
    }

    /** Of all nodes. */
    String logs() throws IOException {
        Path logs = Path.of(server.errors().lines().findFirst().orElseThrow().replaceFirst(".* logs are in ", ""));
        StringBuilder text = new StringBuilder();
        for (String node : List.of("coordinator", "worker-1", "worker-2")) {
            text.append(new String(Files.readAllBytes(logs.resolve(node + ".log")), UTF_8));
        }
        return text.toString();
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }

    private void launch() throws Exception {
        Certificates certificates = Certificates.create(directory);
        metastores = closer.register(new Metastores(directory, certificates));
        Map<String, String> catalogs = new HashMap<>(metastores.catalogs(warehouse("hive4"), s3.catalogProperties()));
        if (Boolean.getBoolean(Services.PROPERTY)) {
            services = closer.register(new Services(directory, warehouse("nessie_rest")));
            catalogs.putAll(services.catalogs(this::warehouse, s3.catalogProperties()));
        }
        rest = closer.register(new RestService(directory, certificates));
        catalogs.putAll(rest.catalogs());
        hosted = closer.register(new HostedCatalogs(directory));
        catalogs.putAll(hosted.catalogs());
        catalogs.put("embedded", "iceberg.catalog.warehouse=" + warehouse("embedded"));
        kms = closer.register(new KmsService());
        catalogs.put("encrypted", kms.catalogProperties() + "iceberg.catalog.warehouse=" + warehouse("encrypted"));
        catalogs.put("hadoop", "iceberg.catalog.type=HADOOP\niceberg.catalog.warehouse=" + warehouse("hadoop"));
        for (String name : List.of("hadoop_s3", "hadoop_s3_twin")) {
            catalogs.put(name, s3.catalogProperties() + """
                    iceberg.catalog.type=hadoop
                    iceberg.catalog.warehouse=%s
                    iceberg.catalog.hadoop.warehouse.datadir=s3://%s/rows
                    """.formatted(warehouse("hadoop_s3"), bucket));
        }
        DirectoryBucketStandIn express = new DirectoryBucketStandIn();
        closer.register(express::close);
        catalogs.put("express", """
                iceberg.catalog.warehouse=%s
                hive.s3.endpoint=%s
                hive.s3.region=us-west-2
                hive.s3.aws-access-key=%s
                hive.s3.aws-secret-key=%s
                """.formatted(
                        warehouse("express"), express.endpoint(), DirectoryBucketStandIn.ACCESS_KEY, SECRET));
        Path files = Files.createDirectory(directory.resolve("catalog"));
        for (Map.Entry<String, String> catalog : catalogs.entrySet()) {
            Files.writeString(
                    files.resolve(catalog.getKey() + ".properties"), "connector.name=lakehouse\n" + catalog.getValue());
        }
        metastores.await3();
        ProcessBuilder command =
                Launch.command("server", "--port", "0", "--workers", "2", "--catalog-dir", files.toString());
        command.environment()
                .merge(
                        "LAKEHOUSE_JAVA_OPTS",
                        " -Djava.security.krb5.conf=" + directory.resolve("krb5.conf"),
                        String::concat);
        server = new Launch(command);
        closer.register(server::close);
        client = server.awaitReady();
        if (services != null) {
            services.await();
        }
    }
}
