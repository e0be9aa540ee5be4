package io.prestolakehouse.sandbox;

import io.prestolakehouse.sandbox.demo.Demo;
import io.prestolakehouse.sandbox.launcher.CatalogFile;
import io.prestolakehouse.sandbox.launcher.Cluster;
import io.prestolakehouse.sandbox.launcher.Flags;
import io.prestolakehouse.sandbox.launcher.Installation;
import io.prestolakehouse.sandbox.launcher.JvmProfile;
import io.prestolakehouse.sandbox.launcher.Ports;
import io.prestolakehouse.sandbox.launcher.SandboxException;
import io.prestolakehouse.sandbox.launcher.Shell;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The commands of {@code bin/lakehouse}. Whatever they start is stopped when this process exits. */
public final class Main {
    private static final String USAGE = """
            Usage:
              lakehouse demo
                  Makes sample Iceberg and Hudi tables and shows queries on them.
              lakehouse sql [--warehouse DIR] [Presto CLI flags: --execute, -f, --output-format, --session ...]
                  Opens Presto's shell on a server of its own.
              lakehouse server [--warehouse DIR] [--port N] [--workers N] [--catalog-file FILE] [--catalog-dir DIR]
                               [--jar FILE]
                  Runs a server on this machine until it is interrupted.
            """;
    private static final String WAREHOUSE = "--warehouse";
    private static final String PORT = "--port";
    private static final String WORKERS = "--workers";
    private static final String CATALOG_FILE = "--catalog-file";
    private static final String CATALOG_DIR = "--catalog-dir";
    private static final String JAR = "--jar";

    /** Presto's CLI replaces {@link System#err} for a while. */
    private static final PrintStream ERRORS = System.err;

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        try {
            run(List.of(arguments));
            System.exit(0);
        } catch (SandboxException e) {
            fail(e);
        } catch (IOException | UncheckedIOException e) {
            fail(new SandboxException(e.toString(), e));
        }
    }

    private static void run(List<String> arguments) throws IOException, InterruptedException {
        if (arguments.isEmpty()) {
            throw new SandboxException("name a command: demo, sql or server (see lakehouse --help)");
        }
        List<String> flags = arguments.subList(1, arguments.size());
        switch (arguments.get(0)) {
            case "demo" -> demo(Flags.parse(flags, Set.of()));
            case "sql" -> sql(Flags.parse(flags, Set.of(WAREHOUSE)));
            case "server" ->
                server(Flags.parse(flags, Set.of(WAREHOUSE, PORT, WORKERS, CATALOG_FILE, CATALOG_DIR, JAR)));
            case "help", "--help", "-h" -> System.out.print(USAGE);
            default ->
                throw new SandboxException(
                        "unknown command '%s'; the commands are demo, sql and server".formatted(arguments.get(0)));
        }
    }

    private static void demo(Flags flags) throws IOException, InterruptedException {
        if (flags.asksForHelp()) {
            System.out.print(USAGE);
            return;
        }
        flags.rejectOthers();
        Demo.run(new Cluster(Installation.current(), Ports.free(), 0, JvmProfile.QUICK_START, Main::fail));
    }

    private static void sql(Flags flags) throws IOException, InterruptedException {
        Installation installation = Installation.current();
        Shell shell = new Shell(installation.cliJar(), flags.others());
        if (shell.onlyPrintsHelp()) {
            shell.run();
            return;
        }
        CatalogFile catalog = embeddedCatalog(flags);
        Cluster cluster = new Cluster(installation, Ports.free(), 0, JvmProfile.FULL_SPEED, Main::fail);
        cluster.start(catalog);
        cluster.awaitReady();
        shell.run(cluster.uri());
    }

    private static void server(Flags flags) throws IOException, InterruptedException {
        if (flags.asksForHelp()) {
            System.out.print(USAGE);
            return;
        }
        flags.rejectOthers();
        int workers = flags.number(WORKERS, 0, 64);
        int port = Ports.claim(flags.number(PORT, 8080, 65535));
        Optional<Path> catalogFile = flags.path(CATALOG_FILE);
        if (catalogFile.isPresent() && flags.path(WAREHOUSE).isPresent()) {
            throw new SandboxException("--catalog-file replaces the catalog in --warehouse; give only one of them");
        }
        CatalogFile catalog = catalogFile.map(CatalogFile::read).orElseGet(() -> embeddedCatalog(flags));
        Map<String, CatalogFile> others =
                flags.path(CATALOG_DIR).map(CatalogFile::readAll).orElse(Map.of());

        Cluster cluster = new Cluster(Installation.current(), port, workers, JvmProfile.FULL_SPEED, Main::fail);
        ERRORS.println("Starting Presto; its logs are in " + cluster.directory());
        flags.path(JAR).ifPresent(cluster::addToPlugin);
        cluster.start(catalog, others);
        cluster.awaitReady();
        System.out.println("Presto Lakehouse is ready at " + cluster.uri());
        Thread.currentThread().join();
    }

    private static CatalogFile embeddedCatalog(Flags flags) {
        return CatalogFile.embedded(flags.path(WAREHOUSE).orElse(Path.of("warehouse")));
    }

    /** Synchronized so that only the first of several failures is shown. */
    private static synchronized void fail(SandboxException failure) {
        ERRORS.println("lakehouse: " + String.valueOf(failure.getMessage()).replaceAll("\\s*\\R\\s*", " "));
        System.exit(1);
    }
}
