package io.prestolakehouse.sandbox.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.sandbox.client.Result;
import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.sandbox.launcher.CatalogFile;
import io.prestolakehouse.sandbox.launcher.Cluster;
import io.prestolakehouse.sandbox.launcher.SandboxException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.logging.LogManager;

/** Writes sample tables, registers them, and shows queries, a re-run and an undo with their results. */
public final class Demo {
    private static final String SCHEMA = "demo";

    private final Client client;
    private final PrintStream out;

    private Demo(Client client, PrintStream out) {
        this.client = client;
        this.out = out;
    }

    /** Starts the cluster, and writes the tables while it starts. They are deleted with the cluster's directory. */
    public static void run(Cluster cluster) throws IOException, InterruptedException {
        Path warehouse = cluster.directory().resolve("warehouse");
        System.out.println("Starting Presto, and writing sample tables with Iceberg's and Hudi's own libraries ...");
        cluster.start(CatalogFile.embedded(warehouse));
        SampleTables tables = writeQuietly(warehouse);
        cluster.awaitReady();
        try {
            new Demo(Client.of(cluster.uri()).withSchema(SCHEMA), System.out).tour(tables.drivers(), tables.trips());
        } catch (QueryFailure e) {
            throw new SandboxException("a query of the demo failed: " + e.getMessage(), e);
        }
    }

    /** The same on a server that runs already, and whose catalog {@code lakehouse} can reach the directory. */
    public static void run(Client client, Path directory, PrintStream out) throws IOException {
        SampleTables tables = SampleTables.write(directory);
        new Demo(client.withSchema(SCHEMA), out).tour(tables.drivers(), tables.trips());
    }

    private static SampleTables writeQuietly(Path warehouse) throws IOException {
        LogManager.getLogManager().reset();
        // Hudi measures objects with JOL, which prints its warnings to standard output.
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        System.setProperty("jol.skipDynamicAttach", "true");
        System.setProperty("jol.skipHotspotSAAttach", "true");
        try {
            return SampleTables.write(warehouse);
        } finally {
            System.setOut(out);
        }
    }

    private void tour(SampleTables.Drivers drivers, SampleTables.Trips trips) {
        say("One catalog holds both formats. It recognises each from the table's directory.");
        show("CREATE SCHEMA " + SCHEMA);
        show(Sql.registerTable(SCHEMA, "drivers", drivers.root()));
        show(Sql.registerTable(SCHEMA, "trips", trips.root()));
        show("SHOW TABLES");

        say("Iceberg time travel: the first snapshot has five drivers.");
        show("SELECT * FROM drivers FOR VERSION AS OF %s ORDER BY driver_id".formatted(drivers.firstSnapshot()));
        say("A position delete file removed the second row of the data file.");
        show("SELECT * FROM drivers FOR VERSION AS OF %s ORDER BY driver_id"
                .formatted(drivers.positionDeleteSnapshot()));
        say("Then an equality delete file removed every row whose name is Dmitri.");
        show("SELECT * FROM drivers ORDER BY driver_id");

        say("Hudi merge-on-read: log files change the fare of trip 102 and delete trip 104.");
        show("SELECT trip_id, city, fare FROM trips ORDER BY trip_id");
        say("The read-optimized view reads only the base files, which have neither change.");
        show("SELECT trip_id, city, fare FROM \"trips$ro\" ORDER BY trip_id");
        say("Hudi time travel, in the same SQL: the total after the first commit, and just before the delete.");
        String totals = "SELECT count(*) AS trips, sum(fare) AS fares FROM trips FOR VERSION ";
        show(totals + "AS OF " + Sql.literal(trips.firstInstant()));
        show(totals + "BEFORE " + Sql.literal(trips.deleteInstant()));

        say("A join of the Iceberg table with the Hudi table.");
        show("""
                SELECT name, count(*) AS trips, sum(fare) AS fares
                FROM drivers JOIN trips USING (driver_id)
                GROUP BY name ORDER BY name""");

        rerunAndUndo();
        out.println("\nTo query your own tables, run bin/lakehouse sql and register them in the same way.");
    }

    private void rerunAndUndo() {
        say("A table of each format with the fares of two days, and a tag on that version.");
        showForEachFormat("""
                CREATE TABLE daily_%1$s WITH (type = '%1$s', partitioning = ARRAY['day'])
                AS SELECT * FROM (VALUES (47, DATE '2025-05-01'), (43, DATE '2025-05-02')) v (fares, day)""");
        showForEachFormat("CALL system.create_tag('" + SCHEMA + "', 'daily_%s', 'first_run')");
        String both = """
                SELECT day, i.fares AS iceberg, h.fares AS hudi
                FROM daily_iceberg i JOIN daily_hudi h USING (day) ORDER BY day""";

        say("Re-run the second day. The INSERT replaces that day in one commit, and leaves the other.");
        String behavior = client.catalog() + ".insert_existing_partitions_behavior";
        show("SET SESSION %s = 'OVERWRITE'".formatted(behavior));
        new Demo(client.withSession(behavior, "OVERWRITE"), out)
                .showForEachFormat("INSERT INTO daily_%s VALUES (4300, DATE '2025-05-02')");
        show(both);

        say("That run counted cents. Undo it.");
        showForEachFormat("CALL system.rollback_to_snapshot(schema => '" + SCHEMA
                + "', table_name => 'daily_%s', version => 'first_run')");
        show(both);
    }

    private void showForEachFormat(String template) {
        show(template.formatted("iceberg"));
        show(template.formatted("hudi"));
    }

    private void say(String text) {
        out.println("\n-- " + text);
    }

    private void show(String sql) {
        out.println("presto> " + sql.replace("\n", "\n     -> ") + ";");
        Result result = client.query(sql);
        if (sql.startsWith("SELECT") || sql.startsWith("SHOW")) {
            out.print(TextTable.of(result));
        }
    }
}
