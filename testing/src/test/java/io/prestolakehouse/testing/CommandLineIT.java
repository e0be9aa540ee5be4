package io.prestolakehouse.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code bin/lakehouse} as a user runs it. A server start takes seconds, so a test that needs one checks all it can. */
@Guard
class CommandLineIT {
    @TempDir
    Path directory;

    @Test
    void demoShowsEachQueryWithItsResultAndNothingElse() {
        try (Launch demo = Launch.of("demo")) {
            assertThat(demo.awaitExit()).as(demo.errors()).isZero();
            assertThat(demo.errors()).isEmpty();
            List<String> lines = demo.output()
                    .lines()
                    .skip(1)
                    .filter(line -> !line.isEmpty())
                    .toList();
            assertThat(lines.subList(0, lines.size() - 1)).allMatch(line -> line.matches("(--|presto> | ).*"));
            assertThat(demo.output().replaceAll("(?m)^-.*\n| ", "").replaceAll("\\d{10,}", "N"))
                    .containsSubsequence(
                            "driversFORVERSIONASOFN", "name\n1|Ada\n2|Bo\n3|Chidi\n4|Dmitri\n5|Elif\n\n",
                            "driversFORVERSIONASOFN", "name\n1|Ada\n3|Chidi\n4|Dmitri\n5|Elif\n\n",
                            "FROMdriversORDER", "name\n1|Ada\n3|Chidi\n5|Elif\n\n",
                            "FROMtripsORDER", "fare\n101|Lima|12\n102|Lima|35\n103|Oslo|18\n105|Oslo|25\n\n",
                            "trips$ro", "fare\n101|Lima|12\n102|Lima|30\n103|Oslo|18\n104|Oslo|9\n105|Oslo|25\n\n",
                            "tripsFORVERSIONASOF'N'", "fares\n5|94\n",
                            "tripsFORVERSIONBEFORE'N'", "fares\n5|99\n",
                            "JOIN", "fares\nAda|2|47\nChidi|1|18\nElif|1|25\n\n",
                            "'OVERWRITE'", "iceberg|hudi\n2025-05-01|47|47\n2025-05-02|4300|4300\n\n",
                            "rollback_to_snapshot", "iceberg|hudi\n2025-05-01|47|47\n2025-05-02|43|43\n\n");
        }
    }

    @Test
    @Slow
    void sqlPassesFlagsAndExitCodeThroughALinkFromAnyDirectory() throws IOException {
        Path warehouse = Sandbox.newDirectory("lake 50% é\\=:#");
        Path link = Files.createSymbolicLink(directory.resolve("lake house"), Launch.PROJECT.resolve("bin/lakehouse"));
        ProcessBuilder command = Launch.command(
                "sql",
                "--output-format",
                "TSV",
                "--warehouse=" + warehouse,
                "--session",
                "query_priority=7",
                "--execute",
                "CREATE SCHEMA made; SHOW SCHEMAS LIKE 'ma%'; SELECT count(*), 'two  words' FROM tpch.tiny.region; SELECT nothing");
        command.command().set(0, link.toString());
        command.environment().put("LC_ALL", "C");
        try (Launch sql = new Launch(command)) {
            assertThat(sql.awaitExit()).isEqualTo(1);
            assertThat(sql.output()).as(sql.errors()).isEqualTo("made\n5\ttwo  words\n");
            assertThat(sql.errors()).contains("Column 'nothing' cannot be resolved");
            assertThat(warehouse.resolve("catalog.db")).isRegularFile();
        }
    }

    @Test
    @Slow
    void sigtermStopsAServerThatHasItsOwnCatalogFile() throws Exception {
        Path warehouse = Sandbox.newDirectory("é");
        Path file = Files.writeString(
                directory.resolve("my.properties"),
                "connector.name=lakehouse\niceberg.catalog.type=jdbc\niceberg.catalog.warehouse=" + warehouse);
        try (Launch server = Sandbox.startServer(file)) {
            server.awaitReady().query("CREATE SCHEMA made");
            assertThat(warehouse.resolve("catalog.db")).isRegularFile();
            List<ProcessHandle> nodes = awaitNodes(server, 1);
            server.process().destroy();
            server.awaitExit();
            assertThat(nodes).noneMatch(ProcessHandle::isAlive);
            assertThat(server.errors().lines()).singleElement().asString().startsWith("Starting Presto");
            assertThat(logDirectory(server)).doesNotExist();
        }
    }

    @Test
    @Slow
    void nodesEndWhenTheLauncherIsKilled() throws Exception {
        try (Launch server = Launch.of("server", "--port", "0", "--workers", "1")) {
            List<ProcessHandle> nodes = awaitNodes(server, 2);
            server.process().destroyForcibly();
            for (ProcessHandle node : nodes) {
                Processes.assertEnds(node);
            }
        }
    }

    @Test
    @Slow
    void everythingEndsWhenOneNodeDies() throws Exception {
        try (Launch server = new Launch(withLogsInTestDirectory("server", "--port", "0", "--workers", "1"))) {
            List<ProcessHandle> nodes = awaitNodes(server, 2);
            nodes.get(0).destroyForcibly();
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.errors()).contains("did not start: exit code 137");
            assertThat(nodes).noneMatch(ProcessHandle::isAlive);
        }
    }

    @Test
    @Slow
    void aCatalogThatFailsToStartIsExplainedFromTheLog() throws IOException {
        Path file = Files.writeString(
                directory.resolve("my.properties"),
                "connector.name=lakehouse\niceberg.catalog.type=jdbc\nlakehouse.misspelt=1\niceberg.catalog.warehouse="
                        + directory);
        try (Launch server =
                new Launch(withLogsInTestDirectory("server", "--port", "0", "--catalog-file", file.toString()))) {
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.output()).isEmpty();
            assertThat(server.errors().lines().skip(1))
                    .singleElement()
                    .asString()
                    .contains("did not start: catalog lakehouse: ", "lakehouse.misspelt");
            assertThat(logDirectory(server).resolve("coordinator.log")).isNotEmptyFile();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            serve                                        | unknown command 'serve'
            demo now                                     | unknown argument 'now'
            server --prot 1                              | unknown argument '--prot'
            server --port                                | --port needs a value
            server --port 65536                          | --port takes a number from 0 to 65535
            server --workers=two                         | --workers takes a number
            server --port 0 --catalog-file absent        | the catalog file absent does not exist
            server --port 0 --catalog-file a --warehouse b | give only one of them
            server --port 0 --warehouse stdout           | cannot use stdout as the warehouse directory
            sql --exceute 1                              | --exceute
            """)
    void badArguments(String arguments, String explanation) {
        assertFailsInOneLine(
                Launch.command(Splitter.on(' ').splitToList(arguments).toArray(String[]::new)), explanation);
    }

    @Test
    void takenPort() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(taken.getLocalPort());
            assertFailsInOneLine(Launch.command("server", "--port", port), "cannot listen on port " + port);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1.8.0_402, Java 8 is too old",
        "11.0.22, Java 11 is too old",
        "25, Java 25 is too new",
        "unknown, Java was not found"
    })
    void unfitJava(String version, String explanation) throws IOException {
        Path java = Files.createDirectory(directory.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"%s\" 2024-01-16' >&2\n".formatted(version));
        assertThat(java.toFile().setExecutable(true)).isTrue();
        ProcessBuilder command = Launch.command("demo");
        command.environment().put("JAVA_HOME", directory.toString());
        assertFailsInOneLine(command, explanation);
    }

    @Test
    void javaHomeWithoutJava() {
        ProcessBuilder command = Launch.command("demo");
        command.environment().put("JAVA_HOME", directory.toString());
        assertFailsInOneLine(command, "which has no bin/java");
    }

    @Test
    void unbuiltProjectWithoutMaven() throws IOException {
        Path tools = Files.createDirectory(directory.resolve("bin"));
        for (String tool : List.of("bash", "dirname", "head", "sed", "uname")) {
            Path installed = Stream.of("/bin", "/usr/bin")
                    .map(parent -> Path.of(parent, tool))
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow();
            Files.createSymbolicLink(tools.resolve(tool), installed);
        }
        ProcessBuilder command = Launch.command("demo");
        command.command()
                .set(
                        0,
                        Files.copy(Launch.PROJECT.resolve("bin/lakehouse"), tools.resolve("lakehouse"))
                                .toString());
        command.environment().remove("LAKEHOUSE_NO_BUILD");
        command.environment().put("PATH", tools.toString());
        assertFailsInOneLine(command, "mvn is not on the PATH");
    }

    /** A sandbox that fails keeps its logs, which should not pile up in the system's temporary directory. */
    private ProcessBuilder withLogsInTestDirectory(String... arguments) {
        ProcessBuilder command = Launch.command(arguments);
        command.environment().put("TMPDIR", directory.toString());
        return command;
    }

    private static Path logDirectory(Launch server) {
        return Path.of(server.errors().lines().findFirst().orElseThrow().replaceFirst(".* logs are in ", ""));
    }

    private static List<ProcessHandle> awaitNodes(Launch server, int count) throws InterruptedException {
        while (true) {
            assertThat(server.process().isAlive()).as(server.errors()).isTrue();
            // The script's own children come and go before the launcher prints its first line.
            List<ProcessHandle> nodes = server.errors().isEmpty()
                    ? List.of()
                    : server.process().children().toList();
            if (nodes.size() == count
                    && nodes.stream()
                            .allMatch(node -> node.info().command().orElse("").endsWith("/java"))) {
                return nodes;
            }
            Thread.sleep(20);
        }
    }

    private static void assertFailsInOneLine(ProcessBuilder command, String explanation) {
        try (Launch launch = new Launch(command)) {
            assertThat(launch.awaitExit()).isEqualTo(1);
            assertThat(launch.output()).isEmpty();
            assertThat(launch.errors().lines())
                    .singleElement()
                    .asString()
                    .startsWith("lakehouse: ")
                    .contains(explanation);
        }
    }
}
