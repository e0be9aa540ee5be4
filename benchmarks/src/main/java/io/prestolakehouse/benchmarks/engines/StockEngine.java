package io.prestolakehouse.benchmarks.engines;

import io.prestolakehouse.sandbox.launcher.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Presto that has the stock connectors, as {@code benchmarks/stock} lays it out. */
record StockEngine(Path project) implements Engine {
    @Override
    public String engineClassPath() throws IOException {
        return project.resolve("sandbox/engine/target/sandbox-engine.jar")
                + File.pathSeparator
                + Files.readString(project.resolve("benchmarks/stock/target/classpath.txt"))
                        .strip();
    }

    @Override
    public void installPlugins(Path directory) throws IOException {
        Files.createSymbolicLink(directory, project.resolve("benchmarks/stock/target/plugin"));
    }
}
