package io.prestolakehouse.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.IcebergBuild;

/** Real Spark with Hudi or Iceberg, in a process of its own that listens on loopback only and ends with its input. */
public final class SparkProcess implements AutoCloseable {
    private static final Path SOURCES = Launch.PROJECT.resolve("testing/src/test/spark");
    private static final ImmutableList<String> OPENED = ImmutableList.of(
            "java.io",
            "java.net",
            "java.nio",
            "java.lang",
            "java.lang.invoke",
            "java.lang.reflect",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "sun.nio.ch",
            "sun.nio.cs",
            "sun.security.action",
            "sun.util.calendar");

    private final Path log;
    private final Process process;
    private final BufferedReader replies;
    private final PrintWriter statements;

    /** Returns before Spark is ready. */
    public static SparkProcess withHudi(String version) throws IOException, InterruptedException {
        return new SparkProcess("hudi", version, List.of());
    }

    /** With the release of Iceberg that the build uses. Returns before Spark is ready. */
    public static SparkProcess withIceberg() throws IOException, InterruptedException {
        return new SparkProcess("iceberg", IcebergBuild.version(), List.of());
    }

    /** For Hudi's timeline server, which listens on every interface. This leaves it only loopback, and needs Linux. */
    public static SparkProcess withoutNetwork(String hudiVersion) throws IOException, InterruptedException {
        return new SparkProcess(
                "hudi", hudiVersion, List.of("unshare", "-rn", "sh", "-c", "ip link set lo up && exec \"$@\"", "-"));
    }

    private SparkProcess(String format, String version, List<String> wrapper) throws IOException, InterruptedException {
        Path work = Sandbox.newDirectory("spark");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:ReservedCodeCacheSize=256m",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=UTC"));
        command.addAll(0, wrapper);
        OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of(
                "-cp",
                classPath(format, version, work),
                SOURCES.resolve("RunStatements.java").toString(),
                format));
        this.log = work.resolve("spark.log");
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(work.toFile()).redirectError(log.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        this.process = builder.start();
        this.replies = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
        this.statements = new PrintWriter(process.getOutputStream(), true, UTF_8);
    }

    /** Each row as the texts of its values with bars between them. */
    public synchronized List<String> query(String statement) {
        statements.println(statement.replace('\n', ' '));
        List<String> rows = new ArrayList<>();
        try {
            for (String line = replies.readLine(); line != null; line = replies.readLine()) {
                if (line.equals("@done")) {
                    return rows;
                }
                if (line.startsWith("@failed ")) {
                    throw new IllegalStateException("Spark failed on %s: %s. See %s"
                            .formatted(statement, line.substring("@failed ".length()), log));
                }
                if (line.startsWith("@row ")) {
                    rows.add(line.substring("@row ".length()));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new AssertionError("Spark has ended. See " + log);
    }

    /** Starts afresh in a new database, since Spark writes to a Hudi table only under the name that the table records. */
    public void useHudiDatabase(String name) {
        query("RESET");
        query("CREATE DATABASE " + name);
        query("USE " + name);
        // The timeline server would listen on every interface.
        List.of(
                        "embed.timeline.server = false",
                        "write.markers.type = DIRECT",
                        "enable.data.skipping = true",
                        "fileIndex.dataSkippingFailureMode = strict",
                        "metadata.index.column.stats.enable = true",
                        "spark.sql.insert.into.operation = upsert")
                .forEach(setting -> query("SET hoodie." + setting));
    }

    @Override
    public void close() {
        statements.close();
        process.destroyForcibly();
    }

    /** Spark's libraries clash with the build's, so a pom of their own resolves them. */
    private static String classPath(String format, String version, Path work) throws IOException, InterruptedException {
        Path jars = work.resolve("jars.txt");
        Path output = work.resolve("maven.log");
        String home = System.getProperty("maven.home");
        List<String> command = new ArrayList<>(List.of(
                home == null ? "mvn" : Path.of(home, "bin", "mvn").toString(),
                "-B",
                "-f",
                SOURCES.resolve("pom.xml").toString(),
                "dependency:build-classpath",
                "-P" + format,
                "-D%s.version=%s".formatted(format, version),
                "-Dmdep.outputFile=" + jars));
        Optional.ofNullable(System.getProperty("lakehouse.repository"))
                .ifPresent(repository -> command.add("-Dmaven.repo.local=" + repository));
        Process maven = new ProcessBuilder(command)
                .directory(work.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        assertThat(maven.waitFor())
                .as("the exit code of Maven, whose output is in %s", output)
                .isZero();
        return Files.readString(jars).strip();
    }
}
