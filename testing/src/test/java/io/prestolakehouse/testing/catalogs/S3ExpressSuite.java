package io.prestolakehouse.testing.catalogs;

import static io.prestolakehouse.testing.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.testing.stores.DirectoryBucketStandIn;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables in a directory bucket, which has sessions, wants checksums and lists in no order. */
abstract class S3ExpressSuite {
    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "hudi"})
    void aTableIsWrittenChangedAndRewritten(String format) {
        Client client = BasicCatalogContract.newSchema(Deployment.get().client("express"));
        String location = "s3://%s/%s".formatted(DirectoryBucketStandIn.BUCKET, format);
        String design = format.equals("hudi") ? ", table_type = 'mor', primary_key = ARRAY['id']" : "";
        List<List<Object>> changed = List.of(row(1, "a"), row(2, "x"));

        client.query(
                "CREATE TABLE t WITH (type = '%s', location = '%s'%s) AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t (id, name)"
                        .formatted(format, location, design));
        client.query("UPDATE t SET name = 'x' WHERE id = 2");
        assertThat(client.query("SELECT id, name FROM t ORDER BY id").rows()).isEqualTo(changed);
        List<Object> before = files(client);

        client.query(BasicCatalogContract.call(client, "compact_table", "t"));

        assertThat(client.query("SELECT id, name FROM t ORDER BY id").rows()).isEqualTo(changed);
        assertThat(files(client))
                .anyMatch(file -> !before.contains(file))
                .allMatch(file -> file.toString().startsWith(location + "/"));
    }

    private static List<Object> files(Client client) {
        return client.query("SELECT DISTINCT \"$path\" FROM t").column();
    }
}
