package io.prestolakehouse.testing.suites;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.Session;
import com.facebook.presto.testing.ExpectedQueryRunner;
import com.facebook.presto.testing.QueryRunner;
import com.facebook.presto.tests.AbstractTestDistributedQueries;
import java.util.List;
import java.util.stream.Collectors;
import org.testng.SkipException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.Test;

/** Presto's distributed queries, with the cases that are adapted or left out for both formats. */
public abstract class QueriesSuite extends AbstractTestDistributedQueries {
    private final SuiteFormat format;

    QueriesSuite(SuiteFormat format) {
        this.format = format;
    }

    @Override
    protected QueryRunner createQueryRunner() throws Exception {
        return QueryRunners.of(format);
    }

    @Override
    protected ExpectedQueryRunner createExpectedQueryRunner() {
        return QueryRunners.REFERENCE.get();
    }

    /** The cluster is shared. */
    @AfterClass(alwaysRun = true)
    @Override
    public void close() {}

    /** Adapted: neither format stores the length of a varchar. */
    @Test
    @Override
    public void testDescribeOutput() {
        assertThat(describeOutput("SELECT * FROM nation"))
                .containsExactlyInAnyOrder(
                        "nationkey|lakehouse|tpch|nation|bigint|8|false",
                        "name|lakehouse|tpch|nation|varchar|0|false",
                        "regionkey|lakehouse|tpch|nation|bigint|8|false",
                        "comment|lakehouse|tpch|nation|varchar|0|false");
    }

    /** Adapted: neither format stores the length of a varchar. */
    @Test
    @Override
    public void testDescribeOutputNamedAndUnnamed() {
        assertThat(describeOutput("SELECT 7, comment, nationkey AS id FROM nation"))
                .containsExactlyInAnyOrder(
                        "_col0||||integer|4|false",
                        "comment|lakehouse|tpch|nation|varchar|0|false",
                        "id|lakehouse|tpch|nation|bigint|8|true");
    }

    /** Adapted: neither format has the type char, with which the original begins. */
    @Test
    @Override
    public void testStringFilters() {
        assertThatThrownBy(super::testStringFilters).hasStackTraceContaining("the type char(10) cannot be stored");

        assertUpdate("CREATE TABLE modes AS SELECT shipmode FROM lineitem", "SELECT count(*) FROM lineitem");
        assertQuery(
                "SELECT count(*) FROM modes WHERE shipmode = 'RAIL'",
                "SELECT count(*) FROM lineitem WHERE shipmode = 'RAIL'");
        for (String absent : List.of("RAIL ", "RAIL      ", "RAI", "SLEIGH")) {
            assertQueryReturnsEmptyResult("SELECT * FROM modes WHERE shipmode = '%s'".formatted(absent));
        }
        assertUpdate("DROP TABLE modes");
    }

    /**
     * Adapted: the original wants SHOW CREATE TABLE to list no properties, and adds a NOT NULL column, which is refused
     * because a table's older files have no value for it.
     */
    @Test
    @Override
    public void testInsertIntoNotNullColumn() {
        assertUpdate("CREATE TABLE stays (departed date, arrived date NOT NULL)");
        // A Hudi column is always shown as nullable, since a file may be older than it is. Writes still check it.
        assertThat((String) computeScalar("SHOW CREATE TABLE stays"))
                .contains(
                        "\"departed\" date,",
                        format == SuiteFormat.HUDI ? "\"arrived\" date\n" : "\"arrived\" date NOT NULL");
        for (String rows : List.of(
                "(departed) VALUES DATE '2020-02-02'", "VALUES (NULL, DATE '2020-02-01'), (DATE '2020-02-02', NULL)")) {
            assertQueryFails("INSERT INTO stays " + rows, ".*NULL value not allowed for NOT NULL column: arrived.*");
        }
        assertQueryFails("ALTER TABLE stays ADD COLUMN guests bigint NOT NULL", ".*NOT NULL.*");
        assertUpdate("INSERT INTO stays (arrived) VALUES DATE '2020-02-03'", 1);
        assertQuery("SELECT * FROM stays", "SELECT NULL, DATE '2020-02-03'");
        assertUpdate("DROP TABLE stays");
    }

    /** Adapted: the original expects the updated rows to be gone, which no right UPDATE can meet. */
    @Test
    @Override
    public void testUpdate() {
        assertUpdate("CREATE TABLE reopened AS SELECT * FROM orders", "SELECT count(*) FROM orders");
        assertUpdate(
                "UPDATE reopened SET orderstatus = 'again' WHERE orderstatus = 'F'",
                "SELECT count(*) FROM orders WHERE orderstatus = 'F'");
        assertQuery("SELECT * FROM reopened", """
                SELECT orderkey, custkey, CASE orderstatus WHEN 'F' THEN 'again' ELSE orderstatus END, totalprice,
                    orderdate, orderpriority, clerk, shippriority, comment
                FROM orders
                """);
        assertUpdate("DROP TABLE reopened");
    }

    /** Skips a case, once it has failed with the refusal that is the reason for it. */
    static void leaveOut(String reason, String refusal, Runnable original) {
        assertThatThrownBy(original::run).hasStackTraceContaining(refusal);
        throw new SkipException(reason);
    }

    private List<String> describeOutput(String query) {
        Session session = Session.builder(getSession())
                .addPreparedStatement("described", query)
                .build();
        return computeActual(session, "DESCRIBE OUTPUT described").getMaterializedRows().stream()
                .map(row -> row.getFields().stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }
}
