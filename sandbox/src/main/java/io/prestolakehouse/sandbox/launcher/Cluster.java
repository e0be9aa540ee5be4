package io.prestolakehouse.sandbox.launcher;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.sandbox.client.QueryFailure;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A coordinator and its workers, laid out in a temporary directory. When this JVM exits they are stopped and the
 * directory is deleted; after a failure their logs stay.
 */
public final class Cluster {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
    /** Presto takes seconds to wind down, and holds nothing that needs it to finish. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(1);

    private final Engine engine;
    private final NodeConfig config;
    private final JvmProfile profile;
    private final Consumer<SandboxException> onFailure;

    private final List<NodeProcess> nodes = new ArrayList<>();
    private volatile boolean stopping;
    private volatile boolean failed;

    /** {@code onFailure} is called, on another thread, when a node exits unasked. It should exit the JVM. */
    public Cluster(Engine engine, int port, int workers, JvmProfile profile, Consumer<SandboxException> onFailure)
            throws IOException {
        this.engine = engine;
        this.profile = profile;
        this.onFailure = onFailure;
        config = new NodeConfig(
                Files.createTempDirectory("lakehouse-").toAbsolutePath(),
                URI.create("http://" + Ports.LOOPBACK + ":" + port),
                workers);
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "stop-cluster"));
    }

    public URI uri() {
        return config.coordinatorUri();
    }

    public Path directory() {
        return config.sandboxDirectory();
    }

    /** Puts a user's jar beside the plugin's own, before the start. */
    public void addToPlugin(Path jar) {
        try {
            Files.copy(
                    jar,
                    Files.createDirectories(config.pluginDirectory().resolve("lakehouse"))
                            .resolve(jar.getFileName()));
        } catch (IOException e) {
            throw new SandboxException("cannot add %s to the plugin (%s)".formatted(jar, e), e);
        }
    }

    public synchronized ProcessHandle coordinator() {
        return nodes.get(0).handle();
    }

    /** The coordinator and the workers. */
    public synchronized List<ProcessHandle> processes() {
        return nodes.stream().map(NodeProcess::handle).toList();
    }

    public void start(CatalogFile catalog) throws IOException {
        start(catalog, Map.of());
    }

    /** Starts the processes and returns at once. A catalog among the others replaces a built-in one of its name. */
    public synchronized void start(CatalogFile catalog, Map<String, CatalogFile> others) throws IOException {
        if (stopping) {
            return;
        }
        engine.installPlugins(config.pluginDirectory());
        Path catalogs = Files.createDirectory(config.catalogDirectory());
        catalog.writeTo(catalogs.resolve("lakehouse.properties"));
        Files.writeString(catalogs.resolve("tpch.properties"), "connector.name=tpch\n");
        for (Map.Entry<String, CatalogFile> other : others.entrySet()) {
            other.getValue().writeTo(catalogs.resolve(other.getKey() + ".properties"));
        }

        List<String> jvmFlags = new ArrayList<>(profile.flags(config.workers() + 1));
        jvmFlags.addAll(List.of("-cp", engine.engineClassPath()));
        watch(new NodeProcess(
                "coordinator", directory(), jvmFlags, config.coordinator(), Math.max(1, config.workers())));
        for (int worker = 1; worker <= config.workers(); worker++) {
            watch(new NodeProcess("worker-" + worker, directory(), jvmFlags, config.worker(), 0));
        }
    }

    /** Returns once every node has started and a query has seen them all. */
    public void awaitReady() throws InterruptedException {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (!allStarted() || activeNodes() <= config.workers()) {
            if (Instant.now().isAfter(deadline)) {
                failed = true;
                throw new SandboxException("Presto did not start in %s minutes (logs: %s)"
                        .formatted(START_TIMEOUT.toMinutes(), directory()));
            }
            Thread.sleep(50);
        }
    }

    private synchronized boolean allStarted() {
        return !stopping && nodes.stream().allMatch(NodeProcess::hasStarted);
    }

    private int activeNodes() {
        try {
            return Client.of(uri())
                    .query("SELECT node_id FROM system.runtime.nodes WHERE state = 'active'")
                    .rows()
                    .size();
        } catch (QueryFailure e) {
            failed = true;
            throw new SandboxException(
                    "Presto started but cannot run a query: %s (logs: %s)".formatted(e.getMessage(), directory()), e);
        }
    }

    private void watch(NodeProcess node) {
        nodes.add(node);
        node.onExit(() -> {
            if (!stopping) {
                failed = true;
                onFailure.accept(node.failure());
            }
        });
    }

    public synchronized void stop() {
        if (stopping) {
            return;
        }
        stopping = true;
        try {
            nodes.forEach(NodeProcess::askToStop);
            Instant deadline = Instant.now().plus(STOP_TIMEOUT);
            for (NodeProcess node : nodes) {
                node.awaitStopOrKill(deadline);
            }
            for (Path path : failed ? MoreFiles.listFiles(directory()) : List.of(directory())) {
                if (!path.toString().endsWith(".log")) {
                    MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
                }
            }
        } catch (IOException e) {
            System.err.println("lakehouse: cannot delete " + directory() + " (" + e + ")");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
