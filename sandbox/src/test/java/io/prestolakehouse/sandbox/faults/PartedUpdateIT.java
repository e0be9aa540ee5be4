package io.prestolakehouse.sandbox.faults;

import static io.prestolakehouse.sandbox.Sandbox.failure;
import static io.prestolakehouse.sandbox.Sandbox.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.Sandbox;
import io.prestolakehouse.sandbox.client.Client;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exchange cuts a large page in two. If the page is one update of a MERGE, that parts its delete from its insert. */
class PartedUpdateIT {
    private static final String MERGE =
            "MERGE INTO t USING (VALUES 1) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET text = rpad(t.text, 3000000, 'x')";

    private final Client sql = Sandbox.newSchema("parted");

    @ParameterizedTest
    @ValueSource(strings = {"type = 'iceberg'", "type = 'hudi', primary_key = ARRAY['id']"})
    void theMergeFailsWithTheWayOutAndChangesNothing(String properties) {
        sql.query("CREATE TABLE t WITH (%s) AS SELECT 1 id, 'old' text, TIMESTAMP '2024-01-01 00:00:00' at"
                .formatted(properties));

        assertThat(failure(sql.withSession("scale_writers", true), MERGE))
                .hasMessageContainingAll(sql.schema() + ".t", "scale_writers and redistribute_writes set to false");
        assertThat(sql.query("SELECT id, text FROM t").rows()).containsExactly(row(1, "old"));

        sql.withSession("scale_writers", false)
                .withSession("redistribute_writes", false)
                .query(MERGE);
        assertThat(sql.query("SELECT id, length(text) FROM t").rows()).containsExactly(row(1, 3_000_000));
    }
}
