package io.prestolakehouse.sandbox.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.Launch;
import io.prestolakehouse.sandbox.Sandbox;
import io.prestolakehouse.sandbox.client.Client;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class S3IT {
    private static final S3Service S3 = S3Service.shared();
    private static Launch server;

    @BeforeAll
    static void start() {
        server = Sandbox.startServer(
                0,
                Map.of(
                        "s3",
                        "connector.name=lakehouse\nlakehouse.allow-moved-tables=true\niceberg.catalog.type=jdbc\niceberg.catalog.warehouse="
                                + Sandbox.newDirectory("s3") + "\n" + S3.catalogProperties()));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aTableIsWrittenReadAndDropped() {
        String bucket = S3.newBucket("life");
        Client client = server.awaitReady().withCatalog("s3").withSchema("life");
        client.query("CREATE SCHEMA life WITH (location = 's3a://%s/life')".formatted(bucket));
        client.query("CREATE TABLE t WITH (partitioning = ARRAY['orderpriority']) AS SELECT * FROM tpch.tiny.orders");
        client.query("DELETE FROM t WHERE orderkey % 3 = 0");
        assertThat(client.query("SELECT count(*), sum(orderkey), max(comment) FROM t")
                        .rows())
                .isEqualTo(client.query(
                                "SELECT count(*), sum(orderkey), max(comment) FROM tpch.tiny.orders WHERE orderkey % 3 <> 0")
                        .rows());
        assertThat(S3.keys(bucket, "life/")).anyMatch(key -> key.endsWith(".parquet"));
        client.query("DROP TABLE t");
        assertThat(S3.keys(bucket, "")).isEmpty();
    }
}
